//! A run to states that saturation has reached, for when a shortest one costs too much.
//!
//! The moves are applied in turn, each to all that the earlier ones have found.

use refine_lang::model::Time;

use crate::interpret::Partial;
use crate::mdd::{Direction, Mdd, Move};
use crate::schedule::Stop;
use crate::symbolic::Rounds;

/// The states of a run into `goal`, which is reachable.
pub fn run_into(goal: &Mdd, rounds: &Rounds, moves: &[Move]) -> Result<Vec<Partial>, Stop> {
    let layers = vec![(rounds.initial.clone(), None)];
    Chain { moves, layers, turns: 0, idle_turns: 0 }.run_into(goal, rounds)
}

struct Chain<'a> {
    moves: &'a [Move],
    /// Ever larger sets, each with the move that made it, or `None` for a whole round.
    layers: Vec<(Mdd, Option<usize>)>,
    turns: usize,
    idle_turns: usize,
}

impl Chain<'_> {
    fn run_into(&mut self, goal: &Mdd, rounds: &Rounds) -> Result<Vec<Partial>, Stop> {
        let system = &rounds.system;
        while !self.reached().meets(goal)? {
            self.turn(rounds)?;
        }
        let mut path = vec![system.pick_state(&self.reached().and(goal)?, None)];
        let mut layers = &self.layers[..];
        while let Some(state) = path.last() {
            let point = system.singleton(state, Time::Old)?;
            while let [.., (earlier, _), _] = layers
                && earlier.meets(&point)?
            {
                layers = &layers[..layers.len() - 1];
            }
            let [.., (earlier, _), (_, by)] = layers else { break };
            let before = match *by {
                Some(at) => point.step(&self.moves[at], Direction::Backward)?,
                None => rounds.image(&point, Direction::Backward)?,
            };
            path.push(system.pick_state(&before.and(earlier)?, Some(state)));
        }
        path.reverse();
        Ok(path)
    }

    fn reached(&self) -> &Mdd {
        &self.layers[self.layers.len() - 1].0
    }

    fn turn(&mut self, rounds: &Rounds) -> Result<(), Stop> {
        let by = (self.idle_turns < self.moves.len()).then(|| self.turns % self.moves.len());
        let image = match by {
            Some(at) => self.reached().step(&self.moves[at], Direction::Forward)?,
            None => rounds.image(self.reached(), Direction::Forward)?,
        };
        let larger = self.reached().or(&image)?;
        self.turns += 1;
        self.idle_turns += 1;
        if larger != *self.reached() {
            self.layers.push((larger, by));
            self.idle_turns = 0;
        }
        Ok(())
    }
}
