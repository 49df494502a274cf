//! Fair cycles in a graph with coloured edges: Emerson and Lei, "Modalities for model checking" (1987).

use std::collections::VecDeque;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

use super::colours::Colours;
use super::table::Numbering;
use crate::schedule::{Monitor, Stop, tuning};

#[derive(Clone, Copy, Debug)]
pub struct Arrow<T> {
    pub from: u32,
    pub to: u32,
    /// A position in the palette.
    pub colours: u32,
    pub data: T,
}

/// The edges within each strongly connected component that has any.
fn components<T: Copy>(edges: &[Arrow<T>]) -> Vec<Vec<Arrow<T>>> {
    let mut nodes = Numbering::default();
    let ends: Vec<(u32, u32)> =
        edges.iter().map(|edge| (nodes.number(&edge.from), nodes.number(&edge.to))).collect();
    let components = kosaraju_scc(&DiGraph::<(), ()>::from_edges(&ends));
    let mut component_of = vec![0; nodes.all.len()];
    for (at, component) in components.iter().enumerate() {
        component.iter().for_each(|node| component_of[node.index()] = at);
    }
    let mut within = vec![Vec::new(); components.len()];
    for (edge, (from, to)) in edges.iter().zip(ends) {
        if component_of[from as usize] == component_of[to as usize] {
            within[component_of[from as usize]].push(*edge);
        }
    }
    within.retain(|edges| !edges.is_empty());
    within
}

fn colours_of<T>(edges: &[Arrow<T>], palette: &[Colours]) -> Colours {
    edges.iter().fold(palette[edges[0].colours as usize].clone(), |mut all, edge| {
        all.add(&palette[edge.colours as usize]);
        all
    })
}

/// Strongly connected sets of edges that are fair, and that hold every fair cycle between them.
pub fn fair_components<T: Copy>(
    edges: Vec<Arrow<T>>,
    palette: &[Colours],
    monitor: &Monitor,
) -> Result<Vec<Vec<Arrow<T>>>, Stop> {
    let (mut pending, mut fair) = (vec![edges], Vec::new());
    while let Some(edges) = pending.pop() {
        monitor.spend(tuning::FAIRNESS_PER_EDGE * edges.len())?;
        for mut component in components(&edges) {
            let unmet = colours_of(&component, palette).unmet();
            component.retain(|edge| palette[edge.colours as usize].demands.is_disjoint(&unmet));
            if unmet.is_clear() { &mut fair } else { &mut pending }.push(component);
        }
    }
    Ok(fair)
}

/// A fair cycle within a fair component, which starts with `first`.
pub fn fair_cycle<T: Copy>(
    component: &[Arrow<T>],
    first: Arrow<T>,
    palette: &[Colours],
) -> Vec<Arrow<T>> {
    let mut leaving: FxHashMap<u32, Vec<Arrow<T>>> = FxHashMap::default();
    component.iter().for_each(|edge| leaving.entry(edge.from).or_default().push(*edge));
    let mut cycle = vec![first];
    loop {
        let (unmet, here) = (colours_of(&cycle, palette).unmet(), cycle[cycle.len() - 1].to);
        let is_wanted = |edge: &Arrow<T>| match unmet.is_clear() {
            true => edge.to == first.from,
            false => !palette[edge.colours as usize].supplies.is_disjoint(&unmet),
        };
        if unmet.is_clear() && here == first.from {
            return cycle;
        }
        cycle.extend(shortest_path(here, &leaving, is_wanted));
    }
}

/// It ends with a wanted edge, which there must be.
fn shortest_path<T: Copy>(
    start: u32,
    leaving: &FxHashMap<u32, Vec<Arrow<T>>>,
    is_wanted: impl Fn(&Arrow<T>) -> bool,
) -> Vec<Arrow<T>> {
    let (mut entries, mut pending) =
        (FxHashMap::from_iter([(start, None)]), VecDeque::from([start]));
    loop {
        let edges = &leaving[&pending.pop_front().expect("a fair component has the edge")];
        if let Some(last) = edges.iter().find(|edge| is_wanted(edge)) {
            let mut path: Vec<Arrow<T>> =
                std::iter::successors(Some(*last), |edge| entries[&edge.from]).collect();
            path.reverse();
            return path;
        }
        for edge in edges {
            entries.entry(edge.to).or_insert_with(|| {
                pending.push_back(edge.to);
                Some(*edge)
            });
        }
    }
}
