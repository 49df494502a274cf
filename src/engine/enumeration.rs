//! Breadth-first search over single states, for models with few of them.
//!
//! Against Spec, each state of Impl comes with the set of states that Spec can be in. One that was
//! met with a subset is skipped: De Wulf, Doyen, Henzinger and Raskin, "Antichains" (CAV 2006).

use std::sync::Arc;

use super::Product;
use super::subsets::{Subset, Subsets};
use crate::explicit::{Halt, Lister, Machine, StateTable, Successor, Wanted};
use crate::interpret::Partial;
use crate::schedule::{Monitor, Stop, tuning};
use crate::system::{System, Violation};

/// What a listing of all pairs has shown.
pub enum Listed {
    Included,
    /// A shortest run of Impl that Spec cannot follow.
    Unmatched(Violation),
}

/// A state of Impl with a set of Spec's.
#[derive(Clone, Copy)]
struct Node {
    state: u32,
    subset: Subset,
    /// The node before it, unless that is none, and the label of the round between.
    origin: (u32, u32),
    /// The node before it that has the same state.
    sibling: u32,
}

const NONE: u32 = u32::MAX;

/// Nothing if the rounds are too many to list.
fn unless_too_wide<T>(result: Result<T, Halt>) -> Result<Option<T>, Stop> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Halt::TooWide) => Ok(None),
        Err(Halt::Stopped(stop)) => Err(stop),
    }
}

/// The more states it has met, the less likely a search is to see the last of them.
fn lose_hope(before: usize, after: usize, monitor: &Monitor) {
    if after.max(1).ilog2() > before.max(1).ilog2() && after >= tuning::FEW_STATES {
        monitor.reweigh(tuning::PROMISE_OF_TWICE_THE_STATES);
    }
}

/// The number of reachable states.
pub fn count(system: &Arc<System>, monitor: &Monitor) -> Result<Option<usize>, Stop> {
    let machine = Machine::new(system, &Wanted::default(), monitor)?;
    let mut lister = Lister::new(&machine, tuning::MOST_TRIES, monitor);
    let (mut states, mut lease, mut from) =
        (StateTable::new(machine.state_words()), monitor.lease(), None::<Vec<u64>>);
    for next in 0.. {
        let before = states.count();
        if unless_too_wide(
            lister.list(from.as_deref(), &[], &mut |round| _ = states.insert(round.state)),
        )?
        .is_none()
        {
            return Ok(None);
        }
        lose_hope(before, states.count(), monitor);
        lease.hold(states.bytes())?;
        if next == states.count() {
            break;
        }
        states.get(next as u32).clone_into(from.get_or_insert_default());
    }
    Ok(Some(states.count()))
}

pub fn search(product: &Product, monitor: &Monitor) -> Result<Option<Listed>, Stop> {
    let [imp, spec] = &product.machines([&[], &[]], monitor)?;
    let search = Search {
        imp,
        stutters: product.stutters,
        lister: Lister::new(imp, tuning::MOST_TRIES, monitor),
        subsets: Subsets::new(spec, product.stutters, tuning::MOST_TRIES, monitor),
        states: StateTable::new(imp.state_words()),
        latest: Vec::new(),
        nodes: Vec::new(),
    };
    unless_too_wide(search.run(monitor))
}

struct Search<'a> {
    imp: &'a Machine,
    stutters: bool,
    lister: Lister<'a>,
    subsets: Subsets<'a>,
    states: StateTable,
    /// For each state, the last node that has it.
    latest: Vec<u32>,
    nodes: Vec<Node>,
}

impl Search<'_> {
    fn run(mut self, monitor: &Monitor) -> Result<Listed, Halt> {
        let (mut lease, mut found, mut old) = (monitor.lease(), Vec::new(), Vec::new());
        let (mut rounds, mut end_of_layer) = (0, 0);
        for at in std::iter::once(NONE).chain(0..NONE) {
            let from = self.nodes.get(at as usize).copied();
            if at != NONE && from.is_none() {
                break;
            }
            if at == end_of_layer {
                (rounds, end_of_layer) = (rounds + 1, self.nodes.len() as u32);
                monitor.note_safe_rounds(rounds);
            }
            from.iter().for_each(|node| self.states.get(node.state).clone_into(&mut old));
            let silence = from.filter(|_| self.stutters).map(|_| self.imp.silence_after(&old));
            self.lister.list(from.map(|_| &old[..]), &[], &mut |round| {
                let is_silent = silence.as_deref() == Some(round.label);
                if !is_silent || round.state != old {
                    let label =
                        if is_silent { NONE } else { self.subsets.labels.insert(round.label).0 };
                    found.push((self.states.insert(round.state).0, label));
                }
            })?;
            let before = self.nodes.len();
            self.latest.resize(self.states.count(), NONE);
            for (state, label) in found.drain(..) {
                let subset = match from {
                    Some(node) if label == NONE => node.subset,
                    _ => self.subsets.after(from.map(|node| node.subset), label)?,
                };
                let node = Node {
                    state,
                    subset,
                    origin: (at, label),
                    sibling: self.latest[state as usize],
                };
                if subset == Subset::EMPTY {
                    let rounds = self.retrace(node)?;
                    return Ok(Listed::Unmatched(Violation { rounds, claim: 0, shortest: true }));
                }
                self.add(node, monitor)?;
            }
            lose_hope(before, self.nodes.len(), monitor);
            lease.hold(
                self.states.bytes()
                    + self.subsets.bytes()
                    + 2 * (self.nodes.capacity() * size_of::<Node>()) as u64,
            )?;
        }
        Ok(Listed::Included)
    }

    fn add(&mut self, node: Node, monitor: &Monitor) -> Result<(), Stop> {
        let mut siblings = std::iter::successors(self.nodes.get(node.sibling as usize), |it| {
            self.nodes.get(it.sibling as usize)
        });
        let mut work = 0;
        let is_covered = siblings.any(|it| {
            work += 1;
            it.subset == node.subset || self.subsets.is_within(it.subset, node.subset)
        });
        if !is_covered {
            self.latest[node.state as usize] = self.nodes.len() as u32;
            self.nodes.push(node);
        }
        if work > 1 { monitor.spend(tuning::LISTING_PER_CHOICE * work) } else { Ok(()) }
    }

    fn retrace(&mut self, last: Node) -> Result<Vec<Partial>, Halt> {
        let (mut rounds, mut next) = (Vec::new(), Some(last));
        while let Some(Node { state, origin: (origin, label), .. }) = next {
            next = self.nodes.get(origin as usize).copied();
            let old = next.map(|node| self.states.get(node.state));
            let label = match old {
                Some(old) if label == NONE => self.imp.silence_after(old),
                _ => self.subsets.labels.get(label).to_vec(),
            };
            let is_wanted = |round: &Successor<'_>| {
                round.state == self.states.get(state) && round.label == label
            };
            rounds.push(self.lister.find(old, is_wanted)?);
        }
        rounds.reverse();
        Ok(rounds)
    }
}
