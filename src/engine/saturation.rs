//! Saturation by the actions of a system, closed under whole rounds where actions can coincide.

use super::breadth_first::forward;
use super::chain::run_into;
use super::{Answer, Invariant, Problem, Variant};
use crate::error::Abort;
use crate::mdd::{Diagram, Direction, Mdd, Move};
use crate::schedule::{Monitor, Stop, tuning};
use crate::symbolic::serial::can_go_one_by_one;
use crate::symbolic::{ActionMoves, Rounds, actions};

/// It gives up on a synchronous system. Its runs need not be the shortest.
pub fn search(problem: &Problem, variant: Variant, monitor: &Monitor) -> Result<Answer, Abort> {
    let system = problem.relations(variant, monitor)?;
    let Some(actions) = actions(&system)? else { return Ok(Answer::GaveUp) };
    monitor.reweigh(tuning::promise_of_saturation(actions.locality()));
    problem.with_bad_states(&system, monitor, |bad| {
        let (rounds, actions) = (Rounds::new(&system)?, ActionMoves::of(&system, &actions)?);
        let states = closure(&rounds, &actions, &bad.states)?;
        if !states.meets(&bad.states)? {
            return Ok(Answer::Holds(Invariant::States(Diagram::of(&system.space, [&states])?)));
        }
        let run = run_into(&bad.states, &rounds, system.space.moves(actions.moves).as_slice())?;
        let shortest = run.len() <= problem.safe_rounds();
        Ok(Answer::Fails(bad.violation(&system, run, shortest)?))
    })
}

/// The same, but it searches a synchronous system breadth first.
pub fn search_anyhow(
    problem: &Problem,
    variant: Variant,
    monitor: &Monitor,
) -> Result<Answer, Abort> {
    match search(problem, variant, monitor)? {
        Answer::GaveUp => forward(problem, variant, monitor),
        answer => Ok(answer),
    }
}

/// The reachable states, or some of them that meet `goal`.
pub(super) fn closure(rounds: &Rounds, actions: &ActionMoves, goal: &Mdd) -> Result<Mdd, Stop> {
    let space = &rounds.system.space;
    let (moves, monitor) = (space.moves(actions.moves.clone()), space.monitor());
    let (mut states, mut exhaustive) = (rounds.initial.clone(), actions.exhaustive.as_deref());
    loop {
        states = states.saturated(&moves, Direction::Forward)?;
        monitor.note_progress();
        if states.meets(goal)?
            || exhaustive.take().map_or(Ok(false), |it| is_closed(it, &states))?
        {
            return Ok(states);
        }
        let larger = rounds.image(&states, Direction::Forward)?.or(&states)?;
        if larger == states {
            return Ok(states);
        }
        states = larger;
    }
}

/// Whether it is quickly seen that actions which coincide lead to nothing new.
fn is_closed(exhaustive: &[(usize, Move)], states: &Mdd) -> Result<bool, Stop> {
    let size = (states.size() + exhaustive.len()) as u64;
    let budget = size * tuning::ONE_BY_ONE_STEPS_PER_NODE + tuning::ONE_BY_ONE_STEPS;
    let attempt = || can_go_one_by_one(exhaustive, states, |set| Ok(set.clone()));
    Ok(states.space().within(budget, attempt)? == Some(true))
}
