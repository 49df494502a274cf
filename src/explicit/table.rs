//! Things that are numbered in the order in which they are first met.

use std::hash::Hash;
use std::hint::black_box;

use rustc_hash::FxHashMap;

/// Rows of one width, side by side. Each starts with a packed state, by which it is found.
pub struct StateTable {
    width: usize,
    words: Vec<u64>,
    /// Each is 0, or part of a hash above 1 more than the number of a row. So growing and most misses
    /// leave the rows alone.
    slots: Vec<u64>,
    count: u32,
}

#[inline]
pub fn hash_of(state: &[u64]) -> u32 {
    let mix = |hash: u64, word: &u64| {
        let product = u128::from(hash ^ word) * 0x2545_f491_4f6c_dd1d;
        product as u64 ^ (product >> 64) as u64
    };
    (state.iter().fold(0x1319_8a2e_0370_7344, mix).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

impl StateTable {
    pub fn new(width: usize) -> Self {
        Self { width, words: Vec::new(), slots: vec![0; 64], count: 0 }
    }

    pub fn count(&self) -> usize {
        self.count as usize
    }

    #[inline]
    pub fn get(&self, number: u32) -> &[u64] {
        &self.words[number as usize * self.width..][..self.width]
    }

    /// Higher hashes lie later, so growing goes through both tables in order.
    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    /// The number of a fitting row with this hash, or else the free slot for one.
    #[inline]
    fn probe(&self, hash: u32, mut fits: impl FnMut(&[u64]) -> bool) -> Result<u32, usize> {
        let (mut at, mut step) = (self.home(hash), 0);
        while let slot @ 1.. = self.slots[at] {
            if (slot >> 32) as u32 == hash && fits(self.get(slot as u32 - 1)) {
                return Ok(slot as u32 - 1);
            }
            step += 1;
            at = (at + step) & (self.slots.len() - 1);
        }
        Err(at)
    }

    #[inline]
    pub fn find(&self, hash: u32, fits: impl FnMut(&[u64]) -> bool) -> Option<u32> {
        self.probe(hash, fits).ok()
    }

    /// The number of a fitting row or else of the one that it adds, and whether it did.
    #[inline]
    pub fn add_unless(
        &mut self,
        hash: u32,
        row: &[u64],
        fits: impl FnMut(&[u64]) -> bool,
    ) -> (u32, bool) {
        let free = match self.probe(hash, fits) {
            Ok(known) => return (known, false),
            Err(free) => free,
        };
        self.count += 1;
        self.slots[free] = u64::from(hash) << 32 | u64::from(self.count);
        self.words.extend_from_slice(row);
        if 2 * self.count() > self.slots.len() {
            self.grow();
        }
        (self.count - 1, true)
    }

    /// For rows that are all state.
    #[inline]
    pub fn insert(&mut self, state: &[u64]) -> (u32, bool) {
        self.add_unless(hash_of(state), state, |row| row.iter().eq(state))
    }

    #[inline]
    pub fn number_of(&self, state: &[u64]) -> Option<u32> {
        self.find(hash_of(state), |row| row.iter().eq(state))
    }

    fn grow(&mut self) {
        let larger = vec![0; 2 * self.slots.len()];
        for slot in std::mem::replace(&mut self.slots, larger).into_iter().filter(|&slot| slot != 0)
        {
            let free = self.probe((slot >> 32) as u32, |_| false).expect_err("nothing fits");
            self.slots[free] = slot;
        }
    }

    /// Brings what these searches will look at into the processor's cache. Loads that do not depend
    /// on each other overlap, where one search after another would wait for each.
    pub fn warm(&self, hashes: &[u32]) {
        let slot = |&hash: &u32| self.slots[self.home(hash)];
        black_box(hashes.iter().map(slot).fold(0, |all, slot| all ^ slot));
        let row = |hash: &u32| match slot(hash) {
            slot if (slot >> 32) as u32 == *hash => (slot as u32).saturating_sub(1) as usize,
            _ => 0,
        };
        let words = hashes.iter().filter_map(|hash| self.words.get(row(hash) * self.width));
        black_box(words.fold(0, |all, word| all ^ word));
    }

    /// With room to grow once more. A table whose numbers are about to run out fits no memory.
    pub fn bytes(&self) -> u64 {
        match self.count {
            ..0x7000_0000 => (self.words.len() * 10 + self.slots.len() * 16) as u64,
            _ => 1 << 60,
        }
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
