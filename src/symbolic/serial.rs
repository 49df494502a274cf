//! Showing that actions that happen at once reach nothing new, without taking the full image.
//!
//! Say a move *spoils* another if, in some state of a set, both can be taken but the second is gone
//! after the first. If spoiling forms no cycle, then among any moves taken at once there is one that
//! spoils none of the others. It can go first, and so on, one by one. So a set that is closed under
//! the single moves is closed under whole rounds.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use refine_lang::model::Time;
use rustc_hash::FxHashMap;

use crate::classes::sorted;
use crate::mdd::{Direction, Level, Mdd, Move};
use crate::schedule::Stop;

struct Conflict {
    spoiler: usize,
    spoiled: usize,
    states: Mdd,
}

/// Whether every choice of `moves`, at most one of each group, that can be taken at once in one of
/// `states` can also be taken one by one. No two groups write the same bit, and `states` is closed
/// under each move.
///
/// `states` may stand for a larger set, which meets a set just if `states` meets its `widened`.
pub fn can_go_one_by_one(
    moves: &[(usize, Move)],
    states: &Mdd,
    widened: impl Fn(&Mdd) -> Result<Mdd, Stop>,
) -> Result<bool, Stop> {
    if moves.iter().all(|(group, _)| *group == moves[0].0) {
        return Ok(true);
    }
    let mut writers: FxHashMap<Level, Vec<usize>> = FxHashMap::default();
    for (at, (_, step)) in moves.iter().enumerate() {
        step.written
            .list()
            .into_iter()
            .for_each(|level| writers.entry(level).or_default().push(at));
    }
    let mut conflicts = Vec::new();
    for (spoiled, (group, step)) in moves.iter().enumerate() {
        let support = step.relation.support();
        let spoilers = support.iter().filter_map(|level| writers.get(level)).flatten().copied();
        for spoiler in sorted(spoilers.filter(|&spoiler| moves[spoiler].0 != *group).collect()) {
            let states = spoiled_in(step, &moves[spoiler].1)?;
            if !states.is_empty() {
                conflicts.push(Conflict { spoiler, spoiled, states });
            }
        }
    }
    let suspects = on_cycles(conflicts.iter().collect());
    let sets = suspects.iter().map(|conflict| widened(&conflict.states));
    let arises = states.meets_each(&sets.collect::<Result<Vec<_>, _>>()?)?;
    let arising = suspects
        .into_iter()
        .zip(arises)
        .filter_map(|(conflict, arises)| arises.then_some(conflict));
    Ok(on_cycles(arising.collect()).is_empty())
}

/// The states in which `spoiler` can spoil `step`. They write different bits.
pub fn spoiled_in(step: &Move, spoiler: &Move) -> Result<Mdd, Stop> {
    let outcome = step.relation.support().into_iter().filter(|level| level.time() == Time::New);
    let gone_after = step.relation.complement()?.step(spoiler, Direction::Backward)?;
    step.relation.and_exists(&gone_after, &step.relation.space().levels(outcome)?)
}

fn on_cycles(mut conflicts: Vec<&Conflict>) -> Vec<&Conflict> {
    let edges = conflicts.iter().map(|conflict| (conflict.spoiler as u32, conflict.spoiled as u32));
    let graph: DiGraph<(), ()> = DiGraph::from_edges(edges);
    let mut component_of = vec![0; graph.node_count()];
    for (at, component) in kosaraju_scc(&graph).into_iter().enumerate() {
        component.into_iter().for_each(|node| component_of[node.index()] = at);
    }
    conflicts.retain(|conflict| component_of[conflict.spoiler] == component_of[conflict.spoiled]);
    conflicts
}
