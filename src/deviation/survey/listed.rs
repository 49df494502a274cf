//! Breadth first through the pairs of a state of Impl and the hypotheses on Spec.

use refine_lang::model::{Value, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::findings::{Findings, ImplState};
use crate::classes::{distinct, sorted};
use crate::deviation::hypotheses::Hypothesis;
use crate::deviation::rounds::RoundSolver;

use crate::deviation::tracking::{Fate, Tracking};
use crate::error::Abort;
use crate::interpret::State;
use crate::schedule::{Monitor, tuning};

struct Visited {
    values: Option<ImplState>,
    /// A position among the trackings.
    tracking: usize,
    parent: usize,
}

/// Where the hypotheses go with one observation.
#[derive(Clone, Copy)]
enum Advance {
    To(usize),
    /// To no further round, since the run is cut or has a deviation that is not waived.
    Nowhere,
}

pub fn search(findings: &mut Findings, monitor: &Monitor) -> Result<bool, Abort> {
    let (imp, observed) = (findings.pair.imp, sorted(findings.pair.observed()));
    let is_latched = imp.latched();
    let mut solver = findings.solver_of_impl();
    let mut trackings = vec![Tracking::new(&findings.oracle, 1)];
    let mut numbers: FxHashMap<Vec<Hypothesis>, usize> = FxHashMap::default();
    let mut steps: FxHashMap<(usize, Vec<Value>), Advance> = FxHashMap::default();
    let (mut nodes, mut seen) =
        (vec![Visited { values: None, tracking: 0, parent: 0 }], FxHashSet::default());
    let (mut lease, mut bytes) = (monitor.lease(), 0);
    let cost = tuning::INTERPRETING_PER_COMMAND * (imp.vars.len() / 4 + 1);
    for at in 0.. {
        let Some(Visited { values, tracking, .. }) = nodes.get(at) else { break };
        let (tracking, mut rounds) = (*tracking, Vec::new());
        if !solver.for_each(values.as_deref(), 0, &mut |solver| rounds.push(solver.state())) {
            return Ok(false);
        }
        monitor.spend(cost * (rounds.len() + imp.atoms.len()))?;
        for values in distinct(rounds.into_iter()) {
            let key =
                (tracking, Vec::from_iter(observed.iter().map(|&var| values[solver.place(var)])));
            let advance = match steps.get(&key) {
                Some(&known) => known,
                None => {
                    monitor.spend(cost * (8 * trackings[tracking].hypotheses.len()))?;
                    let mut next = trackings[tracking].clone();
                    let incident =
                        findings.follow(&mut next, |var| values[solver.place(VarId::new(var))]);
                    if incident.as_ref().is_some_and(|it| findings.is_news(it, &findings.runs)) {
                        findings.add(run_to(&nodes, at, &values, &mut solver), true)?;
                    }
                    next.hypotheses.sort_unstable();
                    bytes += 64 + size_of_val(&key.1[..]);
                    *steps.entry(key).or_insert(match next.fate {
                        Fate::Lost => return Ok(false),
                        _ if findings.has_enough() => return Ok(true),
                        Fate::Followed if incident.is_none() => Advance::To(
                            *numbers.entry(next.hypotheses.clone()).or_insert_with(|| {
                                bytes += 1024
                                    + next.hypotheses.len()
                                        * (256 + 8 * findings.oracle.solver.kept.len());
                                trackings.push(next);
                                trackings.len() - 1
                            }),
                        ),
                        _ => Advance::Nowhere,
                    })
                }
            };
            let Advance::To(tracking) = advance else { continue };
            let state = solver.kept.iter().zip(&*values).filter(|it| is_latched[it.0.index()]);
            if seen.insert((Box::<[Value]>::from_iter(state.map(|it| *it.1)), tracking)) {
                bytes += 128 + 2 * size_of_val(&*values);
                nodes.push(Visited { values: Some(values), tracking, parent: at });
            }
        }
        lease.hold(bytes as u64)?;
    }
    findings.has_every_deviation = true;
    Ok(true)
}

/// The whole states on the way through a node to one more round.
fn run_to(
    nodes: &[Visited],
    node: usize,
    last: &ImplState,
    solver: &mut RoundSolver,
) -> Vec<State> {
    let way = std::iter::successors(Some(node), |&at| (at > 0).then(|| nodes[at].parent));
    let mut path = Vec::from_iter(way.map(|at| nodes[at].values.clone()));
    path.reverse();
    path.push(Some(last.clone()));
    let whole = |pair: &[Option<ImplState>]| {
        let mut state = State::new();
        solver.for_each(pair[0].as_deref(), 0, &mut |solver| {
            if state.is_empty() && Some(solver.state()) == pair[1] {
                state.extend(solver.module.var_ids().map(|var| solver.round.get(var).unwrap_or(0)));
            }
        });
        state
    };
    path.windows(2).map(whole).collect()
}
