//! One round of a team's game, played out on the explicit successors of each state.

use std::collections::{BTreeMap, BTreeSet};

use refine_lang::model::{AtomId, Module, Value, VarId};

use super::explicit::Set;
use crate::differential::reference::graph::StateGraph;

/// Whether the new value of `var` must wait for one of `atoms`.
fn waits_for(module: &Module, var: VarId, atoms: &BTreeSet<AtomId>) -> bool {
    let mut owners = module.atom_ids().filter(|&atom| module[atom].controls.contains(&var));
    owners.any(|owner| {
        atoms.contains(&owner) || module[owner].awaits.iter().any(|&v| waits_for(module, v, atoms))
    })
}

/// In turn, the variables that the opponents show and those that the team then sets.
fn turns(module: &Module, team: &[AtomId]) -> Vec<Vec<VarId>> {
    let awaited: Vec<VarId> = team.iter().flat_map(|&atom| module[atom].awaits.clone()).collect();
    let mut unmoved: BTreeSet<AtomId> = team.iter().copied().collect();
    let mut turns = Vec::new();
    while !unmoved.is_empty() {
        let mut known: Vec<VarId> =
            awaited.iter().copied().filter(|&var| !waits_for(module, var, &unmoved)).collect();
        turns.push(known.clone());
        let is_ready = |atom: &&AtomId, known: &[VarId]| {
            module[**atom].awaits.iter().all(|var| known.contains(var))
        };
        while let Some(&atom) = unmoved.iter().find(|atom| is_ready(atom, &known)) {
            known.extend(&module[atom].controls);
            unmoved.remove(&atom);
        }
        turns.push(known);
    }
    turns
}

pub fn can_force(graph: &StateGraph, team: &[AtomId], goal: &Set) -> Set {
    let turns = turns(&graph.module, team);
    let wins_from = |state: usize| wins(graph, &turns, graph.successors(Some(state)), goal);
    (0..graph.states().len()).map(wins_from).collect()
}

fn wins(graph: &StateGraph, turns: &[Vec<VarId>], outcomes: &[usize], goal: &Set) -> bool {
    let Some((vars, later)) = turns.split_first() else {
        return outcomes.iter().all(|&state| goal[state]);
    };
    let mut options: BTreeMap<Vec<Value>, Vec<usize>> = BTreeMap::new();
    for &state in outcomes {
        let values = vars.iter().map(|var| graph.states()[state][var.index()]).collect();
        options.entry(values).or_default().push(state);
    }
    let mut results = options.values().map(|outcomes| wins(graph, later, outcomes, goal));
    if later.len() % 2 == 0 { results.any(|wins| wins) } else { results.all(|wins| wins) }
}
