//! The names that expressions mention. This looks at the text, since constants may switch a use off.

use refine_lang::Written;
use refine_lang::syntax::ast::{Action, Atom, Expr, ExprKind, Guard, Macro, Mark};
use rustc_hash::{FxHashMap, FxHashSet};

/// It errs on the side of use: an argument of a `def` counts for both times, as the body may prime it.
#[derive(Default)]
pub struct Usage<'a> {
    pub old: FxHashSet<&'a str>,
    pub new: FxHashSet<&'a str>,
}

/// Finds the usage of expressions of one module, through its `def`s.
pub struct Reader<'a> {
    module: &'a Written,
    macros: FxHashMap<&'a str, &'a Macro>,
}

impl<'a> Reader<'a> {
    pub fn new(module: &'a Written) -> Self {
        Self {
            module,
            macros: module.leaf().macros.iter().map(|it| (&*it.name.text, it)).collect(),
        }
    }

    pub fn atom(&self, atom: &'a Atom) -> Usage<'a> {
        let mut roots = Vec::new();
        for command in atom.init.iter().flatten().chain(&atom.update) {
            if let Guard::When(guard) = &command.guard {
                roots.push(guard);
            }
            roots.extend(command.assigns.iter().filter_map(|assign| match &assign.action {
                Action::Set(value) | Action::IssueIf(value) | Action::Issue(value) => {
                    value.as_ref()
                }
            }));
        }
        self.expressions(roots)
    }

    pub fn expressions(&self, roots: impl IntoIterator<Item = &'a Expr>) -> Usage<'a> {
        let mut usage = Usage::default();
        let mut expanded = FxHashSet::default();
        let mut pending: Vec<(&Expr, bool)> = roots.into_iter().map(|root| (root, false)).collect();
        while let Some((expr, is_argument)) = pending.pop() {
            if let ExprKind::Name { name, mark, .. } = &expr.kind {
                // In Mocha, `e?` compares the two values of `e`, so its models read the event too.
                usage.old.extend((*mark != Mark::Prime).then_some(&*name.text));
                usage.new.extend((*mark != Mark::None || is_argument).then_some(&*name.text));
            }
            if let ExprKind::Name { name, .. } | ExprKind::Call(name, _) = &expr.kind
                && let Some(definition) = self.find_macro(&name.text)
                && expanded.insert(&name.text)
            {
                pending.push((&definition.body, false));
            }
            let is_argument = is_argument || matches!(expr.kind, ExprKind::Call(..));
            pending.extend(expr.operands().into_iter().map(|operand| (operand, is_argument)));
        }
        usage
    }

    fn find_macro(&self, name: &str) -> Option<&'a Macro> {
        self.macros.get(name).copied().or_else(|| self.module.outer_macro(name))
    }
}
