//! How bushy the hierarchy of a module is, as written.

use refine_lang::model::Module;

/// The Strahler number: the height of the largest full binary tree within the hierarchy. A long
/// chain or a long list of instances has 2.
pub fn branching_levels(module: &Module) -> usize {
    // For each node, the two largest numbers among its children.
    let mut largest = vec![[0, 0]; module.nodes.len()];
    let mut levels = 0;
    for (at, node) in module.nodes.iter().enumerate().rev() {
        let [first, second] = largest[at];
        levels = first.max(second + 1);
        if let Some(parent) = node.parent {
            let [first, second] = largest[parent.index()];
            largest[parent.index()] = [first.max(levels), second.max(first.min(levels))];
        }
    }
    levels
}
