//! The pairs that an antichain search has seen, with an index to the smaller sets of a new one.
//!
//! Each set of Spec's states is filed under one of its members. Only the sets that are filed under
//! a member of the new one can lie within it.

use refine_lang::model::{Time, VarId};
use rustc_hash::FxHashMap;

use crate::mdd::{Mdd, Space};
use crate::schedule::{Stop, tuning};

pub struct Subsumption<'a> {
    spec_state: &'a [VarId],
    /// For each set of Spec's, the states of Impl that were seen with it.
    states: FxHashMap<Mdd, Mdd>,
    /// Sets of Spec's by the member that they are filed under, as a singleton.
    filed: FxHashMap<Mdd, Vec<Mdd>>,
    /// All those members.
    keys: Mdd,
    /// Sets that overlap should not all pick the same member.
    random: fastrand::Rng,
}

impl<'a> Subsumption<'a> {
    pub fn new(space: &Space, spec_state: &'a [VarId]) -> Self {
        let (states, filed) = Default::default();
        let (keys, random) = (space.constant(false), fastrand::Rng::with_seed(0));
        Self { spec_state, states, filed, keys, random }
    }

    /// Each set of Spec's with its states of Impl.
    pub fn pairs(&self) -> impl Iterator<Item = (&Mdd, &Mdd)> {
        self.states.iter()
    }

    /// Pairs `spec`, which is not empty, with those states of `imp` that have not been seen with a
    /// subset of it, and returns them.
    pub fn insert(&mut self, spec: &Mdd, imp: Mdd) -> Result<Mdd, Stop> {
        let known = self.states.get(spec).cloned();
        let mut fresh = known.as_ref().map_or(Ok(imp.clone()), |known| imp.minus(known))?;
        let mut keys = if fresh.is_empty() { fresh.clone() } else { self.keys.and(spec)? };
        while !keys.is_empty() && !fresh.is_empty() {
            let key = self.member(&keys)?;
            for smaller in &self.filed[&key] {
                let states = &self.states[smaller];
                if states.meets(&fresh)? && smaller.is_within(spec)? {
                    fresh = fresh.minus(states)?;
                }
            }
            keys = keys.minus(&key)?;
        }
        if fresh.is_empty() {
            return Ok(fresh);
        }
        if known.is_none() {
            let key = self.member(spec)?;
            self.keys = self.keys.or(&key)?;
            self.filed.entry(key).or_default().push(spec.clone());
        }
        self.states.insert(spec.clone(), known.map_or(Ok(fresh.clone()), |it| it.or(&fresh))?);
        Ok(fresh)
    }

    fn member(&mut self, set: &Mdd) -> Result<Mdd, Stop> {
        set.space().monitor().spend(tuning::PICKING_PER_VARIABLE * self.spec_state.len())?;
        let salt = self.random.u64(..);
        let point = set.pick(|var, _| salt.rotate_right(7 * var.index() as u32));
        let values = self.spec_state.iter().map(|&var| (var, point.value(var, Time::Old)));
        set.space().having(Time::Old, values)
    }
}
