//! One state for all that differ only by a permutation of `symmetric` values.
//!
//! The values are sorted by a signature that no permutation changes, and ties are broken by trying
//! every order: Ip and Dill, "Better verification through symmetry" (1996).

use std::hash::BuildHasher;
use std::ops::Range;

use petgraph::unionfind::UnionFind;
use refine_lang::limits::LARGEST_SYMMETRY;
use refine_lang::model::{Symmetry, Value, VarId};
use rustc_hash::FxBuildHasher;

use super::machine::Machine;
use super::packing::Packing;
use super::unlisted::Unlisted;
use crate::schedule::{Monitor, tuning};

/// The values of all types stand in one row. For each position, four bits say which has come there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Permutation(pub u64);

impl Permutation {
    pub const IDENTITY: Self = Self(0xfedc_ba98_7654_3210);

    fn at(self, position: usize) -> usize {
        (self.0 >> (4 * position) & 15) as usize
    }

    /// With the positions `low` and the next exchanged.
    fn exchanged(self, low: usize) -> Self {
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
    layout: &'a Packing,
    pub(super) symmetries: &'a [Symmetry],
    /// Over the positions of the fields, each with the position of its first value in the row.
    types: Vec<(usize, Symmetry)>,
    /// For each position in the row, which of the types it belongs to.
    owners: Vec<usize>,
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
        (owners.len() <= LARGEST_SYMMETRY).then_some(Self { layout, symmetries, types, owners })
    }

    pub fn is_trivial(&self) -> bool {
        self.types.iter().all(|(_, it)| *it == Symmetry::trivial(it.size()))
    }

    fn order(&self) -> u64 {
        self.types.iter().map(|(_, it)| factorial(it.size())).product()
    }

    fn exchange(&self, low: usize, values: &mut [Value]) {
        let (first, symmetry) = &self.types[self.owners[low]];
        symmetry.exchange(low - first, values);
    }

    fn unpack(&self, packed: &[u64], values: &mut Vec<Value>) {
        values.clear();
        values.extend(self.layout.fields.iter().map(|field| field.get(packed)));
    }

    fn pack(&self, values: &[Value], packed: &mut [u64]) {
        packed.fill(0);
        for (field, value) in self.layout.fields.iter().zip(values) {
            packed[field.word as usize] |= value << field.shift;
        }
    }

    pub fn permuted(&self, packed: &[u64], permutation: Permutation) -> Vec<u64> {
        let (mut values, mut packed, mut so_far) =
            (Vec::new(), packed.to_vec(), Permutation::IDENTITY);
        self.unpack(&packed, &mut values);
        for position in 0..self.owners.len() {
            let from = (position..).find(|&it| so_far.at(it) == permutation.at(position));
            for low in (position..from.unwrap_or(position)).rev() {
                self.exchange(low, &mut values);
                so_far = so_far.exchanged(low);
            }
        }
        self.pack(&values, &mut packed);
        packed
    }
}

fn factorial(count: usize) -> u64 {
    (1..=count as u64).product()
}

/// Finds the representative of a state's orbit.
pub struct Representer<'a> {
    group: &'a PermutationGroup<'a>,
    order: u64,
    /// A position in the row, a field that belongs to the value there, and what that field weighs.
    owned: Vec<(usize, usize, u64)>,
    /// For each reference of each type, what it weighs for each value.
    pointing: Vec<Vec<Vec<u64>>>,
    values: Vec<Value>,
    least: Vec<Value>,
    /// How many fields have been looked at since this was last reset.
    pub work: usize,
}

/// What it takes to come to the representative.
pub struct Represented {
    pub permutation: Permutation,
    /// How many states it stands for.
    pub orbit: u64,
}

impl<'a> Representer<'a> {
    pub fn new(group: &'a PermutationGroup<'a>) -> Self {
        let (fields, row) = (group.layout.fields.len(), group.owners.len());
        // A value and a field weigh the same as all their images do. The places of a bag count as one.
        let (pair, mut alike) =
            (|at: usize, var: VarId| at * fields + var.index(), UnionFind::new(row * fields));
        let mut is_reference = vec![false; fields];
        for (first, symmetry) in &group.types {
            for (low, swaps) in (*first..).zip(&symmetry.swaps) {
                let mut images: Vec<VarId> = (0..fields).map(VarId::new).collect();
                swaps.iter().for_each(|(a, b)| images.swap(a.index(), b.index()));
                for (at, (var, image)) in
                    (0..row).flat_map(|at| images.iter().enumerate().map(move |it| (at, it)))
                {
                    alike.union(
                        pair(at, VarId::new(var)),
                        pair(Permutation::IDENTITY.exchanged(low).at(at), *image),
                    );
                }
            }
            for (at, bag) in (0..row).flat_map(|at| symmetry.bags.iter().map(move |bag| (at, bag)))
            {
                for (a, b) in bag.places.iter().flat_map(|place| place.iter().zip(&bag.places[0])) {
                    alike.union(pair(at, *a), pair(at, *b));
                }
            }
            symmetry.references.iter().for_each(|it| is_reference[it.var.index()] = true);
        }
        let class = |at: usize, var: usize| alike.find(pair(at, VarId::new(var)));
        // A field that weighs the same for many values tells little about them.
        let mut owned = Vec::new();
        for (var, (first, symmetry)) in
            (0..fields).flat_map(|var| group.types.iter().map(move |it| (var, it)))
        {
            let values = *first..first + symmetry.size();
            let peers =
                |at: usize| values.clone().filter(|&it| class(it, var) == class(at, var)).count();
            let own = values
                .clone()
                .filter(|&at| !is_reference[var] && peers(at) <= 2.min(values.len() - 1));
            owned.extend(own.map(|at| (at, var, weight(class(at, var)))));
        }
        let pointing = |(first, symmetry): &(usize, Symmetry)| {
            let weights = |var: VarId| {
                (0..symmetry.size()).map(|it| weight(class(first + it, var.index()))).collect()
            };
            symmetry.references.iter().map(|it| weights(it.var)).collect()
        };
        let pointing = group.types.iter().map(pointing).collect();
        Self {
            group,
            order: group.order(),
            owned,
            pointing,
            values: Vec::new(),
            least: Vec::new(),
            work: 0,
        }
    }

    fn signatures(&self) -> [u64; LARGEST_SYMMETRY] {
        let mut signatures = [0_u64; LARGEST_SYMMETRY];
        for &(at, field, weight) in &self.owned {
            let mixed = (self.values[field] + 1).wrapping_mul(weight);
            signatures[at] =
                signatures[at].wrapping_add((mixed ^ mixed >> 29).wrapping_mul(weight));
        }
        for ((first, symmetry), weights) in self.group.types.iter().zip(&self.pointing) {
            for (reference, weights) in symmetry.references.iter().zip(weights) {
                if reference.is_in_use(&self.values) {
                    let value = self.values[reference.var.index()] as usize;
                    signatures[first + value] =
                        signatures[first + value].wrapping_add(weights[value]);
                }
            }
        }
        signatures
    }

    fn exchange(&mut self, low: usize, permutation: &mut Permutation) {
        self.group.exchange(low, &mut self.values);
        *permutation = permutation.exchanged(low);
        self.work += self.values.len();
    }

    /// Replaces a state by its representative.
    pub fn represent(&mut self, state: &mut [u64]) -> Result<Represented, Unlisted> {
        let (group, mut permutation) = (self.group, Permutation::IDENTITY);
        group.unpack(state, &mut self.values);
        self.work += 2 * self.values.len();
        let mut signatures = self.signatures();
        for last in 1..group.owners.len() {
            for low in (0..last).rev() {
                if group.owners[low] != group.owners[last] || signatures[low] <= signatures[low + 1]
                {
                    break;
                }
                signatures.swap(low, low + 1);
                self.exchange(low, &mut permutation);
            }
        }
        let (mut automorphisms, mut ties, mut start) = (1, Vec::new(), 0);
        for end in 1..=group.owners.len() {
            if group.owners.get(end) == Some(&group.owners[start])
                && signatures[end] == signatures[start]
            {
                continue;
            }
            match (start..end - 1).all(|low| self.is_unchanged_by(low)) {
                true => automorphisms *= factorial(end - start),
                false => ties.push(start..end),
            }
            start = end;
        }
        if !ties.is_empty() {
            if ties.iter().map(|tie| factorial(tie.len())).product::<u64>() > tuning::MOST_ORDERS {
                return Err(Unlisted::TooWide);
            }
            let mut best = (permutation, 0);
            self.least.clone_from(&self.values);
            self.try_orders(&ties, &mut permutation, &mut best);
            std::mem::swap(&mut self.values, &mut self.least);
            (permutation, automorphisms) = (best.0, automorphisms * best.1);
        }
        if permutation != Permutation::IDENTITY {
            group.pack(&self.values, state);
        }
        Ok(Represented { permutation, orbit: self.order / automorphisms })
    }

    fn is_unchanged_by(&mut self, low: usize) -> bool {
        self.least.clone_from(&self.values);
        self.group.exchange(low, &mut self.least);
        self.work += self.values.len();
        self.least == self.values
    }

    /// Goes through every order within each tie, and ends in the one that it began with. `best` is
    /// the first permutation to the least state, and the number of all such.
    fn try_orders(
        &mut self,
        ties: &[Range<usize>],
        permutation: &mut Permutation,
        best: &mut (Permutation, u64),
    ) {
        match ties {
            [] if self.values < self.least => {
                self.least.clone_from(&self.values);
                *best = (*permutation, 1);
            }
            [] => best.1 += u64::from(self.values == self.least),
            [tie, rest @ ..] if tie.len() < 2 => self.try_orders(rest, permutation, best),
            [tie, rest @ ..] => {
                // Each value in turn comes first.
                let later = [std::slice::from_ref(&(tie.start + 1..tie.end)), rest].concat();
                for from in tie.clone() {
                    (tie.start..from).rev().for_each(|low| self.exchange(low, permutation));
                    self.try_orders(&later, permutation, best);
                    (tie.start..from).for_each(|low| self.exchange(low, permutation));
                }
            }
        }
    }
}

fn weight(class: usize) -> u64 {
    let hash = FxBuildHasher.hash_one((class, 1));
    (hash ^ hash >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1
}
