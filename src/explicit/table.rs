//! Things that are numbered in the order in which they are first met.

use std::hash::Hash;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxHashMap;

/// Packed states of one width, side by side.
pub struct StateTable {
    width: usize,
    words: Vec<u64>,
    /// With part of each hash, so that growing and most misses leave the states alone.
    numbers: HashTable<(u32, u32)>,
}

fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl StateTable {
    pub fn new(width: usize) -> Self {
        Self { width, words: Vec::new(), numbers: HashTable::new() }
    }

    pub fn count(&self) -> usize {
        self.numbers.len()
    }

    pub fn get(&self, number: u32) -> &[u64] {
        &self.words[number as usize * self.width..][..self.width]
    }

    /// Its number, and whether it is new.
    #[inline]
    pub fn insert(&mut self, state: &[u64]) -> (u32, bool) {
        let mix = |hash: u64, word: &u64| {
            let product = u128::from(hash ^ word) * 0x2545_f491_4f6c_dd1d;
            product as u64 ^ (product >> 64) as u64
        };
        let full = state.iter().fold(0x1319_8a2e_0370_7344, mix);
        let (hash, number, words) = ((full ^ full >> 32) as u32, self.count() as u32, &self.words);
        let is_same = |&(own, at): &(u32, u32)| {
            own == hash && words[at as usize * state.len()..][..state.len()] == *state
        };
        match self.numbers.entry(spread(hash), is_same, |it| spread(it.0)) {
            Entry::Occupied(known) => (known.get().1, false),
            Entry::Vacant(free) => {
                free.insert((hash, number));
                self.words.extend_from_slice(state);
                (number, true)
            }
        }
    }

    /// With room for the table to grow once more.
    pub fn bytes(&self) -> u64 {
        (self.words.capacity() * 8 + self.numbers.capacity() * 16) as u64
    }
}

/// The same for values of any kind.
pub struct Numbering<T> {
    pub all: Vec<T>,
    numbers: FxHashMap<T, u32>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self { all: Vec::new(), numbers: FxHashMap::default() }
    }
}

impl<T: Clone + Eq + Hash> Numbering<T> {
    pub fn number(&mut self, value: &T) -> u32 {
        self.numbers.get(value).copied().unwrap_or_else(|| {
            self.numbers.insert(value.clone(), self.all.len() as u32);
            self.all.push(value.clone());
            self.all.len() as u32 - 1
        })
    }
}

impl<T> std::ops::Index<u32> for Numbering<T> {
    type Output = T;

    fn index(&self, number: u32) -> &T {
        &self.all[number as usize]
    }
}
