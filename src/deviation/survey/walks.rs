//! Random steps of Impl, from the situations that Spec has seldom been in.
//!
//! They prove nothing, and their runs need not be shortest. But on wide data they meet most waived
//! deviations and most requirements in the time that an engine takes for one.

use std::rc::Rc;
use std::time::Duration;

use fastrand::Rng;
use refine_lang::model::{Class, Phase, VarId};
use rustc_hash::FxHashMap;

use super::findings::{Findings, ImplState};
use crate::deviation::tracking::{Fate, Tracking};
use crate::error::Abort;
use crate::interpret::{InputSpace, Partial, complete_rounds};
use crate::schedule::{Monitor, tuning};

/// The walks end after so many steps without news, and so many more for each before the last news.
const LEAST_PATIENCE: usize = 64;
const PATIENCE_PER_STEP: usize = 4;
const MOST_STEPS: usize = 1 << 17;
const MOST_CAMPS: usize = 1 << 11;
/// A camp moves to other data, by a run that is longer than its shortest by at most this.
const DETOUR: usize = 2;

/// A run, from its last round.
struct Trail {
    round: Partial,
    before: Option<Rc<Trail>>,
}

/// From where the walks go on in one situation of Spec.
struct Camp {
    end: Option<(ImplState, Rc<Trail>)>,
    tracking: Tracking,
    rounds: usize,
    fewest_rounds: usize,
    visits: usize,
}

pub fn roam(findings: &mut Findings, monitor: &Monitor) -> Result<(), Abort> {
    let (imp, mut solver) = (findings.pair.imp, findings.solver_of_impl());
    let (space, constants) = (InputSpace::new(imp, &[]), findings.oracle.constants());
    let inputs = Vec::from_iter(imp.var_ids().filter(|&it| imp[it].class == Class::External));
    let tracking = Tracking::new(&findings.oracle, 1);
    let mut camps = vec![Camp { end: None, tracking, rounds: 0, fewest_rounds: 0, visits: 0 }];
    let (mut numbers, mut rng) = (FxHashMap::<u64, usize>::default(), Rng::with_seed(0));
    let (mut known, mut last_news) = (findings.count(), 0);
    for step in 0..MOST_STEPS {
        if step > LEAST_PATIENCE * camps.len().min(16) + PATIENCE_PER_STEP * last_news {
            break;
        }
        monitor.spend(tuning::INTERPRETING_PER_COMMAND * (4 * imp.vars.len()))?;
        let drawn = [(); 2].map(|()| rng.usize(..camps.len()));
        let at = drawn.into_iter().min_by_key(|&it| camps[it].visits).unwrap_or(0);
        camps[at].visits += 1;
        let Camp { end, tracking, rounds, .. } = &camps[at];
        let (values, before) = end.clone().unzip();
        let phase = if end.is_some() { Phase::Update } else { Phase::Init };
        let mut wish = space.random(phase, before.as_ref().map(|it| &it.round), &mut rng);
        let mut near = findings.oracle.situation(tracking, Duration::ZERO).numbers;
        near.extend(rng.choose_multiple(constants.iter().copied(), 1));
        space.steer(&mut wish, &near, &mut rng);
        inputs.iter().for_each(|var| solver.shown[var.index()] = wish[var.index()]);
        let (mut taken, mut count) = (None, 0);
        solver.for_each_of_few(values.as_deref(), &mut |solver| {
            count += 1;
            if rng.usize(..count) == 0 {
                let round = imp.var_ids().map(|var| solver.round.get(var)).collect();
                taken = Some((solver.state(), round));
            }
        });
        let Some((values, round)) = taken else { continue };
        let (mut tracking, trail, rounds) = (tracking.clone(), Trail { round, before }, rounds + 1);
        let value = |var: usize| values[solver.place(VarId::new(var))];
        match findings.follow(&mut tracking, value) {
            Some(incident) if findings.is_news(&incident, &findings.longer_runs) => {
                let back = std::iter::successors(Some(&trail), |it| it.before.as_deref());
                let mut run = Vec::from_iter(back.map(|it| it.round.clone()));
                run.reverse();
                findings.add_longer(complete_rounds(imp, &run)?)?;
            }
            None if tracking.fate == Fate::Followed => {
                let control = findings.oracle.situation(&tracking, Duration::ZERO).control;
                let end = Some((values, Rc::new(trail)));
                let new = Camp { end, tracking, rounds, fewest_rounds: rounds, visits: 0 };
                match numbers.get(&control).map(|&it| &mut camps[it]) {
                    Some(old) if rounds <= old.fewest_rounds + DETOUR => {
                        let fewest_rounds = old.fewest_rounds.min(rounds);
                        *old = Camp { fewest_rounds, visits: old.visits, ..new };
                    }
                    None if numbers.len() < MOST_CAMPS => {
                        numbers.insert(control, camps.len());
                        camps.push(new);
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        if findings.count() > known {
            (known, last_news) = (findings.count(), step);
        }
    }
    Ok(())
}
