//! Reachable states from random runs. No invariant excludes a cube that holds one, and looking for
//! one costs far less than the query that would say so.

use crate::sat::aig::Lit;
use crate::sat::circuit::{Circuit, Simulation, phase_of};
use crate::schedule::{Monitor, Stop, tuning};

pub struct Samples {
    /// For each round simulated, the value of each latch in 64 runs.
    rounds: Vec<Vec<u64>>,
}

impl Samples {
    pub fn new(circuit: &Circuit, monitor: &Monitor) -> Result<Self, Stop> {
        let mut simulation = Simulation::new(circuit);
        let mut random = fastrand::Rng::with_seed(1);
        let mut rounds = Vec::new();
        for round in 0..tuning::SAMPLED_ROUNDS.min(tuning::SAMPLED_GATES / circuit.aig.node_count())
        {
            circuit.inputs().for_each(|input| simulation.set(input, random.u64(..)));
            simulation.settle(monitor)?;
            simulation.latch(phase_of(round % tuning::SAMPLED_ROUNDS_PER_RUN));
            let latches = (0..=circuit.latch_count).map(|latch| simulation.value(Lit::of(latch)));
            rounds.push(latches.collect());
        }
        Ok(Self { rounds })
    }

    /// Whether some sample is in the cube.
    pub fn meet(&self, cube: &[Lit]) -> bool {
        self.rounds.iter().any(|state| {
            let narrow =
                |runs: u64, lit: &Lit| Some(runs & lit.among(state)).filter(|&runs| runs != 0);
            cube.iter().try_fold(u64::MAX, narrow).is_some()
        })
    }
}
