//! Latches that are constant, equal or opposite in all reachable states: guessed by simulation,
//! then split until the guess is inductive.
//!
//! After van Eijk, "Sequential equivalence checking based on structural similarities" (2000).

use refine_lang::model::Phase;
use rustc_hash::FxHashMap;

use super::aig::Lit;
use super::cdcl::ConeSolver;
use super::circuit::{Circuit, Simulation};
use super::mapping::Mapped;
use super::netlist::Netlist;
use crate::schedule::{Monitor, Stop, tuning};

/// For each latch, the earliest literal that always equals it: a constant, a latch, or itself.
pub fn representatives(
    circuit: &Circuit,
    mapped: &Mapped,
    monitor: &Monitor,
) -> Result<Vec<Lit>, Stop> {
    let mut guess = Guess {
        circuit,
        mapped,
        representatives: circuit.distinct_latches(),
        simulation: Simulation::new(circuit),
        random: fastrand::Rng::with_seed(1),
    };
    guess.simulation.settle(monitor)?;
    for &latch in &circuit.live {
        let starts_true = guess.simulation.value(circuit.init.next[latch]) & 1 == 1;
        guess.representatives[latch] = Lit::FALSE ^ starts_true;
    }
    guess.explore(Phase::Init, &[], tuning::QUIET_ROUNDS, monitor)?;
    for phase in [Phase::Init, Phase::Update] {
        while !guess.survives(phase, monitor)? {}
    }
    Ok(guess.representatives)
}

struct Guess<'a> {
    circuit: &'a Circuit,
    mapped: &'a Mapped,
    representatives: Vec<Lit>,
    simulation: Simulation<'a>,
    random: fastrand::Rng,
}

impl Guess<'_> {
    /// Whether a round from any state that obeys the guess ends in one. If not, it is weakened.
    fn survives(&mut self, phase: Phase, monitor: &Monitor) -> Result<bool, Stop> {
        let circuit = self.circuit;
        let assumed = self.representatives.clone();
        let (whole, section) = (&self.mapped.netlist, self.mapped.section(phase));
        let guessed = circuit.live.iter().filter(|&&latch| assumed[latch].node() != latch);
        let compared = guessed.flat_map(|&latch| [latch, assumed[latch].node()]);
        let cone = whole.cone(compared.map(|latch| section.next[latch]));
        monitor.spend(tuning::PER_GATE_COPIED * cone.len())?;
        let mut merged = Netlist::with_leaves(circuit.latch_count + circuit.input_count);
        let merge = |node: usize| assumed.get(node).copied().unwrap_or(Lit::of(node));
        let next =
            section.through(&whole.copy_into(&cone, &mut merged, |_, node| merge(node))).next;
        let mut solver = ConeSolver::new(monitor);
        for &latch in &circuit.live {
            let representative = self.representatives[latch];
            if representative.node() == latch {
                continue;
            }
            let differ = merged.xor(next[latch], representative.through(&next));
            match solver.solve_within(&merged, None, &[differ], tuning::CONFLICTS_PER_GUESS)? {
                Some(false) => {}
                None => self.representatives[latch] = Lit::of(latch),
                Some(true) => {
                    for &latch in &circuit.live {
                        let value = u64::from(solver.value(merge(latch)));
                        self.simulation.set(latch, value.wrapping_neg());
                    }
                    let raised = circuit.inputs().filter(|&input| solver.value(Lit::of(input)));
                    self.explore(
                        phase,
                        &raised.collect::<Vec<_>>(),
                        tuning::QUIET_ROUNDS_AFTER_MODEL,
                        monitor,
                    )?;
                }
            }
        }
        Ok(self.representatives == assumed)
    }

    /// Runs on from the simulation's state under random inputs, except that one run starts with
    /// just `raised`. Any inductive part of the guess holds all along, so what differs is split.
    fn explore(
        &mut self,
        first: Phase,
        raised: &[usize],
        patience: usize,
        monitor: &Monitor,
    ) -> Result<(), Stop> {
        let (mut start, mut quiet) = (Some(first), 0);
        while quiet < patience {
            let directed = u64::from(start.is_some());
            for input in self.circuit.inputs() {
                self.simulation.set(input, self.random.u64(..) & !directed);
            }
            for &input in raised.iter().filter(|_| start.is_some()) {
                self.simulation.set(input, self.random.u64(..) | 1);
            }
            self.simulation.settle(monitor)?;
            self.simulation.latch(start.take().unwrap_or(Phase::Update));
            quiet = if self.split() { 0 } else { quiet + 1 };
        }
        Ok(())
    }

    /// Parts the latches that differ from their representatives now, and tells if there were any.
    fn split(&mut self) -> bool {
        let mut leaders: FxHashMap<(usize, u64), Lit> = FxHashMap::default();
        for &latch in &self.circuit.live {
            let old = self.representatives[latch];
            let difference = self.simulation.value(Lit::of(latch)) ^ self.simulation.value(old);
            if difference != 0 {
                let aligned = Lit::of(latch) ^ old.is_negated();
                let leader = *leaders.entry((old.node(), difference)).or_insert(aligned);
                self.representatives[latch] = leader ^ old.is_negated();
            }
        }
        !leaders.is_empty()
    }
}
