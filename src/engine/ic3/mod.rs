//! IC3: strengthen a sequence of frames, lemma by lemma, until one is inductive.
//!
//! After Bradley, "SAT-based model checking without unrolling" (VMCAI 2011), and Eén, Mishchenko
//! and Brayton, "Efficient implementation of property directed reachability" (FMCAD 2011).

mod frames;
mod generalise;
mod heuristics;
mod lift;
mod samples;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use self::frames::{Frames, Lemma};
use self::heuristics::{Activity, Ctgs};
use self::lift::{Lifted, Lifter};
use self::samples::Samples;
use super::{Answer, Problem, Variant};
use crate::error::Abort;
use crate::sat::aig::Lit;
use crate::sat::certify::Induction;
use crate::sat::circuit::{Circuit, Cube, Stimulus};
use crate::schedule::{Lease, Monitor, Stop};

/// Odd variants do not block counterexamples to generalisation, and each has its own order of
/// literals.
pub fn search(problem: &Problem, variant: Variant, monitor: &Monitor) -> Result<Answer, Abort> {
    let Some(merged) = problem.merged_circuit(monitor)? else { return Ok(Answer::GaveUp) };
    let circuit = &merged.circuit;
    let mut ic3 = Ic3 {
        circuit,
        samples: Samples::new(circuit, monitor)?,
        frames: Frames::new(circuit, monitor),
        lifter: Lifter::new(circuit),
        activity: Activity::new(circuit.latch_count, variant.0),
        ctgs: if variant.0.is_multiple_of(2) { Ctgs::Block } else { Ctgs::Accept },
        obligations: Vec::new(),
        obligation_bytes: 0,
        lease: monitor.lease(),
    };
    let ending = ic3.prove(|rounds| problem.note_safe_rounds(rounds, monitor));
    drop(ic3);
    match ending {
        Ok(excluded) => problem.proved(Induction { excluded, depth: 0 }, monitor),
        Err(Halt::Found(run)) => problem.refuted(run, monitor),
        Err(Halt::Stopped(stop)) => Err(stop.into()),
    }
}

/// What ends the search for a proof early.
enum Halt {
    Stopped(Stop),
    /// A run whose last round is bad.
    Found(Stimulus),
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

/// States from which the inputs lead to a bad round, and which must therefore be excluded.
struct Obligation {
    states: Lemma,
    raised: Vec<usize>,
    /// The obligation that the round ends in; none if it is the bad round.
    successor: Option<usize>,
}

struct Ic3<'a> {
    circuit: &'a Circuit,
    frames: Frames<'a>,
    lifter: Lifter<'a>,
    samples: Samples,
    activity: Activity,
    ctgs: Ctgs,
    obligations: Vec<Obligation>,
    obligation_bytes: usize,
    lease: Lease,
}

impl Ic3<'_> {
    /// Cubes that no reachable state is in, and without which no round is bad or enters one of them.
    fn prove(&mut self, note_safe_rounds: impl Fn(usize)) -> Result<Vec<Cube>, Halt> {
        if let Some(raised) = self.frames.start_with(&[self.circuit.init.bad])? {
            return Err(Halt::Found(vec![raised]));
        }
        loop {
            let (top, bad) = (self.frames.top(), [self.circuit.update.bad]);
            note_safe_rounds(top + 1);
            while self.frames.reaches(top, None, &bad)? {
                let doomed = self.lifter.lift(self.frames.solver(top), &bad);
                self.block(doomed)?;
            }
            self.frames.extend();
            if let Some(level) = self.propagate()? {
                let lemmas =
                    (level..=self.frames.top()).flat_map(|level| self.frames.lemmas(level));
                return Ok(lemmas.map(|lemma| lemma.cube.clone()).collect());
            }
        }
    }

    /// Excludes states from the last frame, or finds a run through them.
    fn block(&mut self, doomed: Lifted) -> Result<(), Halt> {
        self.obligations.clear();
        self.obligation_bytes = 0;
        let top = self.frames.top();
        // The earliest frame first, and there the newest obligation.
        let mut queue = BinaryHeap::from([(Reverse(top), self.oblige(doomed, None)?)]);
        while let Some((Reverse(level), at)) = queue.pop() {
            let states = &self.obligations[at].states;
            let blocked_until = if let Some(last) = self.frames.last_excluding(level, states) {
                last
            } else {
                let cube = self.activity.busiest_first(states.cube.clone());
                let Some(core) = self.inductive_part(level, &cube)? else {
                    let earlier = self.predecessor(level, &cube);
                    let earlier = self.oblige(earlier, Some(at))?;
                    queue.extend([(Reverse(level), at), (Reverse(level - 1), earlier)]);
                    continue;
                };
                self.learn(level, core)?
            };
            // Looking further ahead finds runs that are longer than the frames.
            if blocked_until < top {
                queue.push((Reverse(blocked_until + 1), at));
            }
        }
        Ok(())
    }

    /// Files an obligation, unless round 0 can end in it, which completes a bad run.
    fn oblige(&mut self, lifted: Lifted, successor: Option<usize>) -> Result<usize, Halt> {
        let Lifted { cube, raised } = lifted;
        if let Some(first) = self.frames.start_in(&cube)? {
            let later = std::iter::successors(successor, |&at| self.obligations[at].successor);
            let later = later.map(|at| self.obligations[at].raised.clone());
            return Err(Halt::Found([first, raised].into_iter().chain(later).collect()));
        }
        self.obligation_bytes += 128 + 8 * (cube.len() + raised.len());
        self.lease.hold(self.obligation_bytes as u64)?;
        self.obligations.push(Obligation { states: Lemma::new(cube), raised, successor });
        Ok(self.obligations.len() - 1)
    }

    fn after_a_round(&self, cube: &[Lit]) -> Vec<Lit> {
        cube.iter().map(|lit| lit.through(&self.circuit.update.next)).collect()
    }

    /// If no round enters `cube` from the frame before `level`: a part of it, in the same order,
    /// of which that is as true. Neither holds a state after round 0.
    fn inductive_part(&mut self, level: usize, cube: &[Lit]) -> Result<Option<Cube>, Stop> {
        let targets = self.after_a_round(cube);
        if self.frames.reaches(level - 1, Some(cube), &targets)? {
            return Ok(None);
        }
        let solver = self.frames.solver(level - 1);
        let used = cube.iter().zip(targets).filter(|(_, target)| solver.used(*target));
        let core: Cube = used.map(|(&lit, _)| lit).collect();
        if self.frames.apart_from_start(&core)?.is_some() {
            return Ok(Some(core));
        }
        let apart = self.frames.apart_from_start(cube)?.unwrap_or_else(|| cube.to_vec());
        let is_needed = |lit: &Lit| core.contains(lit) || apart.contains(lit);
        Ok(Some(cube.iter().copied().filter(is_needed).collect()))
    }

    /// After [`Ic3::inductive_part`] has found none: states from which a round enters the cube.
    fn predecessor(&mut self, level: usize, cube: &[Lit]) -> Lifted {
        let targets = self.after_a_round(cube);
        self.lifter.lift(self.frames.solver(level - 1), &targets)
    }

    /// Moves each lemma to the next frame if it holds there. A frame that keeps none is inductive.
    fn propagate(&mut self) -> Result<Option<usize>, Stop> {
        for level in 1..self.frames.top() {
            let mut lemmas = self.frames.lemmas(level).to_vec();
            lemmas.sort_by_key(|lemma| lemma.cube.len());
            for lemma in lemmas {
                if !self.frames.lemmas(level).contains(&lemma) {
                    continue;
                }
                if let Some(core) = self.inductive_part(level + 1, &lemma.cube)? {
                    let first = if core.len() < lemma.cube.len() { 1 } else { level + 1 };
                    self.frames.add(first..=level + 1, Lemma::new(core))?;
                }
            }
            if self.frames.lemmas(level).is_empty() {
                return Ok(Some(level));
            }
        }
        Ok(None)
    }
}
