//! Bounded search: unroll the circuit round by round, and ask of each whether it can be bad.
//!
//! After Biere, Cimatti, Clarke and Zhu, "Symbolic model checking without BDDs" (TACAS 1999).

use std::rc::Rc;

use super::aig::{Aig, Copier, Lit};
use super::circuit::{Circuit, Stimulus, phase_of};
use super::solver::{Branching, Solver};
use crate::monitor::{Monitor, Stop};

/// A search that can be put aside and taken up again. The first run that it finds is a shortest.
pub struct Bounded {
    circuit: Rc<Circuit>,
    monitor: Monitor,
    /// Hashing across rounds folds away whatever the inputs cannot change.
    unrolled: Aig,
    solver: Solver,
    /// The latches after the last round unrolled.
    state: Vec<Lit>,
    /// For each round unrolled, the inputs that it reads and their copies.
    inputs: Vec<Vec<(usize, Lit)>>,
    /// Whether the last round unrolled is bad.
    bad: Lit,
    safe_rounds: usize,
    /// The conflicts spent on the last round unrolled.
    conflicts: u64,
}

impl Bounded {
    pub fn new(circuit: Rc<Circuit>, monitor: &Monitor) -> Self {
        Self {
            state: vec![Lit::FALSE; circuit.latch_count + 1],
            circuit,
            monitor: monitor.clone(),
            unrolled: Aig::default(),
            solver: Solver::new(Branching::Everywhere, monitor),
            inputs: Vec::new(),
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
        self.solver.work() + (self.inputs.len() * (16 + self.circuit.aig.node_count())) as u64
    }

    pub fn bytes(&self) -> u64 {
        self.unrolled.bytes() + self.solver.bytes() + 32 * self.inputs.len() as u64
    }

    /// Does a little more of the search.
    pub fn advance(&mut self) -> Result<Option<Stimulus>, Stop> {
        if self.bytes() > self.monitor.memory() {
            return Err(Stop::Memory);
        }
        if self.inputs.len() <= self.safe_rounds {
            return self.unroll().map(|()| None);
        }
        // Longer stretches on a hard round, as each restarts the solver's own schedules.
        let stretch = 100 + self.conflicts / 4;
        self.conflicts += stretch;
        match self.solver.solve_within(&self.unrolled, &[self.bad], stretch)? {
            None => {}
            Some(true) => return Ok(Some(self.stimulus())),
            Some(false) => {
                self.solver.add_clause(&self.unrolled, [!self.bad])?;
                self.note_safe_rounds(self.inputs.len());
            }
        }
        Ok(None)
    }

    fn unroll(&mut self) -> Result<(), Stop> {
        let circuit = &*self.circuit;
        let section = circuit.section(phase_of(self.inputs.len()));
        let mut copier = Copier::new(&circuit.aig, &self.monitor);
        let mut inputs = Vec::new();
        let mut copy = |root: Lit| {
            copier.copy(root, &mut self.unrolled, |unrolled, node| {
                self.state.get(node).copied().unwrap_or_else(|| {
                    let input = unrolled.leaf();
                    inputs.push((node, input));
                    input
                })
            })
        };
        let bad = copy(section.bad)?;
        let state = section.next.iter().map(|&next| copy(next)).collect::<Result<_, _>>()?;
        (self.bad, self.state, self.conflicts) = (bad, state, 0);
        self.inputs.push(inputs);
        Ok(())
    }

    fn stimulus(&self) -> Stimulus {
        let raised = |round: &Vec<(usize, Lit)>| {
            round.iter().filter(|(_, copy)| self.solver.value(*copy)).map(|(at, _)| *at).collect()
        };
        self.inputs.iter().map(raised).collect()
    }
}
