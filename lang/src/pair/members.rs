//! The processes and the written atoms of a module, and which of them variables tie together.

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use crate::model::{Module, VarId};

/// A process, or an atom that is not made for the flat module as a whole.
pub struct Member {
    pub controls: Vec<VarId>,
    pub mentions: Vec<VarId>,
}

/// The processes come first, at their positions in the network.
pub fn members(module: &Module) -> Vec<Member> {
    let processes = module.network.processes.iter().map(|it| Member {
        controls: it.controls.iter().map(|(var, _)| *var).collect(),
        mentions: it.declared.clone(),
    });
    let atoms = module.atoms.iter().filter(|atom| !atom.purpose.is_lowered());
    let member =
        |controls: &[VarId], mentions: Vec<VarId>| Member { controls: controls.to_vec(), mentions };
    processes.chain(atoms.map(|it| member(&it.controls, it.mentions().collect()))).collect()
}

/// By scalar, the first member that controls it.
pub fn owners(module: &Module, members: &[Member]) -> Vec<Option<usize>> {
    let mut owners = vec![None; module.vars.len()];
    for (at, member) in members.iter().enumerate().rev() {
        member.controls.iter().for_each(|var| owners[var.index()] = Some(at));
    }
    owners
}

/// The pairs of members that control one scalar, or of which one mentions a hidden one of the other.
pub fn ties(
    module: &Module,
    members: &[Member],
    is_hidden: impl Fn(VarId) -> bool,
) -> Vec<(usize, usize)> {
    let (owners, mut ties) = (owners(module, members), Vec::new());
    for (at, member) in members.iter().enumerate() {
        let tying = member.mentions.iter().filter(|&&var| is_hidden(var)).chain(&member.controls);
        ties.extend(tying.filter_map(|var| Some((at, owners[var.index()]?))));
    }
    ties
}

/// The numbers below `count` by their classes, in the order of their first members.
pub fn grouped(count: usize, class: impl Fn(usize) -> usize) -> Vec<Vec<usize>> {
    let (mut groups, mut positions) = (Vec::<Vec<usize>>::new(), FxHashMap::default());
    for at in 0..count {
        let position = *positions.entry(class(at)).or_insert(groups.len());
        groups.resize(groups.len().max(position + 1), Vec::new());
        groups[position].push(at);
    }
    groups
}

/// The processes by their positions, each on its own but for those that share a variable.
pub fn sharing_groups(module: &Module) -> Vec<Vec<usize>> {
    let members = members(module);
    let mut classes = UnionFind::new(members.len());
    ties(module, &members, |_| false).into_iter().for_each(|(a, b)| _ = classes.union(a, b));
    grouped(module.network.processes.len(), |at| classes.find(at))
}
