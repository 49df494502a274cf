//! The ways for an update to assign nothing to a variable.

use rustc_hash::FxHashSet;

use crate::model::{Atom, AtomKind, Command, Expr, Guard, VarId};
use crate::source::Span;

#[derive(Clone, Copy, Debug)]
pub enum Gap {
    Command(Span),
    /// The atom sleeps, or no guard is true.
    NoCommand,
}

/// The condition under which a command of `section` is enabled.
pub fn enabling(command: &Command, section: &[Command]) -> Expr {
    match &command.guard {
        Guard::When(guard) => guard.clone(),
        Guard::Default => no_guard_holds(section),
    }
}

fn no_guard_holds(section: &[Command]) -> Expr {
    let guards = section.iter().filter_map(|command| match &command.guard {
        Guard::When(guard) => Some(guard.clone()),
        Guard::Default => None,
    });
    Expr::any(guards).negated()
}

/// Those of the variables that an update may leave unassigned, each with the first way to do so.
pub fn gaps<E>(
    atom: &Atom,
    mut vars: Vec<VarId>,
    mut can_hold: impl FnMut(&Expr) -> Result<bool, E>,
) -> Result<Vec<(VarId, Gap)>, E> {
    let mut gaps = Vec::new();
    for command in &atom.update {
        if vars.is_empty() {
            break;
        }
        let assigned: FxHashSet<&VarId> = command.assigns.iter().flat_map(|a| &a.targets).collect();
        if !vars.iter().all(|var| assigned.contains(var))
            && can_hold(&enabling(command, &atom.update))?
        {
            let missed = vars.extract_if(.., |var| !assigned.contains(&*var));
            gaps.extend(missed.map(|var| (var, Gap::Command(command.span))));
        }
    }
    let has_default = atom.update.iter().any(|command| command.guard == Guard::Default);
    if !vars.is_empty()
        && (atom.kind != AtomKind::Plain
            || !has_default && can_hold(&no_guard_holds(&atom.update))?)
    {
        gaps.extend(vars.into_iter().map(|var| (var, Gap::NoCommand)));
    }
    Ok(gaps)
}
