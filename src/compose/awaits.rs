//! The side condition that keeps assume-guarantee from being circular within one round: the awaits
//! of Impl and of the assumed blocks, taken together, form no cycle.

use std::collections::VecDeque;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use refine_lang::model::{AtomId, VarId};
use rustc_hash::FxHashMap;

use super::split::{BlockId, Side, Split};

#[derive(Clone, Copy)]
enum Vertex {
    Var(VarId),
    Atom(Side, AtomId),
}

/// Edges lead from a variable to each atom that controls it, and from there to what that awaits.
pub struct Awaits(DiGraph<Vertex, ()>);

/// On one side, the atom that controls `var` awaits `awaited`.
pub struct Link {
    pub side: Side,
    pub var: VarId,
    pub awaited: VarId,
}

impl Awaits {
    pub fn new(split: &Split, is_assumed: impl Fn(BlockId) -> bool) -> Self {
        let mut graph = DiGraph::new();
        for var in split.system.var_ids() {
            graph.add_node(Vertex::Var(var));
        }
        let assumed = split.spec.atom_ids().filter(|&id| is_assumed(split.block_of(id)));
        let imp = split.system.atom_ids().map(|id| (Side::Impl, id));
        for (side, id) in imp.chain(assumed.map(|id| (Side::Spec, id))) {
            let atom = split.atom(side, id);
            if atom.awaits.is_empty() {
                continue;
            }
            let vertex = graph.add_node(Vertex::Atom(side, id));
            for var in &atom.controls {
                graph.add_edge(NodeIndex::new(var.index()), vertex, ());
            }
            for var in &atom.awaits {
                graph.add_edge(vertex, NodeIndex::new(var.index()), ());
            }
        }
        Self(graph)
    }

    /// Spec's atoms that lie on a cycle. Without them there is none, since Impl has none.
    pub fn circular_atoms(&self) -> impl Iterator<Item = AtomId> {
        self.on_cycles().filter_map(|at| match self.0[at] {
            Vertex::Atom(Side::Spec, id) => Some(id),
            Vertex::Atom(Side::Impl, _) | Vertex::Var(_) => None,
        })
    }

    /// A cycle, if there is one: the shortest through its first variable.
    pub fn cycle(&self) -> Option<Vec<Link>> {
        let start = self.on_cycles().min()?;
        let mut came_from = FxHashMap::default();
        let mut pending = VecDeque::from([start]);
        while let Some(at) = pending.pop_front() {
            for next in self.0.neighbors(at) {
                came_from.entry(next).or_insert_with(|| {
                    pending.push_back(next);
                    at
                });
            }
        }
        let (mut links, mut at) = (Vec::new(), start);
        while links.is_empty() || at != start {
            let atom = came_from[&at];
            let before = came_from[&atom];
            if let (Vertex::Var(var), Vertex::Atom(side, _), Vertex::Var(awaited)) =
                (self.0[before], self.0[atom], self.0[at])
            {
                links.push(Link { side, var, awaited });
            }
            at = before;
        }
        links.reverse();
        Some(links)
    }

    fn on_cycles(&self) -> impl Iterator<Item = NodeIndex> {
        kosaraju_scc(&self.0).into_iter().filter(|component| component.len() > 1).flatten()
    }
}
