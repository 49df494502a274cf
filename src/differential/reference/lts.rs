//! A module as an observer sees it: a labelled transition system with one move for each round.

use std::collections::{BTreeMap, BTreeSet};

use refine_lang::model::{Module, Var, VarId};

use super::graph::{Memory, Numbering, StateGraph, StateId};
use super::round::State;

/// Whether the observer notices silent rounds: under `trace` it does, under `stutter` it does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Silence {
    Counts,
    Hidden,
}

/// The values of the observables, as the digits of one number.
pub type Observation = u128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Label {
    Silent,
    Shows(Observation),
}

/// The scalars of a module that are observed.
pub struct View(Vec<(VarId, Var)>);

impl View {
    pub fn new(module: &Module, observed: &[VarId]) -> Self {
        let bits: usize = observed.iter().map(|&var| module[var].sort.bits()).sum();
        assert!(bits < Observation::BITS as usize, "too many observables");
        Self(observed.iter().map(|&var| (var, module[var].clone())).collect())
    }

    pub fn observe(&self, state: &State) -> Observation {
        self.digits(state, |_| true)
    }

    /// What a silent round after `state` would show: the same values, and no event.
    fn at_rest(&self, state: &State) -> Observation {
        self.digits(state, |var| !var.is_event())
    }

    fn digits(&self, state: &State, counts: impl Fn(&Var) -> bool) -> Observation {
        self.0.iter().fold(0, |number, (id, var)| {
            let digit = if counts(var) { state[id.index()] } else { 0 };
            (number << var.sort.bits()) | Observation::from(digit)
        })
    }

    /// The label of a round from `old`, which is `None` for round 0.
    pub fn label(&self, old: Option<&State>, new: &State, silence: Silence) -> Label {
        let shown = self.observe(new);
        let silent =
            silence == Silence::Hidden && old.is_some_and(|old| self.at_rest(old) == shown);
        if silent { Label::Silent } else { Label::Shows(shown) }
    }

    pub fn labels(&self, run: &[State], silence: Silence) -> Vec<Label> {
        let before = |round: usize| run[..round].last();
        (0..run.len()).map(|round| self.label(before(round), &run[round], silence)).collect()
    }
}

/// A class of states that have the same moves.
pub type Node = usize;

/// The node before round 0.
pub const START: Node = 0;

pub struct Lts {
    /// By node.
    pub moves: Vec<BTreeMap<Label, BTreeSet<Node>>>,
    /// By node, one of its states; `None` for [`START`].
    pub examples: Vec<Option<StateId>>,
}

impl Lts {
    pub fn new(graph: &StateGraph, view: &View, silence: Silence) -> Self {
        let states = graph.states();
        // A state's moves depend on its memory and, to tell which are silent, on what it shows.
        let class = |state: StateId| -> Option<(Memory, Observation)> {
            let shown = if silence == Silence::Hidden { view.at_rest(&states[state]) } else { 0 };
            Some((graph.memory(state), shown))
        };
        let mut nodes = Numbering::new();
        nodes.number(None);
        let mut lts = Self { moves: Vec::new(), examples: vec![None] };
        while let Some(&old) = lts.examples.get(lts.moves.len()) {
            let mut moves: BTreeMap<Label, BTreeSet<Node>> = BTreeMap::new();
            for &new in graph.successors(old) {
                let node = nodes.number(class(new));
                if node == lts.examples.len() {
                    lts.examples.push(Some(new));
                }
                let label = view.label(old.map(|old| &states[old]), &states[new], silence);
                moves.entry(label).or_default().insert(node);
            }
            lts.moves.push(moves);
        }
        lts
    }

    pub fn targets(&self, node: Node, label: Label) -> impl Iterator<Item = Node> {
        self.moves[node].get(&label).into_iter().flatten().copied()
    }

    /// Every move from `node`.
    pub fn edges(&self, node: Node) -> impl Iterator<Item = (Label, Node)> {
        let moves = self.moves[node].iter();
        moves.flat_map(|(&label, targets)| targets.iter().map(move |&target| (label, target)))
    }
}
