//! The hierarchy of a module, with the variables between its components.

use refine_lang::model::{Module, NodeKind};
use serde::Serialize;

use super::tree::{TreeItem, TreeView};
use crate::report::graph::{Drawing, End, Parts};

/// A picture with more boxes is no help on a page.
const MOST_BOXES: usize = 16;

#[derive(Debug, Serialize)]
pub struct ModuleOutline {
    tree: TreeView,
    drawing: Option<Drawing>,
}

impl ModuleOutline {
    pub fn new(module: &Module) -> Self {
        let module = &*module.skeleton();
        let components = Parts::components(module, usize::MAX);
        let tree = hierarchy(module, &components);
        let is_legible = |parts: &Parts<'_>| (2..=MOST_BOXES).contains(&parts.names.len());
        let coarser = (1..=3).rev().map(|depth| Parts::components(module, depth));
        let finest = [Parts::atoms(module), components].into_iter().rev();
        let drawing = finest.chain(coarser).find(is_legible);
        let drawing = drawing.and_then(|parts| Drawing::new(&parts.architecture()).ok());
        Self { tree, drawing }
    }
}

fn hierarchy(module: &Module, components: &Parts<'_>) -> TreeView {
    let mut tree = TreeView::default();
    // For each node, the branch of the nearest instance.
    let mut branches: Vec<usize> = Vec::with_capacity(module.nodes.len());
    for node in &module.nodes {
        let parent = node.parent.map(|parent| branches[parent.index()]);
        let NodeKind::Instance { label, .. } = &node.kind else {
            branches.push(parent.unwrap_or_default());
            continue;
        };
        let branch = tree.add(TreeItem { title: label.clone(), ..TreeItem::default() });
        parent.map_or(&mut tree.roots, |parent| &mut tree.branches[parent].children).push(branch);
        branches.push(branch);
    }
    let mut of_component = vec![0; components.names.len()];
    for (atom, &owner) in module.atoms.iter().zip(&components.owners) {
        of_component[owner] = branches[atom.node.index()];
    }
    for ((from, to), names) in components.wires() {
        for (end, way, other) in [(to, "from", from), (from, "to", to)] {
            if let End::Part(part) = end {
                let row = (format!("{way} {}", components.name(other)), names.clone());
                tree.branches[of_component[part]].rows.push(row);
            }
        }
    }
    tree.branches.iter_mut().for_each(|it| it.rows.sort_by_key(|(way, _)| way.starts_with("to")));
    tree
}
