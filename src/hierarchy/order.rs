//! An order of the variables in which those of each subtree lie together.

use refine_lang::model::{Module, Sort};

use super::Tree;
use super::processes::Processes;
use crate::mdd::Bit;

/// Rearranges a plain order as little as that takes. It stays as it is if the module has words,
/// whose bits must lie beside those of other processes.
pub fn by_subtrees(
    module: &Module,
    processes: &Processes,
    tree: &Tree,
    plain: Vec<Bit>,
) -> Vec<Bit> {
    let has_words = module.decls.iter().any(|decl| matches!(decl.ty.leaf(), Sort::Word { .. }));
    if has_words {
        return plain;
    }
    let mut owners = vec![None; module.vars.len()];
    for atom in module.atom_ids() {
        for var in module[atom].mentions() {
            owners[var.index()].get_or_insert(processes.of_atom(atom));
        }
    }
    for atom in module.atom_ids() {
        module[atom]
            .controls
            .iter()
            .for_each(|v| owners[v.index()] = Some(processes.of_atom(atom)));
    }
    // The sum and the number of the plain positions in each subtree.
    let mut mass = vec![(0, 0); tree.nodes().len()];
    for (position, bit) in plain.iter().enumerate() {
        if let Some(process) = owners[bit.var.index()] {
            mass[process] = (mass[process].0 + position, mass[process].1 + 1);
        }
    }
    for (node, parent) in tree.outline() {
        if let Some(parent) = parent {
            mass[parent] = (mass[parent].0 + mass[node].0, mass[parent].1 + mass[node].1);
        }
    }
    let mut ranks = vec![0; tree.nodes().len()];
    let (mut pending, mut rank) = (Vec::from_iter(tree.root()), 0);
    while let Some(node) = pending.pop() {
        (ranks[node], rank) = (rank, rank + 1);
        let mut children = tree.children(node).to_vec();
        children.sort_by_key(|&child| mass[child].0 / mass[child].1.max(1));
        pending.extend(children.into_iter().rev());
    }
    // A variable that only claims mention stays behind its neighbour.
    let mut last = 0;
    let ranked = plain.into_iter().map(|bit| {
        last = owners[bit.var.index()].map_or(last, |process| ranks[process]);
        (last, bit)
    });
    let mut ranked: Vec<(usize, Bit)> = ranked.collect();
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, bit)| bit).collect()
}
