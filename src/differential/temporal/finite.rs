//! Invariants, "reachable" and "never stuck", on explicit states.

use refine_lang::model::Module;

use super::explicit::{Set, fixpoint, is_true, not};
use super::syntax::{Formula, Property};
use crate::differential::reference::graph::StateGraph;
use crate::differential::reference::round::{Round, State};

/// The last round of a shortest run that breaks the property or, for `reachable`, fulfils it.
pub fn settled_in(
    graph: &StateGraph,
    Property { keyword, formula, .. }: &Property,
) -> Option<usize> {
    let states = graph.states();
    let after = |state: usize| graph.successors(Some(state)).iter().map(|&next| &states[next]);
    let those = |test: &dyn Fn(usize) -> bool| (0..states.len()).map(test).collect::<Set>();
    let holds = those(&|at| is_true(formula, &states[at], &states[at]));
    match *keyword {
        "reachable" => distance(graph, holds),
        "inv" => distance(graph, not(holds)),
        "step" => {
            let leaves = |at: usize| after(at).any(|new| !is_true(formula, &states[at], new));
            distance(graph, those(&leaves)).map(|round| round + 1)
        }
        _ => {
            let moves = |at: usize| after(at).any(|new| is_lively(&graph.module, &states[at], new));
            let can_move = fixpoint(those(&moves), |known| {
                those(&|at| known[at] || graph.successors(Some(at)).iter().any(|&next| known[next]))
            });
            distance(graph, not(can_move))
        }
    }
}

fn is_lively(module: &Module, old: &State, new: &State) -> bool {
    module
        .atoms
        .iter()
        .flat_map(|atom| &atom.controls)
        .any(|&var| new[var.index()] != if module[var].is_event() { 0 } else { old[var.index()] })
}

pub fn distance(graph: &StateGraph, goal: Set) -> Option<usize> {
    let mut layer = graph.initial.clone();
    (0..graph.states().len()).find(|_| {
        let is_there = layer.iter().any(|&state| goal[state]);
        layer = layer.iter().flat_map(|&state| graph.successors(Some(state))).copied().collect();
        layer.sort_unstable();
        layer.dedup();
        is_there
    })
}

pub fn is_inductive(module: &Module, formula: &Formula) -> bool {
    let holds = |state: &State| is_true(formula, state, state);
    let valuations = module.vars.iter().fold(vec![State::new()], |starts, var| {
        let extended =
            |start: State| (0..=var.sort.max()).map(move |v| [&start[..], &[v]].concat());
        starts.into_iter().flat_map(extended).collect()
    });
    let keeps = |old: &State| Round::after(module, old).outcomes().iter().all(holds);
    Round::first(module).outcomes().iter().all(holds)
        && valuations.iter().filter(|old| holds(old)).all(keeps)
}
