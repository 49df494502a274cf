//! Showing that actions that happen at once reach nothing new, without taking the full image.
//!
//! Say a move *spoils* another if, in some state of a set, both can be taken but the second is gone
//! after the first. If spoiling forms no cycle, then among any moves taken at once there is one that
//! spoils none of the others. It can go first, and so on, one by one. So a set that is closed under
//! the single moves is closed under whole rounds.

use std::collections::BTreeMap;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use refine_lang::model::Time;
use rustc_hash::FxHashMap;

use crate::classes::sorted;
use crate::mdd::{Direction, Level, Levels, Mdd, Move};
use crate::schedule::{Stop, tuning};

/// An action of a list such that every round is at most one of each group, unless in its old state
/// two groups can set off one component.
pub struct GroupedMove {
    pub group: usize,
    /// Those of its `rounds` that change the state.
    pub step: Move,
    pub rounds: Mdd,
    /// The components that it sets off, if other groups may too. Sorted.
    pub contested: Vec<usize>,
}

impl GroupedMove {
    /// Whether a round may have both. If so, they write different bits.
    fn can_join(&self, other: &Self) -> bool {
        self.group != other.group
            && !self.contested.iter().any(|it| other.contested.binary_search(it).is_ok())
    }
}

struct Conflict {
    spoiler: usize,
    spoiled: usize,
    states: Mdd,
}

/// Whether every round from one of `states` is some `moves` that can also be taken one by one.
/// `states` is closed under each move.
///
/// `states` may stand for a larger set, which meets a set just if `states` meets its `widened`.
pub fn can_go_one_by_one(
    moves: &[GroupedMove],
    states: &Mdd,
    widened: impl Fn(&Mdd) -> Result<Mdd, Stop>,
) -> Result<bool, Stop> {
    if moves.iter().all(|it| it.group == moves[0].group) {
        return Ok(true);
    }
    let arise = |sets: Vec<&Mdd>| {
        states.meets_each(&sets.into_iter().map(&widened).collect::<Result<Vec<_>, _>>()?)
    };
    if arise(contests(moves)?.iter().collect())?.contains(&true) {
        return Ok(false);
    }
    let moves: Vec<&GroupedMove> = moves.iter().filter(|it| !it.step.relation.is_empty()).collect();
    let mut writers: FxHashMap<Level, Vec<usize>> = FxHashMap::default();
    for (at, GroupedMove { step, .. }) in moves.iter().enumerate() {
        step.written
            .list()
            .into_iter()
            .for_each(|level| writers.entry(level).or_default().push(at));
    }
    let mut conflicts = Vec::new();
    for (spoiled, own) in moves.iter().enumerate() {
        let support = own.step.relation.support();
        let spoilers = support.iter().filter_map(|level| writers.get(level)).flatten().copied();
        for spoiler in sorted(spoilers.filter(|&spoiler| own.can_join(moves[spoiler])).collect()) {
            let states = spoiled_in(&own.step, &moves[spoiler].step)?;
            if !states.is_empty() {
                conflicts.push(Conflict { spoiler, spoiled, states });
            }
        }
    }
    let suspects = on_cycles(conflicts.iter().collect());
    let arises = arise(suspects.iter().map(|conflict| &conflict.states).collect())?;
    let arising = suspects
        .into_iter()
        .zip(arises)
        .filter_map(|(conflict, arises)| arises.then_some(conflict));
    Ok(on_cycles(arising.collect()).is_empty())
}

/// For each component, the states in which two groups can set it off, if there are any.
fn contests(moves: &[GroupedMove]) -> Result<Vec<Mdd>, Stop> {
    let mut contenders: BTreeMap<usize, BTreeMap<usize, Vec<Mdd>>> = BTreeMap::new();
    for GroupedMove { group, rounds, contested, .. } in
        moves.iter().filter(|it| !it.contested.is_empty())
    {
        let enabled = rounds.exists(&new_levels(rounds)?)?;
        for &component in contested {
            contenders
                .entry(component)
                .or_default()
                .entry(*group)
                .or_default()
                .push(enabled.clone());
        }
    }
    let (space, mut contests) = (moves[0].rounds.space(), Vec::new());
    for groups in contenders.into_values().filter(|groups| groups.len() > 1) {
        let (mut once, mut twice) = (space.constant(false), space.constant(false));
        for enabled in groups.into_values() {
            let enabled = space.any(enabled)?;
            (twice, once) = (twice.or(&once.and(&enabled)?)?, once.or(&enabled)?);
        }
        contests.extend((!twice.is_empty()).then_some(twice));
    }
    Ok(contests)
}

fn new_levels(rounds: &Mdd) -> Result<Levels, Stop> {
    rounds.space().levels(rounds.support().into_iter().filter(|level| level.time() == Time::New))
}

/// Whether that is quickly seen of `states` itself.
pub fn plainly_go_one_by_one(moves: &[GroupedMove], states: &Mdd) -> Result<bool, Stop> {
    let size = (states.size() + moves.len()) as u64;
    let budget = size * tuning::ONE_BY_ONE_STEPS_PER_NODE + tuning::ONE_BY_ONE_STEPS;
    let attempt = || can_go_one_by_one(moves, states, |set| Ok(set.clone()));
    Ok(states.space().within(budget, attempt)? == Some(true))
}

/// The states in which `spoiler` can spoil `step`. They write different bits.
pub fn spoiled_in(step: &Move, spoiler: &Move) -> Result<Mdd, Stop> {
    let gone_after = step.relation.complement()?.step(spoiler, Direction::Backward)?;
    step.relation.and_exists(&gone_after, &new_levels(&step.relation)?)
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
