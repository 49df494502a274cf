//! The reachable states of a module with free inputs, and the rounds between them.

use std::hash::Hash;

use refine_lang::model::{Module, Value, VarId};
use rustc_hash::FxHashMap;

use super::round::{Round, State};

/// A position in [`StateGraph::states`].
pub type StateId = usize;

/// Stands for a valuation of the latched scalars, which is all that the future depends on.
pub type Memory = usize;

/// Gives things the numbers 0, 1, 2, … in the order in which they are first seen.
#[derive(Clone)]
pub struct Numbering<T> {
    pub items: Vec<T>,
    numbers: FxHashMap<T, usize>,
}

impl<T: Clone + Eq + Hash> Numbering<T> {
    pub fn new() -> Self {
        Self { items: Vec::new(), numbers: FxHashMap::default() }
    }

    pub fn number(&mut self, item: T) -> usize {
        *self.numbers.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() - 1
        })
    }

    pub fn find(&self, item: &T) -> Option<usize> {
        self.numbers.get(item).copied()
    }
}

#[derive(Clone)]
pub struct StateGraph {
    pub module: Module,
    pub initial: Vec<StateId>,
    states: Numbering<State>,
    latched: Vec<VarId>,
    memories: Numbering<Vec<Value>>,
    /// By state.
    memory: Vec<Memory>,
    /// By memory.
    successors: Vec<Vec<StateId>>,
}

impl StateGraph {
    pub fn explore(module: &Module) -> Self {
        let is_read = |var: &VarId| module.atoms.iter().any(|atom| atom.reads.contains(var));
        let mut graph = Self {
            module: module.clone(),
            initial: Vec::new(),
            states: Numbering::new(),
            latched: module
                .var_ids()
                .filter(|var| is_read(var) && !module[*var].is_event())
                .collect(),
            memories: Numbering::new(),
            memory: Vec::new(),
            successors: Vec::new(),
        };
        graph.initial = graph.add(&Round::first(module));
        while let Some(state) = graph.states().get(graph.memory.len()).cloned() {
            let memory = graph.memories.number(graph.latched_values(&state));
            graph.memory.push(memory);
            if memory == graph.successors.len() {
                let successors = graph.add(&Round::after(module, &state));
                graph.successors.push(successors);
            }
        }
        graph
    }

    fn add(&mut self, round: &Round<'_>) -> Vec<StateId> {
        round.outcomes().into_iter().map(|state| self.states.number(state)).collect()
    }

    fn latched_values(&self, state: &State) -> Vec<Value> {
        self.latched.iter().map(|var| state[var.index()]).collect()
    }

    pub fn states(&self) -> &[State] {
        &self.states.items
    }

    pub fn memory(&self, state: StateId) -> Memory {
        self.memory[state]
    }

    /// The states after one more round; `None` stands for the time before round 0.
    pub fn successors(&self, state: Option<StateId>) -> &[StateId] {
        state.map_or(&self.initial, |state| &self.successors[self.memory[state]])
    }

    /// The number of reachable valuations of the latched scalars.
    pub fn state_count(&self) -> usize {
        self.memories.items.len()
    }

    /// Whether every state allows a round in which nothing changes and no event occurs.
    pub fn can_idle(&self) -> bool {
        self.states().iter().enumerate().all(|(id, state)| {
            let resting =
                |var: VarId| if self.module[var].is_event() { 0 } else { state[var.index()] };
            let same = self.states.find(&self.module.var_ids().map(resting).collect());
            same.is_some_and(|same| self.successors(Some(id)).contains(&same))
        })
    }

    /// The states of a run from round 0, or else the first round that the module cannot take.
    pub fn follow(&self, run: &[State]) -> Result<Vec<StateId>, usize> {
        let mut path: Vec<StateId> = Vec::new();
        for (round, state) in run.iter().enumerate() {
            let possible = self.successors(path.last().copied());
            path.push(self.states.find(state).filter(|id| possible.contains(id)).ok_or(round)?);
        }
        Ok(path)
    }

    /// The same graph without the rounds after the states in which a latched scalar has this value.
    pub fn ending_at(&self, var: VarId, value: Value) -> Self {
        let mut graph = self.clone();
        for (state, &memory) in self.states().iter().zip(&self.memory) {
            graph.successors[memory].retain(|_| state[var.index()] != value);
        }
        graph
    }

    /// The same graph without the rounds in which several atoms change a latched scalar or issue
    /// an event.
    pub fn interleaved(&self) -> Self {
        let mut graph = self.clone();
        for (successors, old) in graph.successors.iter_mut().zip(&self.memories.items) {
            successors.retain(|&new| {
                let new = &self.states()[new];
                let moves = |var: &VarId| match self.latched.iter().position(|other| other == var) {
                    Some(at) => old[at] != new[var.index()],
                    None => self.module[*var].is_event() && new[var.index()] == 1,
                };
                self.module.atoms.iter().filter(|atom| atom.controls.iter().any(moves)).count() <= 1
            });
        }
        graph
    }
}
