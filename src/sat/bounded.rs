//! Bounded search: unroll the circuit round by round, and ask of each whether it can be bad.
//!
//! After Biere, Cimatti, Clarke and Zhu, "Symbolic model checking without BDDs" (TACAS 1999).

use std::rc::Rc;

use super::aig::Lit;
use super::circuit::{Circuit, Stimulus, phase_of};
use super::solver::Solver;
use super::unrolling::Unrolling;
use crate::monitor::{Monitor, Stop};

/// A search that can be put aside and taken up again. The first run that it finds is a shortest.
pub struct Bounded {
    circuit: Rc<Circuit>,
    monitor: Monitor,
    rounds: Unrolling,
    solver: Solver,
    /// Whether the last round unrolled is bad.
    bad: Lit,
    safe_rounds: usize,
    /// The conflicts spent on the last round unrolled.
    conflicts: u64,
}

impl Bounded {
    pub fn new(circuit: Rc<Circuit>, monitor: &Monitor) -> Self {
        Self {
            rounds: Unrolling::new(&circuit),
            circuit,
            monitor: monitor.clone(),
            solver: Solver::new(monitor),
            bad: Lit::FALSE,
            safe_rounds: 0,
            conflicts: 0,
        }
    }

    /// No run of this many rounds or fewer is bad.
    pub fn safe_rounds(&self) -> usize {
        self.safe_rounds
    }

    /// Accepts that no run of this many rounds or fewer is bad.
    pub fn note_safe_rounds(&mut self, rounds: usize) {
        self.safe_rounds = self.safe_rounds.max(rounds);
        self.monitor.note_safe_rounds(rounds);
    }

    /// In the units of [`Solver::work`].
    pub fn work(&self) -> u64 {
        self.solver.work()
            + (self.rounds.inputs.len() * (16 + self.circuit.aig.node_count())) as u64
    }

    pub fn bytes(&self) -> u64 {
        self.rounds.aig.bytes() + self.solver.bytes() + 32 * self.rounds.inputs.len() as u64
    }

    /// Does a little more of the search.
    pub fn advance(&mut self) -> Result<Option<Stimulus>, Stop> {
        if self.bytes() > self.monitor.memory() {
            return Err(Stop::Memory);
        }
        if self.rounds.inputs.len() <= self.safe_rounds {
            let phase = phase_of(self.rounds.inputs.len());
            self.bad = self.rounds.extend(&self.circuit, phase, &self.monitor)?;
            self.conflicts = 0;
            return Ok(None);
        }
        // Longer stretches on a hard round, as each restarts the solver's own schedules.
        let stretch = 100 + self.conflicts / 4;
        self.conflicts += stretch;
        match self.solver.solve_within(&self.rounds.aig, &[self.bad], stretch)? {
            None => {}
            Some(true) => return Ok(Some(self.stimulus())),
            Some(false) => {
                self.solver.add_clause(&self.rounds.aig, [!self.bad])?;
                self.note_safe_rounds(self.rounds.inputs.len());
            }
        }
        Ok(None)
    }

    fn stimulus(&self) -> Stimulus {
        let raised = |round: &Vec<(usize, Lit)>| {
            round.iter().filter(|(_, copy)| self.solver.value(*copy)).map(|(at, _)| *at).collect()
        };
        self.rounds.inputs.iter().map(raised).collect()
    }
}
