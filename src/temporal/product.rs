//! An automaton and an arena in step, as one set of states for each node.
//!
//! Keeping the nodes apart leaves the system's moves as they are, so saturation still applies.
//!
//! Sebastiani, Tonetta and Vardi, "Symbolic systems, explicit properties" (CAV 2005).

use std::collections::{BTreeMap, BTreeSet};

use super::arena::Arena;
use super::automaton::{Automaton, Edge, Location};
use super::edges::Edges;
use super::path::PathId;
use crate::mdd::Mdd;
use crate::schedule::Stop;

/// Pairs of a node and a state. No set in it is empty.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Region(BTreeMap<Location, Mdd>);

impl Region {
    pub fn of(node: Location, states: Mdd) -> Self {
        Self((!states.is_empty()).then_some((node, states)).into_iter().collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn at(&self, node: Location) -> Option<&Mdd> {
        self.0.get(&node)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Location, &Mdd)> {
        self.0.iter().map(|(&node, states)| (node, states))
    }

    pub fn add(&mut self, node: Location, states: Mdd) -> Result<(), Stop> {
        let states = self.at(node).map_or(Ok(states.clone()), |known| known.or(&states))?;
        self.0.extend((!states.is_empty()).then_some((node, states)));
        Ok(())
    }

    pub fn add_all(&mut self, other: &Self) -> Result<(), Stop> {
        other.iter().try_for_each(|(node, states)| self.add(node, states.clone()))
    }

    pub fn map(&self, change: impl Fn(Location, &Mdd) -> Result<Mdd, Stop>) -> Result<Self, Stop> {
        let mut changed = Self::default();
        self.iter().try_for_each(|(node, states)| changed.add(node, change(node, states)?))?;
        Ok(changed)
    }

    pub fn minus(&self, other: &Self) -> Result<Self, Stop> {
        self.map(|node, states| other.at(node).map_or(Ok(states.clone()), |set| states.minus(set)))
    }

    pub fn and(&self, other: &Self) -> Result<Self, Stop> {
        let nothing = |states: &Mdd| Ok(states.space().constant(false));
        self.map(|node, states| other.at(node).map_or(nothing(states), |set| states.and(set)))
    }
}

/// Some of the steps of a product.
#[derive(Clone, Copy)]
pub struct ProductSteps<'a> {
    pub edges: &'a Edges,
    /// A formula that they do not put off.
    pub serves: Option<PathId>,
}

#[derive(Clone, Copy)]
pub struct AutomatonProduct<'a> {
    pub arena: &'a Arena,
    pub automaton: &'a Automaton<Mdd>,
}

impl<'a> AutomatonProduct<'a> {
    pub fn edges(self, node: Location) -> &'a [Edge<Mdd>] {
        &self.automaton.edges[node]
    }

    pub fn self_loop(self, node: Location) -> Option<&'a Edge<Mdd>> {
        self.edges(node).iter().find(|edge| edge.to == node)
    }

    /// The pairs of `among` from which the passage leads into `goal`.
    pub fn before(
        self,
        by: ProductSteps<'_>,
        goal: &Region,
        among: &Region,
    ) -> Result<Region, Stop> {
        let mut sources: BTreeMap<Location, Region> = BTreeMap::new();
        for (node, states) in among.iter() {
            for edge in self.edges(node).iter().filter(|edge| goal.at(edge.to).is_some()) {
                let states = states.and(edge.label.serving(by.serves))?;
                sources.entry(edge.to).or_default().add(node, states)?;
            }
        }
        let (arena, mut found) = (self.arena, Region::default());
        for (node, states) in goal.iter() {
            if let Some(sources) = sources.get(&node).filter(|sources| !sources.is_empty()) {
                let before = arena.before_by(&by.edges.rounds, states, &arena.reachable)?;
                found.add_all(&sources.map(|_, states| states.and(&before))?)?;
            }
        }
        Ok(found)
    }

    /// The pairs to which the passage leads from `region`.
    pub fn after(self, by: ProductSteps<'_>, region: &Region) -> Result<Region, Stop> {
        let mut leaving = Region::default();
        for (node, states) in region.iter() {
            for edge in self.edges(node) {
                leaving.add(edge.to, states.and(edge.label.serving(by.serves))?)?;
            }
        }
        leaving.map(|_, states| self.arena.after_by(&by.edges.rounds, states))
    }

    /// `found`, and the pairs from which a path within `within` leads to it.
    pub fn reaching(self, mut found: Region, within: &Region) -> Result<Region, Stop> {
        let mut entries: BTreeMap<Location, Vec<_>> = BTreeMap::new();
        for (from, states) in within.iter() {
            for edge in self.edges(from).iter().filter(|edge| edge.to != from) {
                entries.entry(edge.to).or_default().push((from, states, edge));
            }
        }
        let mut pending: BTreeSet<Location> = found.iter().map(|(node, _)| node).collect();
        while let Some(node) = pending.pop_last() {
            if let Some((states, edge)) = within.at(node).zip(self.self_loop(node)) {
                let closed = self.arena.until(&states.and(&edge.label.states)?, &found.0[&node])?;
                found.add(node, closed)?;
            }
            let mut open = Region::default();
            for &(from, states, edge) in entries.get(&node).into_iter().flatten() {
                open.add(from, states.and(&edge.label.states)?)?;
            }
            let open = open.minus(&found)?;
            if !open.is_empty() {
                let before = self.arena.before(&found.0[&node], &self.arena.reachable)?;
                let more = open.map(|_, states| states.and(&before))?;
                pending.extend(more.iter().map(|(from, _)| from));
                found.add_all(&more)?;
            }
        }
        Ok(found)
    }
}
