//! Inclusion of traces, by the subset construction with no pruning.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::Numbering;
use super::lts::{Label, Lts, Node, START};

/// Where Spec can be after the rounds so far. It is empty once Spec cannot follow.
pub type Macrostate = BTreeSet<Node>;

/// The macrostate after one more round of Impl. Every macrostate is closed under silent moves.
fn advance(spec: &Lts, macrostate: &Macrostate, label: Label) -> Macrostate {
    if label == Label::Silent {
        return macrostate.clone();
    }
    let mut next = Macrostate::new();
    let mut pending: Vec<Node> =
        macrostate.iter().flat_map(|&node| spec.targets(node, label)).collect();
    while let Some(node) = pending.pop() {
        if next.insert(node) {
            pending.extend(spec.targets(node, Label::Silent));
        }
    }
    next
}

/// The macrostate after rounds with these labels, from round 0.
pub fn macrostate_after(spec: &Lts, labels: &[Label]) -> Macrostate {
    labels
        .iter()
        .fold(Macrostate::from([START]), |macrostate, &label| advance(spec, &macrostate, label))
}

/// The earliest round in which some run of `imp` leaves `spec` unable to follow.
pub fn earliest_failure(imp: &Lts, spec: &Lts) -> Option<usize> {
    let mut macrostates = Numbering::new();
    let mut advanced: FxHashMap<(usize, Label), usize> = FxHashMap::default();
    let mut seen = FxHashSet::default();
    let mut frontier = vec![(START, macrostates.number(Macrostate::from([START])))];
    let mut round = 0;
    while !frontier.is_empty() {
        for (node, macrostate) in std::mem::take(&mut frontier) {
            for (label, target) in imp.edges(node) {
                let next = *advanced.entry((macrostate, label)).or_insert_with(|| {
                    let next = advance(spec, &macrostates.items[macrostate], label);
                    macrostates.number(next)
                });
                if macrostates.items[next].is_empty() {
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
