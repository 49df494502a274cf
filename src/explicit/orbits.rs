//! The permutations of `symmetric` values, and what they do to packed states.

use refine_lang::limits::LARGEST_SYMMETRY;
use refine_lang::model::{Scalars, Symmetry, Value, VarId};

use super::machine::Machine;
use super::packing::{Field, Packing};
use crate::schedule::Monitor;

/// The values of all types stand in one row. For each position, four bits say which has come there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Permutation(pub u64);

impl Permutation {
    pub const IDENTITY: Self = Self(0xfedc_ba98_7654_3210);

    pub(super) fn at(self, position: usize) -> usize {
        (self.0 >> (4 * position) & 15) as usize
    }

    /// With the positions `low` and the next exchanged.
    pub(super) fn exchanged(self, low: usize) -> Self {
        Self(self.0 ^ ((self.at(low) ^ self.at(low + 1)) as u64 * 0x11) << (4 * low))
    }

    /// First this one, and then the other.
    pub fn then(self, other: Self) -> Self {
        Self((0..LARGEST_SYMMETRY).map(|it| (self.at(other.at(it)) as u64) << (4 * it)).sum())
    }

    pub fn inverse(self) -> Self {
        Self((0..LARGEST_SYMMETRY).map(|it| (it as u64) << (4 * self.at(it))).sum())
    }
}

/// Some symmetries, on the fields of a layout.
pub struct PermutationGroup<'a> {
    pub(super) layout: &'a Packing,
    pub(super) symmetries: &'a [Symmetry],
    /// Over the positions of the fields, each with the position of its first value in the row.
    pub(super) types: Vec<(usize, Symmetry)>,
    /// For each position in the row, which of the types it belongs to.
    pub(super) owners: Vec<usize>,
    /// For each position, the fields that trade places when its value does with the next.
    swaps: Vec<Vec<Swap>>,
}

impl Machine {
    pub fn state_group<'a>(&'a self, symmetries: &'a [Symmetry]) -> Option<PermutationGroup<'a>> {
        PermutationGroup::new(&self.state, symmetries)
    }

    pub fn label_group<'a>(&'a self, symmetries: &'a [Symmetry]) -> Option<PermutationGroup<'a>> {
        PermutationGroup::new(&self.label, symmetries)
    }
}

impl<'a> PermutationGroup<'a> {
    /// The positions of as many symmetries as fit together, the largest first. None if they would
    /// save less than they cost.
    pub fn most_of(
        all: &[Symmetry],
        monitor: &Monitor,
        fit: impl Fn(&[Symmetry]) -> bool,
    ) -> Vec<usize> {
        let (mut positions, mut chosen) = (Vec::new(), Vec::new());
        for (at, symmetry) in all.iter().enumerate().rev() {
            chosen.push(symmetry.clone());
            if fit(&chosen) { positions.push(at) } else { drop(chosen.pop()) }
        }
        let order: u64 = chosen.iter().map(|it| factorial(it.size())).product();
        if order >= monitor.tuning().least_group_order { positions } else { Vec::new() }
    }

    /// None if the layout has only part of something that is permuted, or the values are too many.
    fn new(layout: &'a Packing, symmetries: &'a [Symmetry]) -> Option<Self> {
        let position = |var: VarId| layout.fields.binary_search_by_key(&var, |it| it.var).ok();
        let (mut types, mut owners) = (Vec::new(), Vec::new());
        for (at, symmetry) in symmetries.iter().enumerate() {
            types.push((owners.len(), symmetry.renumbered(|var| position(var).map(VarId::new))?));
            owners.resize(owners.len() + symmetry.size(), at);
        }
        let pairs =
            types.iter().flat_map(|(_, it)| it.swaps.iter().map(Vec::as_slice).chain([&[][..]]));
        let swaps = pairs.map(|pairs| Swap::all_of(pairs, &layout.fields)).collect();
        (owners.len() <= LARGEST_SYMMETRY).then_some(Self {
            layout,
            symmetries,
            types,
            owners,
            swaps,
        })
    }

    pub fn is_trivial(&self) -> bool {
        self.types.iter().all(|(_, it)| *it == Symmetry::trivial(it.size()))
    }

    pub(super) fn order(&self) -> u64 {
        self.types.iter().map(|(_, it)| factorial(it.size())).product()
    }

    /// Exchanges the value at position `low` of the row with the next.
    #[inline]
    pub(super) fn exchange(&self, low: usize, packed: &mut [u64]) {
        self.swaps[low].iter().for_each(|swap| swap.apply(packed));
        let (first, symmetry) = &self.types[self.owners[low]];
        symmetry.redirect(low - first, &mut Packed { fields: &self.layout.fields, words: packed });
    }

    /// About how many fields one of those looks at.
    pub(super) fn cost_of_exchange(&self) -> usize {
        let references = self.types.iter().map(|(_, it)| it.references.len());
        1 + self.swaps.iter().map(Vec::len).chain(references).max().unwrap_or(0)
    }

    pub fn permuted(&self, packed: &[u64], permutation: Permutation) -> Vec<u64> {
        let (mut packed, mut so_far) = (packed.to_vec(), Permutation::IDENTITY);
        for position in 0..self.owners.len() {
            let from = (position..).find(|&it| so_far.at(it) == permutation.at(position));
            for low in (position..from.unwrap_or(position)).rev() {
                self.exchange(low, &mut packed);
                so_far = so_far.exchanged(low);
            }
        }
        packed
    }
}

pub(super) fn factorial(count: usize) -> u64 {
    (1..=count as u64).product()
}

/// Bits that trade places with those a fixed distance away, however many fields they are.
struct Swap {
    words: [usize; 2],
    /// In the first word.
    mask: u64,
    /// By which the second is rotated to the right.
    distance: u32,
}

impl Swap {
    fn all_of(pairs: &[(VarId, VarId)], fields: &[Field]) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for [a, b] in pairs.iter().map(|&(a, b)| [a, b].map(|it| fields[it.index()])) {
            let (words, mask) = ([a.word as usize, b.word as usize], a.mask << a.shift);
            let distance = b.shift.wrapping_sub(a.shift) % u64::BITS;
            match all.iter_mut().find(|it| (it.words, it.distance) == (words, distance)) {
                Some(alike) => alike.mask |= mask,
                None => all.push(Self { words, mask, distance }),
            }
        }
        all
    }

    #[inline]
    fn apply(&self, packed: &mut [u64]) {
        let [first, second] = self.words;
        let differing = (packed[first] ^ packed[second].rotate_right(self.distance)) & self.mask;
        packed[first] ^= differing;
        packed[second] ^= differing.rotate_left(self.distance);
    }
}

struct Packed<'a> {
    fields: &'a [Field],
    words: &'a mut [u64],
}

impl Scalars for Packed<'_> {
    #[inline]
    fn get(&self, var: VarId) -> Value {
        self.fields[var.index()].get(self.words)
    }

    #[inline]
    fn set(&mut self, var: VarId, value: Value) {
        self.fields[var.index()].patch(value).apply(self.words);
    }
}
