//! The greedy tree of a module in the user's names, with its cost and that of the written one.

use refine_lang::model::{Module, NodeId};

use super::processes::{Processes, Variable};
use super::{Tree, greedy};

#[derive(Clone, Debug)]
pub struct Partition {
    pub module: String,
    pub processes: usize,
    /// `None` if the module has no atoms.
    pub root: Option<Subtree>,
    pub cost: u64,
    pub written_cost: u64,
}

#[derive(Clone, Debug)]
pub enum Subtree {
    /// A leaf of the composition, by its path.
    Process(String),
    /// Subtrees, with the private variables that several of them and nothing else mention.
    Group { hidden: Vec<String>, parts: Vec<Subtree> },
}

pub fn partition(module: &Module) -> Partition {
    let module = &*module.skeleton();
    let processes = Processes::of(module);
    let graph = processes.hypergraph();
    let tree = greedy(&graph);
    let mut hidden = vec![Vec::new(); tree.nodes().len()];
    for variable in processes.variables() {
        let scope = tree.lowest_holding(variable.users.iter().copied());
        if let Some(node) = scope.filter(|_| !module[variable.scalars[0]].is_observable()) {
            hidden[node].extend(names(module, &variable));
        }
    }
    let name = |process: usize| within(module, &module.path(processes.nodes[process]));
    Partition {
        module: module.name.clone(),
        processes: graph.processes(),
        root: tree.root().map(|root| scope(&tree, root, &name, &mut hidden).1),
        cost: graph.cost(&tree),
        written_cost: graph.cost(&processes.written_tree()),
    }
}

/// A subtree with its first process. Its parts are the lowest first, and then as in the text.
fn scope(
    tree: &Tree,
    node: usize,
    name: &impl Fn(usize) -> String,
    hidden: &mut [Vec<String>],
) -> (usize, Subtree) {
    let part = |&child: &usize| (tree.height(child) > 0, scope(tree, child, name, hidden));
    let mut parts: Vec<_> = tree.children(node).iter().map(part).collect();
    parts.sort_by_key(|&(is_group, (first, _))| (is_group, first));
    let Some(first) = parts.iter().map(|&(_, (first, _))| first).min() else {
        return (node, Subtree::Process(name(node)));
    };
    let parts = parts.into_iter().map(|(_, (_, part))| part).collect();
    (first, Subtree::Group { hidden: std::mem::take(&mut hidden[node]), parts })
}

fn names(module: &Module, Variable { scalars, .. }: &Variable) -> Vec<String> {
    let decl = &module[module[scalars[0]].decl];
    if decl.vars.len() == scalars.len() {
        return vec![within(module, &decl.name)];
    }
    let mut names: Vec<String> =
        scalars.iter().map(|&var| within(module, module.name_in_text(var))).collect();
    names.dedup();
    names
}

/// A path without the root, which all paths share.
fn within(module: &Module, path: &str) -> String {
    let root = module.path(NodeId::new(0));
    path.strip_prefix(&root).and_then(|rest| rest.strip_prefix('/')).unwrap_or(path).to_owned()
}
