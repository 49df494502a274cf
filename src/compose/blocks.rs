//! The order of the atoms within a block, which lets equal blocks be recognised.

use refine_lang::model::{Atom, AtomId, Module};
use rustc_hash::FxHashMap;

use super::pattern::{Pattern, Shape};

/// The atoms of a block in an order that depends on the text only where they look alike: from the
/// one of the rarest shape, on to the atoms that control what it mentions.
pub fn in_canonical_order(module: &Module, atoms: &[Atom], block: Vec<AtomId>) -> Vec<AtomId> {
    if block.len() == 1 {
        return block;
    }
    let patterns: Vec<Pattern> =
        block.iter().map(|id| Pattern::of(module, &atoms[id.index()])).collect();
    let mut copies: FxHashMap<&Shape, usize> = FxHashMap::default();
    let mut controllers = FxHashMap::default();
    for (at, id) in block.iter().enumerate() {
        *copies.entry(&patterns[at].shape).or_default() += 1;
        controllers.extend(atoms[id.index()].controls.iter().map(|&var| (var, at)));
    }
    let mut starts: Vec<usize> = (0..block.len()).collect();
    starts.sort_by_cached_key(|&at| (copies[&patterns[at].shape], &patterns[at].shape));
    let mut is_placed = vec![false; block.len()];
    let mut order = Vec::with_capacity(block.len());
    for start in starts {
        let mut pending = vec![start];
        while let Some(at) = pending.pop() {
            if !std::mem::replace(&mut is_placed[at], true) {
                order.push(block[at]);
                pending.extend(patterns[at].vars.iter().filter_map(|var| controllers.get(var)));
            }
        }
    }
    order
}
