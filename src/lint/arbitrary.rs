//! Variables that an update leaves to chance, because their atom neither sets nor reads them.

use refine_lang::check::{Gap, gaps};
use refine_lang::model::{Atom, AtomKind, Module, Phase, VarId};
use refine_lang::source::Span;
use refine_lang::{Diagnostic, Written};
use rustc_hash::{FxHashMap, FxHashSet};

use super::codes;
use super::solver::{GuardBudget, GuardSolver};
use crate::schedule::Stop;

pub fn warnings(modules: &[Written], budget: &mut GuardBudget) -> Result<Vec<Diagnostic>, Stop> {
    let mut warnings = FxHashMap::default();
    for module in modules {
        let mut entries: FxHashMap<(Span, &str), Span> = FxHashMap::default();
        for atom in &module.leaf().atoms {
            for place in &atom.controls {
                entries.entry((atom.heading, &place.name.text)).or_insert(place.span);
            }
        }
        for instance in &module.instances {
            let mut solver = GuardSolver::new(instance, budget);
            for atom in instance.atoms.iter().filter(|atom| atom.kind == AtomKind::Plain) {
                let found = gaps(atom, suspects(instance, atom), |guard| {
                    solver.can_hold(guard, Phase::Update).map(|answer| answer == Some(true))
                });
                for (var, gap) in found? {
                    let name = instance[var].name.split(['[', '#']).next().unwrap_or_default();
                    let entry = entries.get(&(atom.span, name)).copied().unwrap_or(atom.span);
                    warnings
                        .entry(entry)
                        .or_insert_with(|| warning(instance, atom, var, entry, gap));
                }
            }
        }
    }
    Ok(warnings.into_values().collect())
}

/// A variable that is set nowhere, not even in `init`, is taken to be free on purpose. Events, and
/// atoms that sleep, are for the front end to refuse.
fn suspects(module: &Module, atom: &Atom) -> Vec<VarId> {
    let assigns = atom.init.iter().chain(&atom.update).flat_map(|command| &command.assigns);
    let set: FxHashSet<&VarId> = assigns.flat_map(|assign| &assign.targets).collect();
    let is_suspect =
        |var: &VarId| set.contains(var) && !atom.reads(*var) && !module[*var].is_event();
    atom.controls.iter().copied().filter(is_suspect).collect()
}

fn warning(module: &Module, atom: &Atom, var: VarId, entry: Span, gap: Gap) -> Diagnostic {
    let name = &module[module[var].decl].name;
    let (when, span, label) = match gap {
        Gap::Command(span) => ("a command does not set it", span, "this one, for example"),
        Gap::NoCommand => ("no guard is true", atom.span, "its guards can all be false"),
    };
    Diagnostic::warning(codes::ARBITRARY, format!("`{name}` takes any value when {when}"))
        .label(entry, "controlled, but not read")
        .label(span, label)
        .help(format!(
            "add `{name}` to `reads`, so that it keeps its value; if this is meant, write \
             `{name}' := nondet`"
        ))
}
