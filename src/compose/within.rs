//! A pair in which Spec need follow Impl only up to the first state that breaks a constraint.

use refine_lang::model::{
    Assign, Atom, Class, Command, Expr, Guard, Module, Rhs, Sort, Time, Type, VarId,
};
use refine_lang::{Constraint, Diagnostic};

use crate::classes::sorted;
use crate::engine::{confined, divert};
use crate::error::{Abort, Error};
use crate::interpret::replay;
use crate::refinement::{
    Counterexample, Inquiry, Options, Outcome, Pair, Refutation, Semantics, Undecided, Verdict,
};
use crate::schedule::Monitor;
use crate::system::Watched;

/// No name that a user writes has a `#`.
const OUTSIDE: &str = "outside#";

pub fn refuse_fairness(spec: &Module) -> Result<(), Diagnostic> {
    let Some(action) = spec.network.fair_action() else { return Ok(()) };
    let message =
        format!("--within cuts runs short, so it cannot judge the fairness of `{}`", spec.name);
    Err(Diagnostic::error("check::constraint", message)
        .label(action.span, "a fair action")
        .help("leave out --within, or check a specification without `fair`"))
}

/// Impl stops, and says so by one more observable. Spec then allows anything.
pub fn confined_pair(
    pair: &Pair,
    constraint: &Constraint,
    monitor: &Monitor,
) -> Result<[Module; 2], Abort> {
    let (mut imp, mut spec) = (confined(pair.imp, constraint, monitor)?, pair.spec.clone());
    let declare = |module: &mut Module, class: Class| {
        let decl = module.declare(OUTSIDE, Type::BOOL, class, module.span());
        module[decl].vars[0]
    };
    let (own, theirs, span) =
        (declare(&mut imp, Class::Interface), declare(&mut spec, Class::External), imp.span());
    let outside = constraint.at(Time::Old).negated();
    let reads = Watched::of(std::slice::from_ref(&outside)).old;
    let becomes = |value: Expr| {
        vec![Command::new(Guard::When(Expr::truth(true)), vec![Assign::new(&[own], value)], span)]
    };
    let (init, update) = (becomes(Expr::truth(false)), becomes(outside));
    imp.atoms.push(Atom { reads: sorted(reads), init, update, ..Atom::new(vec![own], span) });
    for atom in &mut spec.atoms {
        let any = |&var: &VarId| Assign { targets: vec![var], value: Rhs::Nondet };
        divert(
            atom,
            &Expr::var(theirs, &Sort::Bool, Time::New),
            atom.controls.iter().map(any).collect(),
        );
        atom.awaits.push(theirs);
    }
    Ok([imp, spec])
}

/// What the outcome for the confined pair says of the original.
pub fn of_original(
    pair: &Pair,
    semantics: Semantics,
    options: &Options,
    mut outcome: Outcome,
    monitor: &Monitor,
) -> Result<Outcome, Error> {
    let (own, theirs, method) = (pair.imp.vars.len(), pair.spec.vars.len(), outcome.method());
    match (&mut outcome.verdict, method) {
        (Verdict::Fails(Refutation::Run(found)), Some(method)) => {
            let run =
                Vec::from_iter(found.run.rounds.iter().map(|round| round.state[..own].to_vec()));
            let refute = |inquiry: &Inquiry| inquiry.refute(method, &run).map(|_| None);
            outcome.verdict =
                match Inquiry::conduct(pair, semantics, options, None, monitor, refute)?.verdict {
                    Verdict::Fails(Refutation::Run(again)) => {
                        Verdict::Fails(Refutation::Run(Counterexample {
                            shortest: found.shortest,
                            ..again
                        }))
                    }
                    stopped @ Verdict::Unknown(Undecided::Stopped(_)) => stopped,
                    _ => {
                        return Err(Error::Fault(
                            "a run fails only within the constraint".to_owned(),
                        ));
                    }
                };
        }
        (Verdict::Fails(Refutation::Game(game)), _) => {
            game.run.rounds.iter_mut().for_each(|round| round.state.truncate(own));
            let states = game.run.rounds.iter().map(|round| round.state.clone()).collect();
            game.run = replay(pair.imp, states).map_err(|it| Error::Fault(it.to_string()))?;
            game.answers.iter_mut().for_each(|state| state.truncate(theirs));
        }
        _ => {}
    }
    outcome.spurious_runs.iter_mut().flat_map(|(_, run)| run).for_each(|state| state.truncate(own));
    Ok(Outcome { observables: pair.observables.clone(), evidence: None, ..outcome })
}
