//! All the different cofactors of a set by some of its levels, in one pass.
//!
//! Those levels are pulled to the top. That gives a tree over them, with shared branches, whose
//! leaves are the cofactors.

use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::kernel::{Applied, Kernel};
use super::store::{BOTTOM, FALSE, Node, TRUE};
use super::{Level, Mdd};
use crate::schedule::{Lease, Stop, tuning};

/// A position in [`Pulled::forks`].
type Tree = u32;

/// A level with the trees for 0 and 1. A leaf has no level, and its cofactor in place of both.
type Fork = (u32, [u32; 2]);

/// What is held for each tree, and each pair of them.
const BYTES_PER_ENTRY: usize = 64;

struct Pulled<F> {
    is_pulled: F,
    /// Each comes after its branches.
    forks: Vec<Fork>,
    numbers: FxHashMap<Fork, Tree>,
    trees: FxHashMap<Node, Tree>,
    joined: FxHashMap<Fork, Tree>,
    lease: Lease,
}

impl Mdd {
    /// Each different non-empty set that is left when `levels` are fixed, after the valuations of
    /// those that leave it.
    pub fn cofactors(&self, levels: impl Fn(Level) -> bool) -> Result<Vec<(Mdd, Mdd)>, Stop> {
        let pairs = self.space().build_all(|kernel| {
            let (forks, numbers, trees, joined) = Default::default();
            let (is_pulled, lease) = (|it| levels(Level(it)), kernel.workspace.monitor.lease());
            let mut pulled = Pulled { is_pulled, forks, numbers, trees, joined, lease };
            let root = pulled.tree(kernel, self.node())?;
            pulled.leaves(kernel, root)
        })?;
        Ok(pairs.chunks(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect())
    }
}

impl<F: Fn(u32) -> bool> Pulled<F> {
    fn number(&mut self, fork: Fork) -> Tree {
        if fork.0 != BOTTOM && fork.1[0] == fork.1[1] {
            return fork.1[0];
        }
        *self.numbers.entry(fork).or_insert_with(|| {
            self.forks.push(fork);
            self.forks.len() as Tree - 1
        })
    }

    fn tree(&mut self, kernel: &mut Kernel, node: Node) -> Result<Tree, Stop> {
        if node <= TRUE {
            return Ok(self.number((BOTTOM, [node; 2])));
        } else if let Some(&known) = self.trees.get(&node) {
            return Ok(known);
        }
        kernel.tick()?;
        let (level, low, high) = kernel.store.read(node);
        let branches = [self.tree(kernel, low)?, self.tree(kernel, high)?];
        let tree = match (self.is_pulled)(level) {
            true => self.number((level, branches)),
            false => self.join(kernel, level, branches)?,
        };
        Ok(*self.trees.entry(node).or_insert(tree))
    }

    /// The tree whose leaves choose, by a level that is not pulled, between those of two others.
    fn join(&mut self, kernel: &mut Kernel, level: u32, both: [Tree; 2]) -> Result<Tree, Stop> {
        if both[0] == both[1] {
            return Ok(both[0]);
        } else if let Some(&known) = self.joined.get(&(level, both)) {
            return Ok(known);
        }
        kernel.tick()?;
        if (self.joined.len() as u64 + 1).is_multiple_of(tuning::BDD_STEPS_PER_REPORT) {
            let entries = self.joined.len() + self.forks.len();
            self.lease.hold_nodes((entries * BYTES_PER_ENTRY) as u64, 0)?;
        }
        let forks = both.map(|tree| self.forks[tree as usize]);
        let top = forks[0].0.min(forks[1].0);
        let branches = if top == BOTTOM {
            [kernel.make(level, forks[0].1[0], forks[1].1[0])?; 2]
        } else {
            let side = |bit: usize| {
                [0, 1].map(|at| if forks[at].0 == top { forks[at].1[bit] } else { both[at] })
            };
            [self.join(kernel, level, side(0))?, self.join(kernel, level, side(1))?]
        };
        let tree = self.number((top, branches));
        Ok(*self.joined.entry((level, both)).or_insert(tree))
    }

    /// For each leaf below `root` that is not empty, the ways to it and then its cofactor.
    fn leaves(&self, kernel: &mut Kernel, root: Tree) -> Result<Vec<Node>, Stop> {
        let (mut parents, mut found) = (vec![Vec::new(); self.forks.len()], Vec::new());
        let mut ways = vec![FALSE; self.forks.len()];
        for tree in (0..=root).rev() {
            match self.forks[tree as usize] {
                _ if tree != root && parents[tree as usize].is_empty() => {}
                (BOTTOM, [FALSE, _]) => {}
                (BOTTOM, [cofactor, _]) => {
                    found.extend([self.ways_to(kernel, tree, &parents, &mut ways)?, cofactor]);
                }
                (_, branches) => branches.iter().for_each(|&it| parents[it as usize].push(tree)),
            }
        }
        Ok(found)
    }

    /// It visits only what lies above the leaf. `ways` is all `FALSE` before and after.
    fn ways_to(
        &self,
        kernel: &mut Kernel,
        leaf: Tree,
        parents: &[Vec<Tree>],
        ways: &mut [Node],
    ) -> Applied {
        let (mut due, mut done) = (BinaryHeap::from([std::cmp::Reverse(leaf)]), Vec::new());
        let mut last = TRUE;
        while let Some(std::cmp::Reverse(tree)) = due.pop() {
            if done.last() != Some(&tree) {
                kernel.tick()?;
                if tree != leaf {
                    let (level, [low, high]) = self.forks[tree as usize];
                    last = kernel.make(level, ways[low as usize], ways[high as usize])?;
                }
                ways[tree as usize] = last;
                done.push(tree);
                due.extend(parents[tree as usize].iter().copied().map(std::cmp::Reverse));
            }
        }
        done.iter().for_each(|&tree| ways[tree as usize] = FALSE);
        Ok(last)
    }
}
