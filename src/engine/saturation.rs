//! Saturation by the actions of a system, closed under whole rounds where actions can coincide.

use std::cell::Cell;
use std::rc::Rc;

use super::breadth_first::forward;
use super::chain::run_into;
use super::{Answer, Invariant, Problem, Variant};
use crate::error::Abort;
use crate::mdd::{Diagram, Mdd, Sifting};
use crate::schedule::{Monitor, Stop, tuning};
use crate::symbolic::serial::plainly_go_one_by_one;
use crate::symbolic::{ActionMoves, Relations, Rounds, actions};
use crate::system::Actions;

/// It gives up on a synchronous system. Its runs need not be the shortest.
pub fn search(problem: &Problem, variant: Variant, monitor: &Monitor) -> Result<Answer, Abort> {
    let is_weighed = Cell::new(false);
    problem.on_diagrams(variant, Sifting::Early, monitor, |system| {
        let Some(actions) = actions(system)? else { return Ok(Answer::GaveUp) };
        if !is_weighed.replace(true) {
            monitor.reweigh(tuning::promise_of_saturation(actions.locality()));
        }
        by_actions(problem, system, &actions, monitor)
    })
}

fn by_actions(
    problem: &Problem,
    system: &Rc<Relations>,
    actions: &Actions,
    monitor: &Monitor,
) -> Result<Answer, Abort> {
    problem.with_bad_states(system, monitor, |bad| {
        let (rounds, actions) = (Rounds::new(system)?, ActionMoves::of(system, actions)?);
        let states = closure(&rounds, &actions, &bad.states)?;
        if !states.meets(&bad.states)? {
            return Ok(Answer::Holds(Invariant::States(Diagram::of(&system.space, [&states])?)));
        }
        let run = run_into(&bad.states, &rounds, system.space.moves(actions.moves).as_slice())?;
        let shortest = run.len() <= problem.safe_rounds();
        Ok(Answer::Fails(bad.violation(system, run, shortest)?))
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
    let monitor = rounds.system.space.monitor();
    let (mut states, mut exhaustive) = (rounds.initial.clone(), actions.exhaustive.as_deref());
    loop {
        states = states.closure(&actions.moves, goal)?;
        monitor.note_progress();
        if states.meets(goal)?
            || exhaustive.take().map_or(Ok(false), |it| plainly_go_one_by_one(it, &states))?
        {
            return Ok(states);
        }
        let fresh = rounds.escapes(&states)?;
        if fresh.is_empty() {
            return Ok(states);
        }
        states = states.or(&fresh)?;
    }
}
