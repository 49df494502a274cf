//! Streett pairs. A run is fair if each pair that it demands again and again is supplied again and again.

use fixedbitset::FixedBitSet;

use super::rounds::truths;

/// What some rounds demand and supply. All that meet have room for the same pairs.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Colours {
    pub demands: FixedBitSet,
    pub supplies: FixedBitSet,
}

impl Colours {
    pub fn none(pairs: usize) -> Self {
        Self {
            demands: FixedBitSet::with_capacity(pairs),
            supplies: FixedBitSet::with_capacity(pairs),
        }
    }

    /// From a demand and a supply for each of the pairs from `first` on.
    pub fn of_truths(pairs: usize, first: usize, probes: &[u64]) -> Self {
        let mut colours = Self::none(pairs);
        for at in truths(probes) {
            if at % 2 == 0 { &mut colours.demands } else { &mut colours.supplies }
                .insert(first + at / 2);
        }
        colours
    }

    pub fn add(&mut self, other: &Self) {
        self.demands.union_with(&other.demands);
        self.supplies.union_with(&other.supplies);
    }

    pub fn with(&self, other: &Self) -> Self {
        let mut both = self.clone();
        both.add(other);
        both
    }

    /// The pairs that are demanded and not supplied.
    pub fn unmet(&self) -> FixedBitSet {
        let mut unmet = self.demands.clone();
        unmet.difference_with(&self.supplies);
        unmet
    }

    pub fn meets(&self, other: &Self) -> bool {
        !self.demands.is_disjoint(&other.demands) || !self.supplies.is_disjoint(&other.supplies)
    }

    /// Whether a fair run stays fair with these colours in the place of the others.
    pub fn is_as_good_as(&self, other: &Self) -> bool {
        other.supplies.is_subset(&self.supplies) && self.unmet().is_subset(&other.demands)
    }
}
