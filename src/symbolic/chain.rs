//! A run to states that saturation has reached, for when a shortest one costs too much.
//!
//! The solo moves are applied in turn, each to all that the earlier ones have found.

use refine_lang::model::Time;

use super::system::{Rounds, System};
use crate::mdd::{Direction, Mdd, Move};
use crate::monitor::Stop;
use crate::safety::Partial;

pub struct Chain {
    moves: Vec<Move>,
    /// Ever larger sets, each with the move that made it, or `None` for a whole round.
    rings: Vec<(Mdd, Option<usize>)>,
    turns: usize,
    idle_turns: usize,
}

impl Chain {
    pub fn new(initial: Mdd, moves: Vec<Move>) -> Self {
        Self { moves, rings: vec![(initial, None)], turns: 0, idle_turns: 0 }
    }

    /// The states of a run into `goal`, which is reachable. If cut short, it goes on from there
    /// when called again.
    pub fn run_into(
        &mut self,
        goal: &Mdd,
        system: &System,
        rounds: &Rounds,
    ) -> Result<Vec<Partial>, Stop> {
        while !self.reached().meets(goal)? {
            self.turn(rounds)?;
        }
        let mut path = vec![system.pick_state(&self.reached().and(goal)?, None)];
        let mut rings = &self.rings[..];
        while let Some(state) = path.last() {
            let point = system.singleton(state, Time::Old)?;
            while let [.., (earlier, _), _] = rings
                && earlier.meets(&point)?
            {
                rings = &rings[..rings.len() - 1];
            }
            let [.., (earlier, _), (_, by)] = rings else { break };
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
        &self.rings[self.rings.len() - 1].0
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
            self.rings.push((larger, by));
            self.idle_turns = 0;
        }
        Ok(())
    }
}
