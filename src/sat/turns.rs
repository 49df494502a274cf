//! Sharing one thread: a proof attempt asks its queries here, and bounded search runs in between.

use std::rc::Rc;

use super::aig::{Aig, Lit};
use super::bounded::Bounded;
use super::circuit::{Circuit, Stimulus};
use super::solver::Solver;
use crate::monitor::{Monitor, Stop};

/// The proof attempt does this much work for each unit that bounded search does.
const PROOF_SHARE: u64 = 3;
/// Bounded search may first do this much work for each node, which finds the shallowest faults.
const HEAD_START: u64 = 16;
/// The work that shortening a run may always take.
const SHORTENING_WORK: u64 = 1 << 22;

/// What ends a proof attempt early.
pub enum Halt {
    Stopped(Stop),
    /// A run whose last round is bad.
    Found(Stimulus),
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

/// When bounded search runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schedule {
    InTurns,
    OnlyToShorten,
}

pub struct Turns {
    schedule: Schedule,
    /// Bounded search and the proof attempt each have the memory that this allows.
    monitor: Monitor,
    /// Dropped when it outgrows its memory, since a proof may need far less.
    bounded: Option<Bounded>,
    safe_rounds: usize,
    /// The work that bounded search may do in all, times [`PROOF_SHARE`].
    credit: u64,
    proof_work: u64,
}

impl Turns {
    pub fn new(circuit: Rc<Circuit>, schedule: Schedule, monitor: &Monitor) -> Self {
        let credit = PROOF_SHARE * HEAD_START * circuit.aig.node_count() as u64;
        let bounded = Some(Bounded::new(circuit, monitor));
        Self { schedule, monitor: monitor.clone(), bounded, safe_rounds: 0, credit, proof_work: 0 }
    }

    pub fn monitor(&self) -> &Monitor {
        &self.monitor
    }

    /// Goes on with a smaller circuit that has the same runs.
    pub fn switch_to(&mut self, circuit: Rc<Circuit>) {
        self.bounded = Some(Bounded::new(circuit, &self.monitor));
        self.credit = 0;
        self.note_safe_rounds(self.safe_rounds);
    }

    /// Accepts that no run of this many rounds or fewer is bad.
    pub fn note_safe_rounds(&mut self, rounds: usize) {
        self.safe_rounds = self.safe_rounds.max(rounds);
        self.monitor.note_safe_rounds(rounds);
        if let Some(bounded) = &mut self.bounded {
            bounded.note_safe_rounds(rounds);
        }
    }

    /// Records work of the proof attempt, and lets bounded search catch up.
    pub fn spend(&mut self, work: u64) -> Result<(), Halt> {
        self.proof_work += work;
        self.credit += work;
        while self.schedule == Schedule::InTurns
            && self.bounded.as_ref().is_some_and(|b| b.work() * PROOF_SHARE < self.credit)
        {
            if let Some(run) = self.advance()? {
                return Err(Halt::Found(run));
            }
        }
        Ok(())
    }

    /// Searches all runs of up to so many rounds, and tells whether there was room for that.
    pub fn search_to(&mut self, rounds: usize) -> Result<bool, Halt> {
        while self.safe_rounds < rounds && self.bounded.is_some() {
            if let Some(run) = self.advance()? {
                return Err(Halt::Found(run));
            }
        }
        Ok(self.safe_rounds >= rounds)
    }

    /// [`Solver::solve_within`], as work of the proof attempt.
    pub fn solve_within(
        &mut self,
        solver: &mut Solver,
        aig: &Aig,
        assumptions: &[Lit],
        conflicts: u64,
    ) -> Result<Option<bool>, Halt> {
        let before = solver.work();
        let answer = solver.solve_within(aig, assumptions, conflicts)?;
        self.spend(1 + solver.work() - before)?;
        Ok(answer)
    }

    /// [`Solver::solve`], as work of the proof attempt.
    pub fn solve(
        &mut self,
        solver: &mut Solver,
        aig: &Aig,
        assumptions: &[Lit],
    ) -> Result<bool, Halt> {
        let mut conflicts = 500;
        loop {
            if let Some(answer) = self.solve_within(solver, aig, assumptions, conflicts)? {
                return Ok(answer);
            }
            conflicts += conflicts / 2;
        }
    }

    /// A shortest bad run if one turns up for about twice the work done so far, or else `run`; and
    /// whether it is known to be a shortest.
    pub fn shorten(mut self, run: Stimulus) -> Result<(Stimulus, bool), Stop> {
        let done = self.bounded.as_ref().map_or(0, Bounded::work);
        let limit = done + SHORTENING_WORK.max(2 * (done + self.proof_work));
        while self.safe_rounds + 1 < run.len() {
            if self.bounded.as_ref().is_none_or(|bounded| bounded.work() > limit) {
                return Ok((run, false));
            }
            if let Some(shorter) = self.advance()? {
                return Ok((shorter, true));
            }
        }
        Ok((run, true))
    }

    fn advance(&mut self) -> Result<Option<Stimulus>, Stop> {
        let Some(bounded) = &mut self.bounded else { return Ok(None) };
        let found = bounded.advance();
        self.safe_rounds = bounded.safe_rounds();
        if found == Err(Stop::Memory) {
            self.bounded = None;
            return self.monitor.check().map(|()| None);
        }
        found
    }
}
