//! The list of engines for a safety question, and the race between them.

use std::sync::{Arc, Mutex, PoisonError};

use refine_lang::model::{AtomKind, Expr, NodeKind, Symmetry};

use super::{
    Answer, Engine, Invariant, Problem, Reduce, Search, Strategy, Variant, bounded, breadth_first,
    enumeration, ic3, induction, next, random, saturation,
};
use crate::error::Abort;
use crate::schedule::{Contender, Grace, Monitor, Share, Stop, tuning};
use crate::system::{Claim, Safety, System, Violation};

/// The interface of every engine for a safety question. Variants differ in their variable order or
/// their seed.
type EngineFn = fn(&Problem, Variant, &Monitor) -> Result<Answer, Abort>;

#[derive(Clone, Copy)]
struct Entry {
    name: &'static str,
    run: EngineFn,
    share: Share,
    /// Whether a second variant could do better than the first.
    varies: bool,
}

const SATURATION: Entry =
    Entry { name: "saturation", run: saturation::search, share: tuning::SATURATION, varies: true };
const FORWARD: Entry =
    Entry { name: "forward", run: breadth_first::forward, share: tuning::FORWARD, varies: true };
const BACKWARD: Entry =
    Entry { name: "backward", run: breadth_first::backward, share: tuning::BACKWARD, varies: true };
const NEXT: Entry = Entry { name: "next", run: next::search, share: tuning::NEXT, varies: false };
const BOUNDED: Entry =
    Entry { name: "bounded", run: bounded::search, share: tuning::BOUNDED, varies: false };
const INDUCTION: Entry =
    Entry { name: "induction", run: induction::search, share: tuning::INDUCTION, varies: false };
const IC3: Entry = Entry { name: "IC3", run: ic3::search, share: tuning::IC3, varies: true };
const RANDOM: Entry =
    Entry { name: "random", run: random::search, share: tuning::RANDOM, varies: true };

const EXPLICIT: Entry =
    Entry { name: "explicit", run: enumeration::search, share: tuning::EXPLICIT, varies: false };
const WALKS: Entry =
    Entry { name: "walks", run: enumeration::sample, share: tuning::WALKS, varies: false };

/// Each engine by its name, and whether it ends on a problem that holds.
#[cfg(test)]
pub fn all() -> impl Iterator<Item = (&'static str, EngineFn, bool)> {
    let all =
        [SATURATION, FORWARD, BACKWARD, NEXT, BOUNDED, INDUCTION, IC3, RANDOM, EXPLICIT, WALKS]
            .into_iter();
    all.map(|entry| (entry.name, entry.run, entry.share.role == crate::schedule::Role::Decider))
}

/// The engines that the strategy allows, the likeliest to answer soon first.
fn entries(system: &System, strategy: Strategy, monitor: &Monitor) -> Result<Vec<Entry>, Stop> {
    let is_in_lockstep = is_in_lockstep(system, monitor)?;
    let paced =
        |entry: Entry, share: Share| if is_in_lockstep { Entry { share, ..entry } } else { entry };
    let forward = paced(FORWARD, tuning::FORWARD_IN_LOCKSTEP);
    let backward = paced(BACKWARD, tuning::BACKWARD_IN_LOCKSTEP);
    let bounded = paced(BOUNDED, tuning::BOUNDED_IN_LOCKSTEP);
    let ic3 = paced(IC3, tuning::IC3_IN_LOCKSTEP);
    let mut diagrams = match strategy.search {
        _ if !strategy.allows_diagrams() => Vec::new(),
        Search::Auto if is_in_lockstep => vec![backward, forward, SATURATION],
        Search::Auto => vec![SATURATION, forward, backward],
        Search::Saturation => vec![Entry { run: saturation::search_anyhow, ..SATURATION }],
        Search::Forward => vec![forward],
        Search::Backward => vec![backward],
    };
    let asks_for_next = system.module.nodes.iter().any(|node| node.kind == NodeKind::Next);
    match strategy.reduce {
        _ if diagrams.is_empty() => {}
        Reduce::None => {}
        Reduce::Auto if strategy.search != Search::Auto => {}
        Reduce::Auto if !asks_for_next => diagrams.push(NEXT),
        Reduce::Auto | Reduce::Next => {
            diagrams.insert(0, Entry { share: tuning::NEXT_ON_REQUEST, ..NEXT })
        }
    }
    if !strategy.allows_solver() {
        return Ok(diagrams);
    }
    let solver = vec![INDUCTION, ic3, bounded];
    // Where many bits all move in every round, the solver is often done before a diagram is built.
    let mut entries = match is_in_lockstep && system.bits(system.vars()) > tuning::FEW_BITS {
        true => [solver, diagrams].concat(),
        false => [diagrams, solver].concat(),
    };
    // Most faults show in the first few random runs.
    entries.insert(1, RANDOM);
    Ok(entries)
}

/// Whether, as far as the text tells, any round may change much of the state.
fn is_in_lockstep(system: &System, monitor: &Monitor) -> Result<bool, Stop> {
    if system.module.atoms.iter().any(|atom| atom.kind == AtomKind::Lazy) {
        return Ok(false);
    }
    let actions = system.actions(&mut |_, _| Ok(false), monitor)?;
    Ok(actions.is_none_or(|actions| actions.locality() < tuning::LEAST_LOCALITY))
}

/// Races the engines, and gives `accept` each answer as it comes. The first that it accepts ends
/// the race. None if it accepts none, or if no engine that the strategy allows suits the problem.
pub fn decide<T: Send>(
    problem: &Problem,
    strategy: Strategy,
    monitor: &Monitor,
    accept: impl Fn(Answer) -> Result<Option<T>, Abort> + Sync,
) -> Result<Option<T>, Abort> {
    let is_trivial = |claim: &Claim| [&claim.init, &claim.update] == [&Expr::truth(true); 2];
    if problem.system.claims.iter().all(is_trivial) {
        return accept(Answer::Holds(Invariant::Clauses { excluded: Vec::new(), depth: 0 }));
    }
    let (mut entries, accept) = (entries(&problem.system, strategy, monitor)?, &accept);
    if strategy.engine == Engine::Explicit || strategy.allows_listing() && problem.is_worth_listing
    {
        entries.insert(entries.len().min(1), EXPLICIT);
        entries.push(WALKS);
    }
    // There are enough variants for every core to have one.
    let varied = entries.iter().filter(|entry| entry.varies).count().max(1);
    let mut contenders = Vec::new();
    for variant in Variant::all(monitor.limits().jobs.get().div_ceil(varied).max(2)) {
        for &Entry { name, run, share, .. } in
            entries.iter().filter(|it| it.varies || variant.0 == 0)
        {
            let contend = move || match run(problem, variant, monitor)? {
                Answer::GaveUp => Ok(None),
                answer => {
                    problem.note_answer(&answer);
                    accept(answer)
                }
            };
            contenders.push(Contender::new(
                variant.name(name),
                tuning::share_of_variant(share, variant.0),
                contend,
            ));
        }
    }
    monitor.race(&contenders, tuning::SET_UP_PER_TERM * problem.system.size)
}

/// The first answer, whose run need not be a shortest.
pub fn find_violation(
    safety: &Safety,
    strategy: Strategy,
    monitor: &Monitor,
) -> Result<Answer, Abort> {
    let problem = Problem::new(safety, monitor)?;
    Ok(decide(&problem, strategy, monitor, |answer| Ok(Some(answer)))?.unwrap_or(Answer::GaveUp))
}

/// The same, but once there is a run, the engines go on to look for a shorter one while the grace
/// lasts, or without one to the end.
pub fn find_shortest_violation(
    safety: &Safety,
    symmetries: Arc<[Symmetry]>,
    strategy: Strategy,
    grace: Option<&Grace>,
    monitor: &Monitor,
) -> Result<Answer, Abort> {
    let (mut problem, best) = (Problem::new(safety, monitor)?, Mutex::new(None::<Violation>));
    (problem.symmetries, problem.is_worth_listing) = (symmetries, true);
    monitor.scope(|scope| {
        let accept = |answer| match answer {
            Answer::Fails(found) if !found.shortest => {
                let rounds = found.rounds.len();
                let mut best = best.lock().unwrap_or_else(PoisonError::into_inner);
                *best = best.take().filter(|best| best.rounds.len() <= rounds).or(Some(found));
                scope.wind_down(rounds, grace);
                Ok(None)
            }
            answer => Ok(Some(answer)),
        };
        let mut result = decide(&problem, strategy, monitor, accept);
        if matches!(result, Ok(None)) && strategy.engine == Engine::Explicit {
            result = decide(&problem, Strategy::default(), monitor, accept);
        }
        match (result, best.lock().unwrap_or_else(PoisonError::into_inner).take()) {
            (Ok(Some(Answer::Holds(_))), Some(_)) => Err(Abort::fault("two engines disagree")),
            (Ok(None) | Err(Abort::Stopped(_)), Some(best)) => Ok(Answer::Fails(Violation {
                shortest: best.rounds.len() <= scope.depth() + 1,
                ..best
            })),
            (result, _) => result.map(|answer| answer.unwrap_or(Answer::GaveUp)),
        }
    })
}
