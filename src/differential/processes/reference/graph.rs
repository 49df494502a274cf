//! The reachable states of a network, and the rounds between them.

use std::collections::{BTreeMap, BTreeSet};

use super::frame::Mishap;
use super::round::{Network, Slot, State};
use super::value::Value;
use crate::differential::reference::graph::{Numbering, StateId};
use crate::differential::reference::lts::{Label, Lts, Node, Silence};

/// The label of a round that breaks down.
pub const BREAKDOWN: Label = Label::Shows(u128::MAX);

/// A state as a report shows it: each innermost element with its name, without any path, in order.
pub type Appearance = Vec<(String, Value)>;

#[derive(Default)]
pub struct Outcomes {
    pub states: Vec<StateId>,
    pub mishaps: BTreeSet<Mishap>,
}

pub struct Graph {
    pub slots: Vec<Slot>,
    states: Numbering<State>,
    /// By state, the number of the valuation of its latched slots, from 1.
    memory: Vec<usize>,
    /// By that number, and first those of round 0.
    outcomes: Vec<Outcomes>,
}

impl Graph {
    /// None if the budget of the network runs out.
    pub fn explore(network: &Network) -> Option<Self> {
        let slots = network.slots.clone();
        let mut graph =
            Self { slots, states: Numbering::new(), memory: Vec::new(), outcomes: Vec::new() };
        let mut memories = Numbering::new();
        memories.number(None);
        graph.add(network, &[]);
        while let Some(state) = graph.states.items.get(graph.memory.len()) {
            let latched = state.iter().zip(&graph.slots).filter(|it| it.1.is_latched);
            let memory = memories.number(Some(latched.map(|it| it.0.clone()).collect::<State>()));
            graph.memory.push(memory);
            if memory == graph.outcomes.len() {
                graph.add(network, &graph.at_rest(state));
            }
            network.budget.spend(4).then_some(())?;
        }
        (!network.budget.is_spent()).then_some(graph)
    }

    fn add(&mut self, network: &Network, old: &[Value]) {
        let (states, mishaps) = network.outcomes(old);
        network.budget.spend(8 * states.len());
        let states = states.into_iter().map(|it| self.states.number(it)).collect();
        self.outcomes.push(Outcomes { states, mishaps });
    }

    fn at_rest(&self, state: &State) -> State {
        let rest = |(value, slot): (&Value, &Slot)| {
            if slot.port.ty.is_event() { Value::Absent } else { value.clone() }
        };
        state.iter().zip(&self.slots).map(rest).collect()
    }

    /// `None` stands for the time before round 0.
    pub fn after(&self, state: Option<StateId>) -> &Outcomes {
        &self.outcomes[state.map_or(0, |state| self.memory[state])]
    }

    pub fn state_count(&self) -> usize {
        self.outcomes.len() - 1
    }

    pub fn can_idle(&self) -> bool {
        self.states.items.iter().enumerate().all(|(id, state)| {
            let same = self.states.find(&self.at_rest(state));
            same.is_some_and(|same| self.after(Some(id)).states.contains(&same))
        })
    }

    /// The earliest round that can break down.
    pub fn breaks_down_in(&self) -> Option<usize> {
        let (mut seen, mut frontier) = (BTreeSet::from([0]), vec![0]);
        for round in 0.. {
            if frontier.iter().any(|&it| !self.outcomes[it].mishaps.is_empty()) {
                return Some(round);
            }
            let next = frontier.iter().flat_map(|&it| &self.outcomes[it].states);
            frontier = next.map(|&it| self.memory[it]).filter(|&it| seen.insert(it)).collect();
            if frontier.is_empty() {
                break;
            }
        }
        None
    }

    pub fn appearance(&self, state: StateId) -> Appearance {
        let names = self.slots.iter().map(|it| it.port.name.rsplit('/').next().unwrap().to_owned());
        let mut shown: Appearance = names.zip(self.states.items[state].iter().cloned()).collect();
        shown.sort();
        shown
    }

    /// By state, the numbers of what it shows of the named slots, and of what a silent round would.
    pub fn view(&self, names: &[&str], shown: &mut Numbering<State>) -> Vec<(usize, usize)> {
        let slot = |name: &&str| self.slots.iter().position(|it| it.port.name == *name).unwrap();
        let slots: Vec<usize> = names.iter().map(slot).collect();
        let mut number =
            |state: &State| shown.number(slots.iter().map(|&it| state[it].clone()).collect());
        self.states.items.iter().map(|it| (number(it), number(&self.at_rest(it)))).collect()
    }

    /// Without the rounds that break down.
    pub fn lts(&self, view: &[(usize, usize)], silence: Silence) -> Lts {
        let mut nodes = Numbering::new();
        nodes.number(None);
        let mut lts = Lts { moves: Vec::new(), examples: vec![None] };
        while lts.moves.len() < lts.examples.len() {
            let old = lts.examples[lts.moves.len()];
            let mut moves = BTreeMap::<Label, BTreeSet<Node>>::new();
            for &new in &self.after(old).states {
                let resting = (silence == Silence::Hidden).then_some(view[new].1);
                let node = nodes.number(Some((self.memory[new], resting)));
                lts.examples.extend((node == lts.examples.len()).then_some(Some(new)));
                moves.entry(label(view, old, new, silence)).or_default().insert(node);
            }
            lts.moves.push(moves);
        }
        lts
    }
}

pub fn label(
    view: &[(usize, usize)],
    old: Option<StateId>,
    new: StateId,
    silence: Silence,
) -> Label {
    let is_silent = silence == Silence::Hidden && old.is_some_and(|old| view[old].1 == view[new].0);
    if is_silent { Label::Silent } else { Label::Shows(view[new].0 as u128) }
}
