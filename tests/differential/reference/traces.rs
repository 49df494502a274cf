//! Inclusion of traces, by the subset construction with no pruning.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::Numbering;
use super::lts::{Label, Lts, Node, START};

/// Where Spec can be after the rounds so far. It is empty once Spec cannot follow.
pub type Belief = BTreeSet<Node>;

/// The belief after one more round of Impl. Every belief is closed under silent moves.
fn advance(spec: &Lts, belief: &Belief, label: Label) -> Belief {
    if label == Label::Silent {
        return belief.clone();
    }
    let mut next = Belief::new();
    let mut pending: Vec<Node> =
        belief.iter().flat_map(|&node| spec.targets(node, label)).collect();
    while let Some(node) = pending.pop() {
        if next.insert(node) {
            pending.extend(spec.targets(node, Label::Silent));
        }
    }
    next
}

/// The belief after rounds with these labels, from round 0.
pub fn belief_after(spec: &Lts, labels: &[Label]) -> Belief {
    labels.iter().fold(Belief::from([START]), |belief, &label| advance(spec, &belief, label))
}

/// The earliest round in which some run of `imp` leaves `spec` unable to follow.
pub fn earliest_failure(imp: &Lts, spec: &Lts) -> Option<usize> {
    let mut beliefs = Numbering::new();
    let mut advanced: FxHashMap<(usize, Label), usize> = FxHashMap::default();
    let mut seen = FxHashSet::default();
    let mut frontier = vec![(START, beliefs.number(Belief::from([START])))];
    let mut round = 0;
    while !frontier.is_empty() {
        for (node, belief) in std::mem::take(&mut frontier) {
            for (label, target) in imp.edges(node) {
                let next = *advanced.entry((belief, label)).or_insert_with(|| {
                    let next = advance(spec, &beliefs.items[belief], label);
                    beliefs.number(next)
                });
                if beliefs.items[next].is_empty() {
                    return Some(round);
                }
                if seen.insert((target, next)) {
                    frontier.push((target, next));
                }
            }
        }
        round += 1;
    }
    None
}
