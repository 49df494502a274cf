//! A guess, from the text of a model, whether the reduction is worth its cost.

use refine_lang::model::{AtomKind, Command, Module, NodeKind, VarId};

use crate::safety::Safety;

/// Smaller systems are quick either way.
const FEWEST_ATOMS: usize = 32;

/// Whether the model asks for `next`, or is of the one kind on which it has been seen to gain: many
/// lazy atoms that await nothing, with at least half of the commands for their private variables.
pub fn pays(Safety { system, claims }: &Safety) -> bool {
    if system.nodes.iter().any(|node| node.kind == NodeKind::Next) {
        return true;
    }
    let is_asynchronous =
        system.atoms.iter().all(|atom| atom.kind == AtomKind::Lazy && atom.awaits.is_empty());
    if system.atoms.len() < FEWEST_ATOMS || !is_asynchronous {
        return false;
    }
    let mut is_shared = read_by_others(system);
    for claim in claims {
        claim.update.for_each_var(&mut |var, _| is_shared[var.index()] = true);
    }
    let is_private = |command: &&Command| {
        let mut targets = command.assigns.iter().flat_map(|assign| &assign.targets);
        !command.assigns.is_empty() && targets.all(|var| !is_shared[var.index()])
    };
    let commands = || system.atoms.iter().flat_map(|atom| &atom.update);
    2 * commands().filter(is_private).count() >= commands().count()
}

/// For each scalar, whether an atom reads it that does not control it.
fn read_by_others(module: &Module) -> Vec<bool> {
    let mut is_read = vec![false; module.vars.len()];
    for atom in &module.atoms {
        let is_foreign = |var: &&VarId| atom.controls.binary_search(var).is_err();
        atom.reads.iter().filter(is_foreign).for_each(|var| is_read[var.index()] = true);
    }
    is_read
}
