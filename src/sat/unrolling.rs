//! Rounds of a circuit laid end to end.

use refine_lang::model::Phase;

use super::aig::{Aig, Copier, Lit};
use super::circuit::Circuit;
use crate::schedule::{Monitor, Stop, tuning};

pub struct Unrolling {
    /// Hashing across rounds folds away whatever the inputs cannot change.
    pub aig: Aig,
    /// The latches after the last round, by their nodes in the circuit.
    pub state: Vec<Lit>,
    /// For each round, the inputs that it reads and their copies.
    pub inputs: Vec<Vec<(usize, Lit)>>,
}

impl Unrolling {
    /// No rounds yet, from any state. Its latches have the nodes that they have in the circuit.
    pub fn new(circuit: &Circuit) -> Self {
        let (aig, state) = (Aig::with_leaves(circuit.latch_count), circuit.distinct_latches());
        Self { aig, state, inputs: Vec::new() }
    }

    pub fn bytes(&self) -> u64 {
        self.aig.bytes() + 32 * self.inputs.len() as u64
    }

    /// Adds a round, and returns whether it is bad.
    pub fn extend(
        &mut self,
        circuit: &Circuit,
        phase: Phase,
        monitor: &Monitor,
    ) -> Result<Lit, Stop> {
        let section = circuit.section(phase);
        let mut copier = Copier::new(&circuit.aig, monitor);
        let mut inputs = Vec::new();
        let mut copy = |root: Lit| {
            copier.copy(root, &mut self.aig, |aig, node| {
                self.state.get(node).copied().unwrap_or_else(|| {
                    let input = aig.leaf();
                    inputs.push((node, input));
                    input
                })
            })
        };
        monitor.spend(
            tuning::PER_GATE_SIMULATED * circuit.aig.node_count() + tuning::PER_ROUND_UNROLLED,
        )?;
        let bad = copy(section.bad)?;
        self.state = section.next.iter().map(|&next| copy(next)).collect::<Result<_, _>>()?;
        self.inputs.push(inputs);
        Ok(bad)
    }
}
