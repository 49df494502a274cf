//! What a survey is after, and what it has found.

use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use refine_lang::Diagnostic;
use refine_lang::model::Value;
use refine_lang::source::Sources;

use super::twins::Twins;
use crate::classes::sorted;
use crate::deviation::clauses::Clause;
use crate::deviation::incident::{Deviation, Incident};
use crate::deviation::observation::{ObservationKind, Setup};
use crate::deviation::oracle::Oracle;
use crate::deviation::rounds::RoundSolver;
use crate::deviation::terms::TermTable;
use crate::deviation::tracking::{Fate, Tracking};
use crate::deviation::waivers::Waivers;
use crate::engine::Strategy;
use crate::error::Abort;
use crate::interpret::{self, State};
use crate::refinement::{Counterexample, Impasse, Pair};
use crate::schedule::Stop;

/// The values of the scalars of Impl that are latched or observed.
pub type ImplState = Rc<[Value]>;

pub struct SurveyPlan {
    pub sources: Sources,
    pub waivers: Waivers,
    pub stutters: bool,
    pub strategy: Strategy,
    /// The survey ends with so many deviations that are not waived.
    pub most_deviations: usize,
    pub notes_requirements: bool,
    /// What the search that has got furthest knows, while they run.
    pub so_far: Mutex<Surveyed>,
}

impl SurveyPlan {
    pub fn take_so_far(&self) -> Surveyed {
        std::mem::take(&mut *self.so_far.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// A run whose other deviations are all waived.
#[derive(Clone, Debug)]
pub struct DeviantRun {
    pub deviation: Arc<Deviation>,
    pub counterexample: Counterexample,
}

#[derive(Debug, Default)]
pub struct Surveyed {
    pub runs: Vec<DeviantRun>,
    pub waived: Vec<Arc<Deviation>>,
    /// Each with whether some run obeys it.
    pub requirements: Vec<(Clause, bool)>,
    /// Whether all that was planned is found, and whether that is so of the deviations.
    pub is_complete: bool,
    pub has_every_deviation: bool,
    pub stop: Option<Stop>,
}

impl Surveyed {
    fn progress(&self) -> (bool, usize, usize, usize) {
        let obeyed = self.requirements.iter().filter(|it| it.1).count();
        (self.has_every_deviation, self.runs.len(), self.waived.len(), obeyed)
    }
}

pub struct Findings<'a> {
    pub pair: &'a Pair<'a>,
    pub plan: &'a SurveyPlan,
    pub oracle: Oracle,
    pub runs: Vec<DeviantRun>,
    /// Found by chance. Each is shown only if the search ends without a shortest one.
    pub longer_runs: Vec<DeviantRun>,
    pub has_every_deviation: bool,
    pub has_open_requirements: bool,
    pub twins: Twins,
}

impl<'a> Findings<'a> {
    pub fn new(pair: &'a Pair, plan: &'a SurveyPlan) -> Result<Self, Diagnostic> {
        let setup = Setup {
            notes_requirements: plan.notes_requirements,
            ..Setup::of_rounds(pair.spec, plan.stutters)
        };
        let oracle = Oracle::new(pair.spec, &plan.sources, setup, plan.waivers.clone())?;
        let (runs, longer_runs, has_every_deviation, has_open_requirements, twins) =
            Default::default();
        Ok(Self {
            pair,
            plan,
            oracle,
            runs,
            longer_runs,
            has_every_deviation,
            has_open_requirements,
            twins,
        })
    }

    /// Its states are [`ImplState`].
    pub fn solver_of_impl(&self) -> RoundSolver {
        let (imp, is_latched) = (self.pair.imp, self.pair.imp.latched());
        let kept = imp.var_ids().filter(|it| is_latched[it.index()]).chain(self.pair.observed());
        RoundSolver::new(Rc::new(imp.clone()), TermTable::default(), sorted(kept.collect()))
    }

    /// It grows with every find.
    pub fn count(&self) -> usize {
        let obeyed = self.oracle.is_obeyed.iter().filter(|&&it| it).count();
        self.runs.len() + self.longer_runs.len() + self.oracle.waived.len() + obeyed
    }

    /// Tells the plan, unless another search has got further.
    pub fn post(&self) {
        let found = self.surveyed();
        let mut known = self.plan.so_far.lock().unwrap_or_else(PoisonError::into_inner);
        if found.progress() >= known.progress() {
            *known = found;
        }
    }

    /// The longer runs of the deviations that have no shortest.
    pub fn unmatched(&self) -> impl Iterator<Item = &DeviantRun> {
        let all = self.longer_runs.iter();
        all.filter(|run| self.runs.iter().all(|it| it.deviation.id != run.deviation.id))
    }

    pub fn surveyed(&self) -> Surveyed {
        let runs = self.runs.iter().chain(self.unmatched()).take(self.plan.most_deviations);
        Surveyed {
            runs: runs.cloned().collect(),
            waived: self.oracle.waived.clone(),
            requirements: self.oracle.requirements(),
            has_every_deviation: self.has_every_deviation,
            ..Surveyed::default()
        }
    }

    pub fn has_enough(&self) -> bool {
        self.runs.len() >= self.plan.most_deviations
    }

    /// Follows one round of Impl, and tells what is wrong with it that is not waived.
    pub fn follow(
        &mut self,
        tracking: &mut Tracking,
        value: impl Fn(usize) -> Value,
    ) -> Option<Incident> {
        let seen =
            Vec::from_iter(self.pair.observables.iter().map(|var| var.map(|it| value(it.index()))));
        let (seen, mut incidents) =
            (self.oracle.observation(ObservationKind::Round, &seen, Duration::ZERO, 0), Vec::new());
        tracking.take(&mut self.oracle, seen, &mut incidents);
        if incidents.is_empty() && tracking.fate == Fate::Followed {
            self.twins.observe(&self.oracle, tracking, |var| value(var.index()));
        }
        incidents.pop()
    }

    pub fn is_news(&self, incident: &Incident, known: &[DeviantRun]) -> bool {
        known.len() < self.plan.most_deviations
            && incident.unwaived().any(|new| known.iter().all(|it| it.deviation.id != new.id))
    }

    /// Keeps a run of Impl for a deviation that is new.
    pub fn add(&mut self, states: Vec<State>, is_shortest: bool) -> Result<(), Abort> {
        let found = self.judged(states, is_shortest)?;
        keep_news(&mut self.runs, found);
        self.post();
        Ok(())
    }

    pub fn add_longer(&mut self, states: Vec<State>) -> Result<(), Abort> {
        let found = self.judged(states, false)?;
        keep_news(&mut self.longer_runs, found);
        self.post();
        Ok(())
    }

    /// Follows a run of Impl on the interpreter, up to its first deviations that are not waived.
    fn judged(&mut self, states: Vec<State>, is_shortest: bool) -> Result<Vec<DeviantRun>, Abort> {
        let mut run = interpret::replay(self.pair.imp, states).map_err(Abort::fault)?;
        let (mut tracking, last) = (Tracking::new(&self.oracle, 1), run.rounds.len() - 1);
        for at in 0..=last {
            let Some(incident) = self.follow(&mut tracking, |var| run.rounds[at].state[var]) else {
                continue;
            };
            run.rounds.truncate(at + 1);
            let (_, impasse) =
                incident.refused.clone().ok_or_else(|| Abort::fault("an untimed run is late"))?;
            let Impasse { states: spec_states, all_states: all_spec_states } = impasse;
            let counterexample =
                Counterexample { run, shortest: is_shortest, spec_states, all_spec_states };
            let with_run = |it: &Arc<Deviation>| DeviantRun {
                deviation: it.clone(),
                counterexample: counterexample.clone(),
            };
            return Ok(incident.unwaived().map(with_run).collect());
        }
        Ok(Vec::new())
    }
}

fn keep_news(known: &mut Vec<DeviantRun>, found: Vec<DeviantRun>) {
    for run in found {
        if known.iter().all(|it| it.deviation.id != run.deviation.id) {
            known.push(run);
        }
    }
}
