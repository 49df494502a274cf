//! Breadth-first search in either direction, which keeps its layers so as to give shortest runs.

use super::Rounds;
use crate::interpret::Partial;
use crate::mdd::{Direction, Mdd};
use crate::schedule::Stop;

pub struct Layers {
    direction: Direction,
    /// The states within 0, 1, 2, … rounds of the start.
    within: Vec<Mdd>,
    /// A subset of the last layer with all of its new states.
    frontier: Mdd,
}

impl Layers {
    pub fn new(start: Mdd, direction: Direction) -> Self {
        Self { direction, within: vec![start.clone()], frontier: start }
    }

    pub fn reached(&self) -> &Mdd {
        &self.within[self.depth()]
    }

    pub fn depth(&self) -> usize {
        self.within.len() - 1
    }

    /// Adds a layer, or returns `false` if there are no more states.
    pub fn grow(&mut self, rounds: &Rounds) -> Result<bool, Stop> {
        let image = rounds.image(&self.frontier, self.direction)?;
        let fresh = image.minus(self.reached())?;
        if fresh.is_empty() {
            return Ok(false);
        }
        let reached = self.reached().or(&image)?;
        self.frontier = if fresh.size() < image.size() { fresh } else { image };
        self.within.push(reached);
        Ok(true)
    }

    /// Drops the layers that only a run would need.
    pub fn forget(&mut self) {
        self.within.drain(..self.depth());
    }

    /// A shortest sequence of states between the start and `goal`, which only the last layer meets,
    /// in the order of a run.
    pub fn path(&self, rounds: &Rounds, goal: &Mdd) -> Result<Vec<Partial>, Stop> {
        let back = match self.direction {
            Direction::Forward => Direction::Backward,
            Direction::Backward => Direction::Forward,
        };
        let mut path = vec![rounds.system.pick_state(&self.reached().and(goal)?, None)];
        for layer in self.within.iter().rev().skip(1) {
            path.push(rounds.neighbour(&path[path.len() - 1], back, layer)?);
        }
        if self.direction == Direction::Forward {
            path.reverse();
        }
        Ok(path)
    }
}
