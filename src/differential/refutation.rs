//! Judges the evidence that comes with "fails".

use std::collections::BTreeSet;

use crate::interpret::{Choice, Run};
use crate::refinement::{Counterexample, LostGame, Refutation, Relation};

use crate::differential::harness::{Fault, Subject, ensure};
use crate::differential::reference::Reference;
use crate::differential::reference::lts::Silence;
use crate::differential::reference::round::{Round, State};
use crate::differential::reference::traces::macrostate_after;

pub fn verify(subject: &Subject, relation: Relation, evidence: &Refutation) -> Result<(), Fault> {
    let (reference, answers) = (&subject.reference, subject.answers);
    match (evidence, relation) {
        (Refutation::Run(run), Relation::Stutter) => {
            counterexample(reference, run, Silence::Hidden, answers.stutter_fails_in)
        }
        (Refutation::Run(run), _) => {
            counterexample(reference, run, Silence::Counts, answers.trace_fails_in)
        }
        (Refutation::Game(game), Relation::Simulation) => lost_game(reference, game),
        (Refutation::Lasso(_), _) => Err("a lasso, though Spec has no fairness".to_owned()),
        (Refutation::Game(_), _) => Err("a lost game refutes only a simulation".to_owned()),
    }
}

/// The states of `run`, if it is a run of Impl in which each atom did what the run says it did.
fn states_of(reference: &Reference, run: &Run) -> Result<Vec<State>, Fault> {
    let imp = &reference.imp.module;
    let states: Vec<State> = run.rounds.iter().map(|round| round.state.clone()).collect();
    ensure!(!states.is_empty(), "the run is empty");
    reference
        .imp
        .follow(&states)
        .map_err(|at| format!("Impl cannot take round {at} of {states:?}"))?;
    for (at, played) in run.rounds.iter().enumerate() {
        let round = states[..at].last().map_or(Round::first(imp), |old| Round::after(imp, old));
        ensure!(played.choices.len() == imp.atoms.len(), "round {at} lacks an atom's choice");
        for (atom, choice) in imp.atoms.iter().zip(&played.choices) {
            let pick = if let Choice::Command(position) = choice { Some(*position) } else { None };
            ensure!(round.explains(atom, pick, &played.state), "{choice:?} is wrong in round {at}");
        }
    }
    Ok(states)
}

fn counterexample(
    reference: &Reference,
    example: &Counterexample,
    silence: Silence,
    earliest: Option<usize>,
) -> Result<(), Fault> {
    let states = states_of(reference, &example.run)?;
    let last = states.len() - 1;
    let (spec, labels) = (reference.spec_lts(silence), reference.imp_view.labels(&states, silence));
    let before = macrostate_after(&spec, &labels[..last]);
    ensure!(!before.is_empty(), "Spec is lost before the last round of {states:?}");
    ensure!(macrostate_after(&spec, &labels).is_empty(), "Spec can follow {states:?}");
    ensure!(
        !example.shortest || earliest == Some(last),
        "the run ends in round {last}, a shortest in {earliest:?}"
    );

    // States with the same successors are as good as each other.
    let future = |state: &State| Round::after(&reference.spec.module, state).outcomes();
    let shown = &example.spec_states;
    let claimed: BTreeSet<Vec<State>> = shown.iter().map(future).collect();
    let examples = before.iter().filter_map(|&node| spec.examples[node]);
    let possible = examples.map(|state| future(&reference.spec.states()[state])).collect();
    ensure!(claimed.is_subset(&possible), "Spec cannot be in all of {shown:?} after {states:?}");
    ensure!(!example.all_spec_states || claimed == possible, "Spec can be in more than {shown:?}");
    ensure!(last == 0 || !claimed.is_empty(), "no state of Spec is shown");
    Ok(())
}

fn lost_game(reference: &Reference, game: &LostGame) -> Result<(), Fault> {
    let (states, answers) = (states_of(reference, &game.run)?, &game.answers);
    let mut shown = reference.imp_view.labels(&states, Silence::Counts);
    let unanswered = shown.pop();
    let path = reference.spec.follow(answers);
    let path = path.map_err(|at| format!("Spec cannot take round {at} of {answers:?}"))?;
    let answered = reference.spec_view.labels(answers, Silence::Counts);
    ensure!(answered == shown, "{answers:?} does not answer {states:?}");
    for &next in reference.spec.successors(path.last().copied()) {
        let next = &reference.spec.states()[next];
        let label = reference.spec_view.label(None, next, Silence::Counts);
        ensure!(Some(label) != unanswered, "{next:?} answers the last round of {states:?}");
    }
    Ok(())
}
