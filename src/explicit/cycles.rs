//! Fair cycles in a graph with coloured edges: Emerson and Lei, "Modalities for model checking" (1987).

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::colours::Colours;
use super::components::strong_components;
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

/// Drops the edges between strongly connected components, and gives the others by component.
fn by_component<T: Copy>(edges: Vec<Arrow<T>>) -> Vec<(u32, Arrow<T>)> {
    let ends = edges.iter().map(|edge| [edge.from, edge.to]);
    // Numbers that lie far apart would need large tables.
    let ends: Vec<[u32; 2]> = match ends.clone().flatten().all(|it| it as usize <= 2 * edges.len())
    {
        true => ends.collect(),
        false => {
            let mut nodes = Numbering::default();
            ends.map(|ends| ends.map(|it| nodes.number(&it))).collect()
        }
    };
    let component_of = strong_components(&ends);
    let within = ends.iter().zip(edges).filter_map(|(ends, edge)| {
        let [from, to] = ends.map(|it| component_of[it as usize]);
        (from == to).then_some((from, edge))
    });
    let mut within = Vec::from_iter(within);
    within.sort_by_key(|(component, _)| *component);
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
    let (mut pending, mut fair) = (edges, Vec::new());
    let (mut unmet, mut supplied) = (FixedBitSet::new(), FixedBitSet::new());
    while !pending.is_empty() {
        monitor.spend(tuning::FAIRNESS_PER_EDGE * pending.len())?;
        for component in by_component(std::mem::take(&mut pending)).chunk_by(|a, b| a.0 == b.0) {
            let edges = component.iter().map(|(_, edge)| *edge);
            let colours = |edge: &Arrow<T>| &palette[edge.colours as usize];
            unmet.clear();
            supplied.clear();
            for edge in edges.clone() {
                unmet.union_with(&colours(&edge).demands);
                supplied.union_with(&colours(&edge).supplies);
            }
            unmet.difference_with(&supplied);
            match unmet.is_clear() {
                true => fair.push(edges.collect()),
                false => pending.extend(edges.filter(|it| colours(it).demands.is_disjoint(&unmet))),
            }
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
