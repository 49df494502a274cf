//! Variables that an update leaves to chance, because their atom neither sets nor reads them.

use refine_lang::model::{Atom, AtomKind, Command, Guard, Module, Phase, VarId};
use refine_lang::source::Span;
use refine_lang::{Diagnostic, Written};
use rustc_hash::{FxHashMap, FxHashSet};

use super::codes;
use super::solver::{Ration, Solver, enabling, no_guard_holds};
use crate::monitor::Stop;

pub fn warnings(modules: &[Written], ration: &mut Ration) -> Result<Vec<Diagnostic>, Stop> {
    let mut warnings = FxHashMap::default();
    for module in modules {
        let mut entries: FxHashMap<(Span, &str), Span> = FxHashMap::default();
        for atom in &module.leaf().atoms {
            for place in &atom.controls {
                entries.entry((atom.heading, &place.name.text)).or_insert(place.span);
            }
        }
        for instance in &module.instances {
            let mut solver = Solver::new(instance, ration);
            for atom in &instance.atoms {
                for (var, gap) in gaps(atom, &mut solver)? {
                    let name = instance[var].name.split('[').next().unwrap_or_default();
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

/// A way for an update to assign nothing to a variable.
#[derive(Clone, Copy)]
enum Gap {
    Command(Span),
    Sleep,
    NoGuard,
}

fn targets(command: &Command) -> impl Iterator<Item = VarId> {
    command.assigns.iter().flat_map(|assign| &assign.targets).copied()
}

/// A variable that is set nowhere, not even in `init`, is taken to be free on purpose.
fn gaps(atom: &Atom, solver: &mut Solver<'_>) -> Result<Vec<(VarId, Gap)>, Stop> {
    let set: FxHashSet<VarId> = atom.init.iter().chain(&atom.update).flat_map(targets).collect();
    let mut open = atom.controls.clone();
    open.retain(|var| set.contains(var) && !atom.reads(*var));
    let mut gaps = Vec::new();
    for command in &atom.update {
        let assigned: FxHashSet<VarId> = targets(command).collect();
        if !open.iter().all(|var| assigned.contains(var))
            && solver.can_hold(&enabling(command, &atom.update), Phase::Update)? == Some(true)
        {
            let missed = open.extract_if(.., |var| !assigned.contains(var));
            gaps.extend(missed.map(|var| (var, Gap::Command(command.span))));
        }
    }
    if open.is_empty() {
        return Ok(gaps);
    }
    let has_default = atom.update.iter().any(|command| command.guard == Guard::Default);
    let gap = if atom.kind != AtomKind::Plain {
        Gap::Sleep
    } else if !has_default
        && solver.can_hold(&no_guard_holds(&atom.update), Phase::Update)? == Some(true)
    {
        Gap::NoGuard
    } else {
        return Ok(gaps);
    };
    gaps.extend(open.into_iter().map(|var| (var, gap)));
    Ok(gaps)
}

fn warning(module: &Module, atom: &Atom, var: VarId, entry: Span, gap: Gap) -> Diagnostic {
    let name = &module[module[var].decl].name;
    let (fate, kept, chosen) = match module[var].is_event() {
        true => ("may occur", "it does not occur", format!("{name}? := nondet")),
        false => ("takes any value", "it keeps its value", format!("{name}' := nondet")),
    };
    let (when, span, label) = match gap {
        Gap::Command(span) => ("a command does not set it", span, "this one, for example"),
        Gap::Sleep => ("its atom sleeps", atom.span, "this atom may do nothing"),
        Gap::NoGuard => ("no guard is true", atom.span, "its guards can all be false"),
    };
    Diagnostic::warning(codes::ARBITRARY, format!("`{name}` {fate} when {when}"))
        .label(entry, "controlled, but not read")
        .label(span, label)
        .help(format!(
            "add `{name}` to `reads`, so that {kept}; if this is meant, write `{chosen}`"
        ))
}
