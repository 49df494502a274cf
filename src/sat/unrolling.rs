//! Rounds of a circuit laid end to end, and a solver for them.

use refine_lang::model::Phase;

use super::aig::Lit;
use super::cdcl::ConeSolver;
use super::circuit::{Circuit, Stimulus};
use super::mapping::Mapped;
use super::netlist::Netlist;
use crate::schedule::{Lease, Monitor, Stop, tuning};

pub struct Unrolling<'a> {
    mapped: &'a Mapped,
    /// What each phase needs of the mapped circuit.
    cones: [Vec<usize>; 2],
    /// Hashing across rounds folds away whatever the inputs cannot change.
    netlist: Netlist,
    solver: ConeSolver,
    /// The latches after the last round, by their nodes in the circuit.
    state: Vec<Lit>,
    /// For each round, the inputs that it reads and their copies.
    inputs: Vec<Vec<(usize, Lit)>>,
    /// Whether the last round is bad.
    bad: Lit,
    monitor: &'a Monitor,
    lease: Lease,
}

impl<'a> Unrolling<'a> {
    /// No rounds yet, from any state.
    pub fn new(circuit: &Circuit, mapped: &'a Mapped, monitor: &'a Monitor) -> Self {
        Self {
            mapped,
            cones: [&mapped.init, &mapped.update].map(|it| mapped.netlist.cone(it.roots())),
            netlist: Netlist::with_leaves(circuit.latch_count),
            solver: ConeSolver::new(monitor),
            state: circuit.distinct_latches(),
            inputs: Vec::new(),
            bad: Lit::FALSE,
            monitor,
            lease: monitor.lease(),
        }
    }

    pub fn rounds(&self) -> usize {
        self.inputs.len()
    }

    pub fn extend(&mut self, phase: Phase) -> Result<(), Stop> {
        let (cone, mut inputs) = (&self.cones[phase as usize], Vec::new());
        self.monitor.spend(tuning::PER_GATE_COPIED * cone.len() + tuning::PER_ROUND_UNROLLED)?;
        let copies = self.mapped.netlist.copy_into(cone, &mut self.netlist, |netlist, node| {
            self.state.get(node).copied().unwrap_or_else(|| {
                let input = netlist.leaf();
                inputs.push((node, input));
                input
            })
        });
        let section = self.mapped.section(phase).through(&copies);
        (self.state, self.bad) = (section.next, section.bad);
        self.inputs.push(inputs);
        self.lease.hold(self.netlist.bytes() + 32 * self.inputs.len() as u64)
    }

    /// Inputs that make the last round bad, if there are any.
    pub fn bad_run(&mut self) -> Result<Option<Stimulus>, Stop> {
        let is_bad = self.solver.solve(&self.netlist, &[self.bad])?;
        let raised = |round: &Vec<(usize, Lit)>| {
            round.iter().filter(|(_, copy)| self.solver.value(*copy)).map(|(at, _)| *at).collect()
        };
        Ok(is_bad.then(|| self.inputs.iter().map(raised).collect()))
    }

    /// From now on only the runs count in which the present last round is good.
    pub fn assume_good(&mut self) {
        self.solver.add_clause(&self.netlist, [!self.bad]);
    }
}
