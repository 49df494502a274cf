//! The Eager witness: Spec's own atoms define its private variables, guided by the observables.
//!
//! After Alur, Grosu and Wang, "Automated refinement checking for asynchronous processes"
//! (FMCAD 2000).

use refine_lang::model::{
    Assign, Atom, AtomKind, BinaryOp, Class, Command, Expr, Guard, Module, Phase, Rhs, Time, VarId,
};

use super::pair::Pair;
use crate::Error;
use crate::classes::sorted;
use crate::system::step::{self, Branch, Step};

/// The Eager witness of `spec`, once it is known to fit `imp`.
pub fn eager_witness(imp: &Module, spec: &Module) -> Result<Module, Error> {
    Pair::new(imp, spec).map(|pair| eager(pair.spec))
}

/// A module that controls Spec's private variables and takes its observables as inputs.
pub(super) fn eager(spec: &Module) -> Module {
    let mut witness = Module::new("Witness", spec.span());
    witness.decls.clone_from(&spec.decls);
    witness.vars.clone_from(&spec.vars);
    for var in &mut witness.vars {
        var.class = if var.is_observable() { Class::External } else { Class::Interface };
    }
    witness.atoms = spec.atoms.iter().filter_map(|atom| eager_atom(spec, atom)).collect();
    witness
}

/// Takes a command that agrees with the new values of the observables, and one that changes a
/// private variable if there is any.
fn eager_atom(spec: &Module, atom: &Atom) -> Option<Atom> {
    let (observed, private): (Vec<VarId>, Vec<VarId>) =
        atom.controls.iter().partition(|&&var| spec[var].is_observable());
    if private.is_empty() {
        return None;
    }
    let agreeing = |phase: Phase| {
        let step = Step::new(spec, atom, phase);
        let effects = step.effects(spec, |var| spec[var].is_observable());
        let command = |branch: Branch| {
            let is_private = |var: VarId| !spec[var].is_observable();
            let assigns = branch.assigns.iter().flat_map(|a| step::restricted(a, is_private));
            let mut assigns: Vec<Assign> = assigns.collect();
            let mut guard = vec![branch.guard, effects.of(&branch.assigns)];
            if phase == Phase::Update {
                // The witness reads all that it controls, so what Spec leaves open must say so.
                let assigned = sorted(assigns.iter().flat_map(|a| &a.targets).copied().collect());
                let open = private
                    .iter()
                    .filter(|&&v| !atom.reads(v) && assigned.binary_search(&v).is_err());
                let open: Vec<VarId> = open.copied().collect();
                guard.push(Expr::any(assigns.iter().map(|assign| changes(spec, assign))));
                assigns.extend(
                    open.into_iter().map(|var| Assign { targets: vec![var], value: Rhs::Nondet }),
                );
            }
            Command {
                label: None,
                guard: Guard::When(Expr::all(guard)),
                assigns,
                span: branch.span,
            }
        };
        let commands = step.branches.into_iter().map(command);
        commands
            .filter(|command| command.guard != Guard::When(Expr::truth(false)))
            .collect::<Vec<_>>()
    };
    let (init, update) = (agreeing(Phase::Init), agreeing(Phase::Update));
    Some(Atom {
        name: atom.name.clone(),
        kind: AtomKind::Plain,
        reads: sorted([&atom.reads[..], &private].concat()),
        awaits: sorted([&atom.awaits[..], &observed].concat()),
        controls: private,
        init,
        update,
        node: refine_lang::model::NodeId::new(0),
        span: atom.span,
    })
}

/// True when the assignment can change its target or issue it.
fn changes(spec: &Module, assign: &Assign) -> Expr {
    match &assign.value {
        Rhs::Nondet => Expr::truth(true),
        Rhs::Expr(value) if spec[assign.targets[0]].is_event() => value.clone(),
        Rhs::Expr(value) => {
            let old = step::target(spec, &assign.targets, value.sort(), Time::Old);
            Expr::binary(BinaryOp::Ne, old, value.clone())
        }
    }
}
