//! What formulas need of sets of states, be they diagrams or lists.

use std::hash::Hash;

use fixedbitset::FixedBitSet;

use crate::mdd::Mdd;
use crate::schedule::Stop;

pub trait StateSet: Clone + Eq + Hash {
    fn and(&self, other: &Self) -> Result<Self, Stop>;
    fn or(&self, other: &Self) -> Result<Self, Stop>;
    fn minus(&self, other: &Self) -> Result<Self, Stop>;
    fn is_empty(&self) -> bool;
    /// The empty set of its kind.
    fn nothing(&self) -> Self;

    /// The part of this one that is in all of the others.
    fn in_all(&self, sets: Vec<Self>) -> Result<Self, Stop> {
        sets.iter().try_fold(self.clone(), |all, set| all.and(set))
    }

    /// The union of some subsets of this one.
    fn in_any(&self, sets: Vec<Self>) -> Result<Self, Stop> {
        sets.iter().try_fold(self.nothing(), |any, set| any.or(set))
    }
}

impl StateSet for Mdd {
    fn and(&self, other: &Self) -> Result<Self, Stop> {
        Mdd::and(self, other)
    }

    fn or(&self, other: &Self) -> Result<Self, Stop> {
        Mdd::or(self, other)
    }

    fn minus(&self, other: &Self) -> Result<Self, Stop> {
        Mdd::minus(self, other)
    }

    fn is_empty(&self) -> bool {
        Mdd::is_empty(self)
    }

    fn nothing(&self) -> Self {
        self.space().constant(false)
    }

    fn in_all(&self, sets: Vec<Self>) -> Result<Self, Stop> {
        self.space().all(sets)?.and(self)
    }

    fn in_any(&self, sets: Vec<Self>) -> Result<Self, Stop> {
        self.space().any(sets)
    }
}

impl StateSet for FixedBitSet {
    fn and(&self, other: &Self) -> Result<Self, Stop> {
        Ok(self & other)
    }

    fn or(&self, other: &Self) -> Result<Self, Stop> {
        Ok(self | other)
    }

    fn minus(&self, other: &Self) -> Result<Self, Stop> {
        Ok(self ^ &(self & other))
    }

    fn is_empty(&self) -> bool {
        self.is_clear()
    }

    fn nothing(&self) -> Self {
        Self::with_capacity(self.len())
    }
}
