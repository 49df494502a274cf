//! The bits of each scalar in a circuit under construction.

use refine_lang::model::{Module, Phase, Time, VarId};

use super::source::Source;
use crate::sat::aig::{Aig, Lit};
use crate::schedule::Monitor;
use crate::system::step::is_barred;

/// By `VarId::index`, the bits of the scalars that have any so far.
type Table = Vec<Option<Vec<Lit>>>;

pub struct Wires<'a> {
    pub module: &'a Module,
    pub monitor: &'a Monitor,
    pub aig: Aig,
    /// The round under construction.
    pub phase: Phase,
    /// The old values.
    pub latches: Table,
    /// The new values in round 0, and in later rounds.
    new: [Table; 2],
}

impl<'a> Wires<'a> {
    pub fn new(module: &'a Module, monitor: &'a Monitor) -> Self {
        let empty = vec![None; module.vars.len()];
        let new = [empty.clone(), empty.clone()];
        Self { module, monitor, aig: Aig::default(), phase: Phase::Init, latches: empty, new }
    }

    pub fn values(&self, phase: Phase) -> &Table {
        &self.new[phase as usize]
    }

    /// The place of a scalar's new value in the round under construction.
    pub fn new_value(&mut self, var: VarId) -> &mut Option<Vec<Lit>> {
        &mut self.new[self.phase as usize][var.index()]
    }

    /// Atoms are encoded in await order, so a scalar that has no new value yet is an input.
    pub fn bits(&mut self, var: VarId, time: Time) -> &[Lit] {
        if time == Time::Old {
            let width = self.module[var].sort.bits();
            let latches = || (0..width).map(|_| self.aig.leaf()).collect();
            return self.latches[var.index()].get_or_insert_with(latches);
        }
        if self.new_value(var).is_none() {
            *self.new_value(var) = Some(self.any_value(var));
        }
        self.new_value(var).get_or_insert_default()
    }

    /// Fresh inputs, bent so that they spell exactly the values that the scalar can take.
    pub fn any_value(&mut self, var: VarId) -> Vec<Lit> {
        let sort = &self.module[var].sort;
        if is_barred(self.module, var, self.phase) {
            return vec![Lit::FALSE; sort.bits()];
        }
        let mut bits = vec![Lit::FALSE; sort.bits()];
        let mut at_max = Lit::TRUE;
        for (place, bit) in bits.iter_mut().enumerate().rev() {
            *bit = self.aig.leaf();
            if sort.max() >> place & 1 == 1 {
                at_max = self.aig.and(at_max, *bit);
            } else {
                *bit = self.aig.and(*bit, !at_max);
            }
        }
        bits
    }
}

impl<'a> Source<'a> for Wires<'a> {
    fn aig(&mut self) -> &mut Aig {
        &mut self.aig
    }

    fn bit(&mut self, var: VarId, bit: usize, time: Time) -> Lit {
        self.bits(var, time)[bit]
    }

    fn monitor(&self) -> &'a Monitor {
        self.monitor
    }
}
