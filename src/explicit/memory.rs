//! How far a decision tree has grown, and where the code that adds to it stands.

use super::tree::{Branching, ChoicePath, DecisionTree, Gap};
use crate::schedule::{Lease, Monitor, Stop, tuning};

pub struct TreeMemory {
    pub tree: DecisionTree,
    pub root: Branching,
    /// Whether the tree is worth having, and whether it serves the listing at hand.
    pub pays: bool,
    pub is_in_use: bool,
    /// The choices made so far, each with its origin if it has one yet.
    pub path: Vec<(u32, Option<ChoicePath>)>,
    /// The choices that lead to the gap, the last first.
    pub ahead: Vec<(u32, ChoicePath)>,
    pub gap: Option<Gap>,
    pub links: Vec<Branching>,
    /// The rounds that came from the tree since it was empty.
    pub hits: usize,
    lease: Lease,
}

impl TreeMemory {
    pub fn new(pays: bool, monitor: &Monitor) -> Self {
        Self {
            tree: DecisionTree::default(),
            root: Branching::UNKNOWN,
            pays,
            is_in_use: false,
            path: Vec::new(),
            ahead: Vec::new(),
            gap: None,
            links: Vec::new(),
            hits: 0,
            lease: monitor.lease(),
        }
    }

    pub fn origin(&mut self) -> ChoicePath {
        let known = self.path.iter().rposition(|(_, origin)| origin.is_some());
        let mut origin = known.and_then(|at| self.path[at].1).unwrap_or(ChoicePath::ROOT);
        for (choice, own) in &mut self.path[known.map_or(0, |at| at + 1)..] {
            origin = *own.insert(self.tree.after(origin, *choice));
        }
        origin
    }

    /// A full tree starts afresh, unless it has hardly been used.
    pub fn keep_in_bounds(&mut self, most_bytes: usize) -> Result<(), Stop> {
        if self.tree.bytes() > most_bytes {
            self.pays = self.hits * tuning::TREE_BYTES_PER_HIT > self.tree.bytes();
            (self.tree, self.root, self.hits) = (DecisionTree::default(), Branching::UNKNOWN, 0);
        }
        self.lease.hold(self.tree.bytes() as u64)
    }
}
