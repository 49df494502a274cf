//! Breadth-first search over sets of states, from the initial states or from the bad ones.

use super::{Answer, Invariant, Problem, Variant};
use crate::error::Abort;
use crate::mdd::{Diagram, Direction, Mdd, Sifting};
use crate::schedule::{Monitor, Stop};
use crate::symbolic::{BadStates, Layers, Rounds};

pub fn forward(problem: &Problem, variant: Variant, monitor: &Monitor) -> Result<Answer, Abort> {
    search(problem, variant, Direction::Forward, monitor)
}

pub fn backward(problem: &Problem, variant: Variant, monitor: &Monitor) -> Result<Answer, Abort> {
    search(problem, variant, Direction::Backward, monitor)
}

fn search(
    problem: &Problem,
    variant: Variant,
    direction: Direction,
    monitor: &Monitor,
) -> Result<Answer, Abort> {
    problem.on_diagrams(variant, Sifting::Late, monitor, |system| {
        problem.with_bad_states(system, monitor, |bad| {
            by_layers(problem, &Rounds::new(system)?, bad, direction, monitor)
        })
    })
}

fn by_layers(
    problem: &Problem,
    rounds: &Rounds,
    bad: &BadStates,
    direction: Direction,
    monitor: &Monitor,
) -> Result<Answer, Stop> {
    let (start, goal) = match direction {
        Direction::Forward => (&rounds.initial, &bad.states),
        Direction::Backward => (&bad.states, &rounds.initial),
    };
    let mut layers = Layers::new(start.clone(), direction);
    while !layers.reached().meets(goal)? {
        // Round 0, a round for each layer, and one from a state that is not bad.
        problem.note_safe_rounds(layers.depth() + 2, monitor);
        if !layers.grow(rounds)? {
            let closed = match direction {
                Direction::Forward => layers.reached().clone(),
                Direction::Backward => layers.reached().complement()?,
            };
            return Ok(Answer::Holds(Invariant::States(Diagram::of(closed.space(), [&closed])?)));
        }
    }
    Ok(Answer::Fails(bad.violation(&rounds.system, layers.path(rounds, goal)?, true)?))
}

/// All the reachable states.
pub(super) fn closure(rounds: &Rounds, monitor: &Monitor) -> Result<Mdd, Stop> {
    let mut layers = Layers::new(rounds.initial.clone(), Direction::Forward);
    while layers.grow(rounds)? {
        layers.forget();
        monitor.note_progress();
    }
    Ok(layers.reached().clone())
}
