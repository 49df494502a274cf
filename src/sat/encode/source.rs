//! Expressions as gates, over bits that come from a circuit or stand alone.

use refine_lang::model::{Time, VarId};
use rustc_hash::FxHashMap;

use crate::sat::aig::{Aig, Lit};
use crate::schedule::{Monitor, Stop};
use crate::system::blast::Gates;

/// Where the bits of scalars come from.
pub trait Source<'m> {
    fn aig(&mut self) -> &mut Aig;
    fn bit(&mut self, var: VarId, bit: usize, time: Time) -> Lit;
    fn monitor(&self) -> &'m Monitor;

    fn check(&mut self) -> Result<(), Stop> {
        let monitor = self.monitor();
        self.aig().check(monitor)
    }
}

/// Builds expressions in a source's graph.
pub struct Builder<'a, S>(pub &'a mut S);

impl<'m, S: Source<'m>> Builder<'_, S> {
    fn build(&mut self, gate: impl FnOnce(&mut Aig) -> Lit) -> Result<Lit, Stop> {
        self.0.check().map(|()| gate(self.0.aig()))
    }
}

impl<'m, S: Source<'m>> Gates for Builder<'_, S> {
    type Bit = Lit;
    type Error = Stop;

    fn constant(&mut self, value: bool) -> Lit {
        Lit::FALSE ^ value
    }

    fn input(&mut self, var: VarId, bit: usize, time: Time) -> Result<Lit, Stop> {
        Ok(self.0.bit(var, bit, time))
    }

    fn not(&mut self, a: &Lit) -> Result<Lit, Stop> {
        Ok(!*a)
    }

    fn xor(&mut self, a: &Lit, b: &Lit) -> Result<Lit, Stop> {
        self.build(|aig| aig.xor(*a, *b))
    }

    fn all(&mut self, bits: Vec<Lit>) -> Result<Lit, Stop> {
        self.build(|aig| aig.all(bits))
    }

    fn any(&mut self, bits: Vec<Lit>) -> Result<Lit, Stop> {
        self.build(|aig| aig.any(bits))
    }

    fn choose(&mut self, condition: &Lit, then: &Lit, otherwise: &Lit) -> Result<Lit, Stop> {
        self.build(|aig| aig.choose(*condition, *then, *otherwise))
    }
}

/// A graph with a leaf for each bit of a scalar that has been asked for.
pub struct FreeValues<'m> {
    monitor: &'m Monitor,
    pub aig: Aig,
    pub leaves: FxHashMap<(VarId, usize, Time), Lit>,
}

impl<'m> FreeValues<'m> {
    pub fn new(monitor: &'m Monitor) -> Self {
        Self { monitor, aig: Aig::default(), leaves: FxHashMap::default() }
    }
}

impl<'m> Source<'m> for FreeValues<'m> {
    fn aig(&mut self) -> &mut Aig {
        &mut self.aig
    }

    fn bit(&mut self, var: VarId, bit: usize, time: Time) -> Lit {
        *self.leaves.entry((var, bit, time)).or_insert_with(|| self.aig.leaf())
    }

    fn monitor(&self) -> &'m Monitor {
        self.monitor
    }
}
