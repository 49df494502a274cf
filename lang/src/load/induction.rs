//! Elaborates the cases of a lemma by induction.

use std::rc::Rc;

use super::lemmas::Reader;
use crate::check::Scope;
use crate::diagnostic::{Diagnostic, codes};
use crate::model::{Module, NodeId, NodeKind};
use crate::proof::cases::{self, INVARIANT, Recursion};
use crate::proof::{Argument, Case, Claim, Lemma, Rule};
use crate::syntax::ast::{Body, Definition, ModuleExpr, ModuleExprKind, Name};
use crate::syntax::lemma::{self as written, Induction};

/// A case before it is elaborated: `imp`, read in `scope`, is to refine `spec`.
struct Written<'a> {
    imp: ModuleExpr,
    scope: Rc<Scope>,
    spec: &'a ModuleExpr,
}

impl Reader<'_> {
    /// The argument and its premises. Unless the lemma cites some, each case becomes one.
    pub(super) fn induction(
        &mut self,
        lemma: &written::Lemma,
        induction: &Induction,
        scope: &Rc<Scope>,
    ) -> Option<(Argument, Vec<usize>)> {
        let written = self.ok(written_cases(lemma, induction, scope))?;
        let invariant = Rc::new(Definition {
            name: Name { text: INVARIANT.into(), span: lemma.name.span },
            parameters: Vec::new(),
            body: Body::Composed(induction.invariant.as_ref().unwrap_or(&lemma.spec).clone()),
        });
        let mut premises = self.citations(&induction.from, scope)?;
        let mut cases = Vec::new();
        for (number, case) in (1..).zip(written) {
            let name = format!("{}:{number}", lemma.name.text);
            let names = case.scope.with_module(invariant.clone(), scope);
            let imp = self.module(&name, &case.imp, &names)?;
            let spec = self.module(&format!("{}.spec", lemma.name.text), case.spec, scope)?;
            let (copies, span) = (copies(&imp), case.imp.span);
            let claim = Claim { imp, spec };
            if induction.from.is_empty() {
                let mut statement = self.statement(span, case.spec.span);
                if !copies.is_empty() {
                    statement += ", with the invariant for each smaller network";
                }
                let argument = Argument::Single(claim.clone().into(), Rule::Check);
                let own =
                    Lemma { name, span, statement, relation: None, argument, premises: vec![] };
                premises.push(self.add(own)?);
            }
            cases.push(Case { claim, copies, span });
        }
        Some((Argument::Induction(cases), premises))
    }
}

/// Each way to build a network refines the invariant, and with it the lemma's own claim holds.
fn written_cases<'a>(
    lemma: &'a written::Lemma,
    induction: &'a Induction,
    scope: &Rc<Scope>,
) -> Result<Vec<Written<'a>>, Diagnostic> {
    let sizes = &induction.sizes;
    let invariant = induction.invariant.as_ref().unwrap_or(&lemma.spec);
    cases::require_fixed(&lemma.spec, sizes)?;
    cases::require_fixed(invariant, sizes)?;
    let used = cases::network(&lemma.imp, sizes).ok_or_else(|| no_network(lemma, &sizes[0]))?;
    let entry = scope.modules.get(&used.text).ok_or_else(|| not_composed(used, scope))?;
    let Definition { parameters, body: Body::Composed(body), .. } = &*entry.value else {
        return Err(not_composed(used, scope));
    };
    let network = &used.text;
    let steps = Recursion { network, sizes: parameters }.cases(body)?.into_iter();
    let mut written: Vec<Written> = steps
        .map(|imp| Written { imp, scope: entry.shared_home(scope), spec: invariant })
        .collect();
    if induction.invariant.is_some() || !matches!(lemma.imp.kind, ModuleExprKind::Use(..)) {
        let tops = Recursion { network, sizes }.cases(&lemma.imp)?.into_iter();
        written.extend(tops.map(|imp| Written { imp, scope: scope.clone(), spec: &lemma.spec }));
    }
    Ok(written)
}

fn copies(module: &Module) -> Vec<NodeId> {
    let is_copy = |node: &NodeId| matches!(&module[*node].kind, NodeKind::Instance { definition, .. } if definition == INVARIANT);
    (0..module.nodes.len()).map(NodeId::new).filter(is_copy).collect()
}

fn no_network(lemma: &written::Lemma, size: &Name) -> Diagnostic {
    Diagnostic::error(codes::INDUCTION, format!("no module here takes `{}`", size.text))
        .label(lemma.imp.span, "this is the same for every size")
        .help(format!("give the size to a recursive definition, as in `Tree({})`", size.text))
}

fn not_composed(used: &Name, scope: &Scope) -> Diagnostic {
    let message = format!("`{}` is not defined as a composition", used.text);
    Diagnostic::error(codes::INDUCTION, message)
        .label(used.span, "the induction is on this")
        .suggesting(
            &used.text,
            scope.modules.names().filter(|_| scope.modules.get(&used.text).is_none()),
            format!("write `{}(n) := if n = 0 then … else … fi`", used.text),
        )
}
