//! The static rules of a module that is written out with atoms.

use rustc_hash::FxHashMap;

use super::freedom::accidents;
use super::types::{scalar_count, unsupported};
use super::{Access, Checked, Checker, Context, Env, Key, Variables, duplicate};
use crate::diagnostic::{Diagnostic, codes};
use crate::model::{Atom, AwaitCycle, Class, Module, NodeId, Phase, VarId};
use crate::source::Span;
use crate::syntax::ast::{self, Name};

/// The module, with its private variables under their plain names.
pub fn check_leaf(
    name: &Name,
    leaf: &ast::Leaf,
    env: Env<'_>,
    context: &mut Context,
) -> Option<Module> {
    let errors = context.log.errors();
    let mut module = Module::new(&name.text, name.span);
    let mut declared = Declared::default();
    for decl in &leaf.decls {
        let result = declare(&mut module, decl, &mut declared, env, context);
        context.log.ok(result);
        if context.log.should_stop() {
            break;
        }
    }
    // Without its declarations, every use of a variable would be one more error.
    if context.log.errors() > errors {
        return None;
    }
    let mut atoms = Atoms {
        variables: &Variables::new(&module),
        controllers: vec![None; module.vars.len()],
        are_controls_known: true,
        context,
    };
    let checked =
        leaf.atoms.iter().enumerate().filter_map(|(at, atom)| atoms.check(at, atom, env)).collect();
    atoms.check_all_controlled();
    module.atoms = checked;
    if context.log.errors() > errors {
        return None;
    }
    let sorted = module.sort_atoms().map_err(|cycle| await_cycle(&module, &cycle));
    context.log.ok(sorted).map(|()| module)
}

/// The declared names, and the arrays that declared elements belong to.
#[derive(Default)]
struct Declared {
    names: FxHashMap<String, Span>,
    families: FxHashMap<String, Span>,
}

fn declare(
    module: &mut Module,
    decl: &ast::Decl,
    declared: &mut Declared,
    env: Env<'_>,
    context: &mut Context,
) -> Checked<()> {
    let ty = context.constants().ty(&decl.ty, env)?;
    for place in &decl.names {
        let keys = context.constants().keys(place, Checker::loose_key, env)?;
        let name = Key::join(&place.name.text, &keys);
        for (at, _) in name.match_indices('[') {
            if let Some(first) = declared.names.get(&name[..at]) {
                return Err(duplicate(&name, place.span, *first));
            }
            declared.families.insert(name[..at].to_owned(), place.span);
        }
        let first = declared.names.insert(name.clone(), place.span);
        if let Some(first) = first.or_else(|| declared.families.get(&name).copied()) {
            return Err(duplicate(&name, place.span, first));
        }
        context.scalars.charge(scalar_count(&ty), place.span)?;
        context.list_entries.charge(scalar_count(&ty) * name.len() as u128, place.span)?;
        module.declare(&name, ty.clone(), decl.class, place.span);
    }
    Ok(())
}

struct Atoms<'a> {
    variables: &'a Variables<'a>,
    /// For each scalar, the number of its atom and its place in `controls`.
    controllers: Vec<Option<(usize, Span)>>,
    are_controls_known: bool,
    context: &'a mut Context,
}

impl Atoms<'_> {
    fn check(&mut self, identity: usize, atom: &ast::Atom, env: Env<'_>) -> Option<Atom> {
        if let Some(span) = atom.wait {
            self.context.log.add(unsupported("wait", span, "count rounds in a range instead"));
        }
        let module = self.variables.module;
        let controls =
            self.list(&atom.controls, env, |atoms, var, span| atoms.control(var, identity, span));
        self.are_controls_known &= controls.is_some();
        let reads = self.list(&atom.reads, env, |_, _, _| Ok(()));
        let awaits =
            self.list(&atom.awaits, env, |atoms, var, span| match atoms.controllers[var.index()] {
                Some((owner, first)) if owner == identity => {
                    Err(awaits_own(module, var, span, first))
                }
                _ => Ok(()),
            });
        let heading = Atom {
            name: atom.name.as_ref().map(|name| name.text.clone()),
            kind: atom.kind,
            controls: controls?,
            reads: reads?,
            awaits: awaits?,
            init: Vec::new(),
            update: Vec::new(),
            node: NodeId::new(0),
            span: atom.heading,
        };
        let errors = self.context.log.errors();
        let mut section = |commands: &[ast::Command], phase: Phase| {
            Checker::new(self.context, Some(self.variables), Access::Within(&heading, phase))
                .section(commands, module, &heading, env)
        };
        let (init, update) = match atom.init.as_deref() {
            Some([]) => {
                let shared = section(&atom.update, Phase::Init);
                (shared.clone(), shared)
            }
            init => {
                (section(init.unwrap_or(&[]), Phase::Init), section(&atom.update, Phase::Update))
            }
        };
        let atom = Atom { init, update, ..heading };
        // A command with an error is missing, or lacks assignments.
        if self.context.log.errors() == errors {
            let entry = |var: VarId| self.controllers[var.index()].map_or(atom.span, |it| it.1);
            for error in accidents(module, &atom, entry) {
                let refused = self.context.surprise(error);
                self.context.log.ok(refused);
            }
        }
        Some(atom)
    }

    /// The scalars of a list, each of which has passed `rule`.
    fn list(
        &mut self,
        places: &[ast::Place],
        env: Env<'_>,
        mut rule: impl FnMut(&mut Self, VarId, Span) -> Checked<()>,
    ) -> Option<Vec<VarId>> {
        let errors = self.context.log.errors();
        let mut all = Vec::new();
        for place in places {
            if self.context.log.should_stop() {
                return None;
            }
            let vars =
                Checker::new(self.context, Some(self.variables), Access::Any).scalars(place, env);
            let result = vars.and_then(|vars| {
                all.extend(&vars);
                vars.into_iter().try_for_each(|var| rule(self, var, place.span))
            });
            self.context.log.ok(result);
        }
        all.sort_unstable();
        all.dedup();
        (self.context.log.errors() == errors).then_some(all)
    }

    fn control(&mut self, var: VarId, atom: usize, span: Span) -> Checked<()> {
        let module = self.variables.module;
        let (name, decl) = (&module[var].name, &module[module[var].decl]);
        if module[var].class == Class::External {
            let message = format!("an atom controls the external variable `{}`", decl.name);
            return Err(Diagnostic::error(codes::CONTROLS_EXTERNAL, message)
                .label(span, "controlled here")
                .label(decl.span, "declared external")
                .help("declare it as `interface`, or move it to `reads` or `awaits`"));
        }
        match self.controllers[var.index()].replace((atom, span)) {
            Some((other, first)) if other != atom => Err(Diagnostic::error(
                codes::TWO_CONTROLLERS,
                format!("two atoms control `{name}`"),
            )
            .label(span, "again here")
            .label(first, "first here")
            .help("merge the atoms, or let one of them read or await it")),
            _ => Ok(()),
        }
    }

    fn check_all_controlled(&mut self) {
        let module = self.variables.module;
        let is_loose = |var: &&VarId| {
            module[**var].class != Class::External && self.controllers[var.index()].is_none()
        };
        for decl in module.decls.iter().filter(|_| self.are_controls_known) {
            let Some(&first) = decl.vars.iter().find(is_loose) else { continue };
            let is_whole = decl.vars.iter().all(|var| is_loose(&var));
            let name = if is_whole { &decl.name } else { &module[first].name };
            self.context.log.add(
                Diagnostic::error(codes::NO_CONTROLLER, format!("no atom controls `{name}`"))
                    .label(decl.span, "declared here")
                    .help("add it to an atom's `controls`, or declare it as `external`"),
            );
        }
    }
}

fn awaits_own(module: &Module, var: VarId, awaited: Span, controlled: Span) -> Diagnostic {
    let message = format!("the atom awaits `{}`, which it controls", module[var].name);
    Diagnostic::error(codes::AWAITS_OWN, message)
        .label(awaited, "awaited here")
        .label(controlled, "controlled here")
        .help("`reads` gives its old value; to use its new one, split the atom in two")
}

pub fn await_cycle(module: &Module, AwaitCycle(cycle): &AwaitCycle) -> Diagnostic {
    const MOST_SHOWN: usize = 12;
    let name = |var: VarId| format!("`{}`", module[var].name);
    let last = cycle.last().map(|(_, var)| name(*var)).unwrap_or_default();
    let mut steps: Vec<String> = cycle.iter().take(MOST_SHOWN).map(|(_, var)| name(*var)).collect();
    if cycle.len() > MOST_SHOWN {
        steps.push(format!("… {last} ({} in all)", cycle.len()));
    }
    let steps = steps.join(", which awaits ");
    let message = format!("awaits form a cycle in `{}`: {last} awaits {steps}", module.name);
    let error = Diagnostic::error(codes::AWAIT_CYCLE, message)
        .help("let one of these atoms read the old value instead of awaiting the new one");
    cycle.iter().take(MOST_SHOWN).fold(error, |error, &(atom, var)| {
        let owner = module.path(module[atom].node);
        error.label(module[atom].span, format!("in `{owner}`, this awaits {}", name(var)))
    })
}
