//! Walks over diagrams: sizes, supports, counts, and cofactors by given values.

use dashu_int::UBig;
use rustc_hash::{FxHashMap, FxHashSet};

use super::kernel::{Applied, Kernel};
use super::store::{BOTTOM, FALSE, Node, TRUE};
use crate::schedule::Stop;

/// A set of nodes: hashed while it is small, so that a small walk costs little in a large store.
#[derive(Default)]
struct Seen {
    few: FxHashSet<Node>,
    many: Vec<u64>,
}

impl Seen {
    const FEW: usize = 512;

    #[inline]
    fn insert(&mut self, node: Node) -> bool {
        if self.many.is_empty() {
            if self.few.len() < Self::FEW {
                return self.few.insert(node);
            }
            self.many.push(0);
            for earlier in std::mem::take(&mut self.few) {
                self.insert(earlier);
            }
        }
        let (word, bit) = (node as usize / 64, 1 << (node % 64));
        if word >= self.many.len() {
            self.many.resize(word + 1, 0);
        }
        let is_new = self.many[word] & bit == 0;
        self.many[word] |= bit;
        is_new
    }
}

impl Kernel<'_, '_> {
    /// Calls `visit` with the level of each inner node below the roots.
    pub fn walk(&self, roots: impl IntoIterator<Item = Node>, mut visit: impl FnMut(u32)) {
        let mut seen = Seen::default();
        let mut pending: Vec<Node> = roots.into_iter().collect();
        while let Some(mut node) = pending.pop() {
            while node > TRUE && seen.insert(node) {
                let (level, low, high) = self.store.read(node);
                visit(level);
                pending.push(high);
                node = low;
            }
        }
    }

    pub fn size(&self, roots: impl IntoIterator<Item = Node>) -> usize {
        let mut size = 0;
        self.walk(roots, |_| size += 1);
        size
    }

    /// The levels that `f` depends on, from the top.
    pub fn support(&self, f: Node) -> Vec<u32> {
        let (mut seen, mut levels) = (Seen::default(), Vec::new());
        self.walk([f], |level| levels.extend(seen.insert(level).then_some(level)));
        levels.sort_unstable();
        levels
    }

    /// The number of assignments to `levels`, which are sorted and hold its support, that satisfy `f`.
    pub fn count(&mut self, f: Node, levels: &[u32]) -> Result<UBig, Stop> {
        let mut counts = FxHashMap::from_iter([(FALSE, UBig::ZERO), (TRUE, UBig::ONE)]);
        self.count_from(f, 0, levels, &mut counts)
    }

    fn count_from(
        &mut self,
        f: Node,
        first: usize,
        levels: &[u32],
        counts: &mut FxHashMap<Node, UBig>,
    ) -> Result<UBig, Stop> {
        let (level, low, high) = self.store.read(f);
        let own = levels.partition_point(|&other| other < level);
        assert!(level == BOTTOM || levels.get(own) == Some(&level), "an uncounted level is in use");
        if !counts.contains_key(&f) {
            self.tick()?;
            let count = self.count_from(low, own + 1, levels, counts)?
                + self.count_from(high, own + 1, levels, counts)?;
            counts.insert(f, count);
        }
        Ok(&counts[&f] << (own - first))
    }

    /// For each of `others`, whether it meets `f`. Each is compared only with the nodes of `f` that
    /// lie just below its own top, so that small ones cost little however large `f` is.
    pub fn meets_each(&mut self, f: Node, others: &[Node]) -> Result<Vec<bool>, Stop> {
        let mut from_the_top: Vec<usize> = (0..others.len()).collect();
        from_the_top.sort_by_key(|&at| self.level(others[at]));
        let (mut seen, mut cut) = (Seen::default(), vec![f]);
        let mut answers = vec![false; others.len()];
        for at in from_the_top {
            let top = self.level(others[at]);
            let mut pending = std::mem::take(&mut cut);
            while let Some(node) = pending.pop() {
                self.tick()?;
                match self.store.read(node) {
                    (level, low, high) if level < top => {
                        pending.extend([low, high].into_iter().filter(|&child| seen.insert(child)));
                    }
                    _ => cut.push(node),
                }
            }
            for &node in &cut {
                if self.meets(node, others[at])? == TRUE {
                    answers[at] = true;
                    break;
                }
            }
        }
        Ok(answers)
    }

    /// `f` with the known levels fixed.
    pub fn given(
        &mut self,
        f: Node,
        known: &impl Fn(u32) -> Option<bool>,
        done: &mut FxHashMap<Node, Node>,
    ) -> Applied {
        if f <= TRUE {
            return Ok(f);
        }
        let (level, low, high) = self.store.read(f);
        if let Some(&result) = done.get(&f) {
            return Ok(result);
        }
        self.tick()?;
        let result = match known(level) {
            Some(bit) => self.given(if bit { high } else { low }, known, done)?,
            None => {
                let children = (self.given(low, known, done)?, self.given(high, known, done)?);
                self.remake(level, children, [(f, low, high)])?
            }
        };
        done.insert(f, result);
        Ok(result)
    }

    /// The levels on one path to `TRUE` at which it had to go against `prefer`.
    pub fn departures(&self, mut f: Node, prefer: impl Fn(u32) -> bool) -> FxHashSet<u32> {
        let mut departures = FxHashSet::default();
        while f > TRUE {
            let (level, low, high) = self.store.read(f);
            let (wanted, other) = if prefer(level) { (high, low) } else { (low, high) };
            f = if wanted == FALSE { other } else { wanted };
            if wanted == FALSE {
                departures.insert(level);
            }
        }
        departures
    }
}
