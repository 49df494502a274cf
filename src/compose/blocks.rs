//! Blocks: the smallest groups of atoms that share no private variable.

use petgraph::unionfind::UnionFind;
use refine_lang::model::{Atom, AtomId, Module, VarId};
use rustc_hash::FxHashMap;

use super::pattern::{Pattern, Shape};

/// The atoms, with those that mention one private variable in one group.
pub fn blocks(atoms: &[Atom], is_private: impl Fn(VarId) -> bool) -> Vec<Vec<AtomId>> {
    let mut classes = UnionFind::new(atoms.len());
    let mut first_user = FxHashMap::default();
    for (at, atom) in atoms.iter().enumerate() {
        for var in atom.mentions().filter(|&var| is_private(var)) {
            classes.union(at, *first_user.entry(var).or_insert(at));
        }
    }
    let mut positions = FxHashMap::default();
    let mut blocks: Vec<Vec<AtomId>> = Vec::new();
    for at in 0..atoms.len() {
        let position = *positions.entry(classes.find_mut(at)).or_insert(blocks.len());
        blocks.resize(blocks.len().max(position + 1), Vec::new());
        blocks[position].push(AtomId::new(at));
    }
    blocks
}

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
