//! The greatest simulation, by striking out pairs until none can be struck.

use rustc_hash::FxHashSet;

use super::graph::Numbering;
use super::lts::{Lts, Node, START};

/// Whether `spec` can answer every move of `imp` with a move of the same label, for ever.
pub fn holds(imp: &Lts, spec: &Lts) -> bool {
    let candidates = reachable_pairs(imp, spec);
    let mut related: FxHashSet<(Node, Node)> = candidates.iter().copied().collect();
    loop {
        let before = related.len();
        // Latest first, since a loss spreads towards the start.
        for &(leader, follower) in candidates.iter().rev() {
            let answered = |(label, target)| {
                spec.targets(follower, label).any(|answer| related.contains(&(target, answer)))
            };
            if related.contains(&(leader, follower)) && !imp.edges(leader).all(answered) {
                related.remove(&(leader, follower));
            }
        }
        if related.len() == before {
            return related.contains(&(START, START));
        }
    }
}

/// The pairs that some play of the game reaches, in breadth-first order.
fn reachable_pairs(imp: &Lts, spec: &Lts) -> Vec<(Node, Node)> {
    let mut pairs = Numbering::new();
    pairs.number((START, START));
    let mut done = 0;
    while let Some(&(leader, follower)) = pairs.items.get(done) {
        for (label, target) in imp.edges(leader) {
            for answer in spec.targets(follower, label) {
                pairs.number((target, answer));
            }
        }
        done += 1;
    }
    pairs.items
}
