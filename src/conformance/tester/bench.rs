//! The program, the specification and the virtual clock, in step.
//!
//! Diagrams follow the specification, since they are exact for any gaps and serve the steering. The
//! oracle catches up where more is asked: for a deviation, for the time, or for several messages.

use std::time::Duration;

use fastrand::Rng;
use refine_lang::model::{Class, Module};

use super::plan::TestPlan;
use super::program::{Halt, Program};
use crate::conformance::environment::Environment;
use crate::conformance::judged::Judging;
use crate::coverage::latched;
use crate::deviation::{Fate, Incident, ObservationKind, Oracle, Setup, Tracking};
use crate::error::Abort;
use crate::interpret::Partial;
use crate::refinement::{Macrostate, Relation, Tracker};
use crate::schedule::{Monitor, Stop};
use crate::traces::LogEntry;

/// The least step of the clock.
const TICK: Duration = Duration::from_millis(1);
/// Waits while no timer runs, in which a program might act although it should not.
const IDLE_WAITS: [Duration; 3] = [TICK, Duration::from_secs(1), Duration::from_secs(100)];

/// What the program is given next.
#[derive(Clone)]
pub(super) struct Stimulus {
    pub inputs: Partial,
    /// How much time should pass first. Less may.
    pub wait: Duration,
}

pub(super) enum Played {
    /// With rounds that the specification has followed, each with the macrostate before it.
    Followed(Vec<(Macrostate, Partial)>),
    Deviant(Incident),
    /// The run cannot go on, through no fault that counts.
    Ended,
}

pub(super) struct Bench<'a> {
    pub program: &'a mut dyn Program,
    pub tracker: Tracker<'a>,
    /// Before the last entry of the log if that could not be followed, and otherwise after it.
    pub macrostate: Macrostate,
    pub log: Vec<LogEntry>,
    pub oracle: Oracle,
    pub environment: Option<(Environment<'a>, Macrostate)>,
    pub lost_runs: usize,
    pub monitor: &'a Monitor,
    tracking: Tracking,
    /// How many entries of the log the oracle has seen.
    judged: usize,
}

impl<'a> Bench<'a> {
    /// The second module is the specification with only the inputs that are not barred.
    pub fn new(
        [spec, restricted]: [&'a Module; 2],
        plan: &TestPlan,
        judging: &'a Judging,
        program: &'a mut dyn Program,
        monitor: &'a Monitor,
    ) -> Result<Self, Abort> {
        let tracker = Tracker::new(restricted, plan.relation, latched(spec), monitor)?;
        let setup = Setup {
            is_timed: judging.has_a_clock(spec),
            ..Setup::of_rounds(spec, plan.relation == Relation::Stutter)
        };
        let oracle = judging.oracle(spec, setup)?;
        let environment =
            judging.environment(spec, monitor)?.map(|it| (it.start(), it)).map(|(at, it)| (it, at));
        let (macrostate, tracking) = (tracker.start(), Tracking::new(&oracle, usize::MAX));
        Ok(Self {
            program,
            tracker,
            macrostate,
            log: Vec::new(),
            oracle,
            environment,
            lost_runs: 0,
            monitor,
            tracking,
            judged: 0,
        })
    }

    pub fn restart(&mut self) {
        (self.macrostate, self.judged) = (self.tracker.start(), 0);
        self.tracking = Tracking::new(&self.oracle, usize::MAX);
        self.environment.iter_mut().for_each(|(environment, at)| *at = environment.start());
        self.log.clear();
    }

    fn now(&self) -> Duration {
        self.log.last().and_then(|it| it.time).unwrap_or_default()
    }

    /// Whether no event occurs in it, and all else is as it was before.
    fn is_uneventful(&self, round: &Partial, before: Option<&LogEntry>) -> bool {
        let (spec, before) = (self.tracker.module, before.and_then(|it| it.parts.last()));
        spec.var_ids().zip(round).all(|(var, value)| match spec[var].is_event() {
            true => value.is_none_or(|it| it == 0),
            false => value.is_none() || before.is_some_and(|it| it[var.index()] == *value),
        })
    }

    /// Mostly up to just before a timer may run out, or up to a deadline.
    pub fn some_wait(&self, rng: &mut Rng) -> Duration {
        if !self.oracle.setup.is_timed {
            return Duration::ZERO;
        }
        let (now, due) = (self.now(), self.tracking.due_times(&self.oracle));
        let last_moment = due
            .iter()
            .filter_map(|it| it.0.checked_sub(now + TICK))
            .filter(|it| !it.is_zero())
            .min();
        let deadline =
            due.iter().filter_map(|it| it.1?.checked_sub(now)).min().map(|it| it.max(TICK));
        match (rng.u8(..8), last_moment, deadline) {
            (0, ..) => Duration::ZERO,
            (1 | 2, _, Some(most)) => Duration::from_millis(rng.u64(..=most.as_millis() as u64)),
            (3..6, Some(wait), _) | (_, _, Some(wait)) => wait,
            _ => IDLE_WAITS[rng.usize(..IDLE_WAITS.len())],
        }
    }

    /// Time passes only in a round without inputs. It stops at each deadline until the program has
    /// nothing more to do there, so a program that keeps its deadlines is never taken for late.
    fn time_of(&self, Stimulus { inputs, wait }: &Stimulus) -> Duration {
        let (now, Some((last, earlier))) = (self.now(), self.log.split_last()) else {
            return Duration::ZERO;
        };
        let is_at_rest = last.parts.iter().all(|it| self.is_uneventful(it, earlier.last()));
        let deadlines = self
            .tracking
            .due_times(&self.oracle)
            .into_iter()
            .filter_map(|it| it.1?.checked_sub(now));
        now + match deadlines.min() {
            _ if !self.is_uneventful(inputs, Some(last)) => Duration::ZERO,
            Some(Duration::ZERO) if is_at_rest => TICK.min(*wait),
            room => room.unwrap_or(*wait).min(*wait),
        }
    }

    pub fn play(&mut self, stimulus: &Stimulus) -> Result<Played, Halt> {
        self.monitor.check()?;
        if let Some((environment, at)) = &mut self.environment
            && environment.advance(at, &stimulus.inputs)?.is_none()
        {
            return Ok(Played::Ended);
        }
        let time = self.oracle.setup.is_timed.then(|| self.time_of(stimulus));
        let answer = self.program.play(self.macrostate.phase(), &stimulus.inputs, time);
        self.log.push(
            answer.clone().unwrap_or(LogEntry { parts: vec![stimulus.inputs.clone()], time }),
        );
        let entry = answer?;
        for part in &entry.parts {
            let Some((environment, at)) = &mut self.environment else { break };
            let Some(next) = environment.advance(at, part)? else { return Ok(Played::Ended) };
            *at = next;
        }
        let (mut at, mut followed) = (self.macrostate.clone(), Vec::new());
        let rounds = self.likeliest_rounds(&entry);
        let count = rounds.len();
        for round in rounds {
            let Some(next) = self.tracker.advance(&at, &round)? else { break };
            followed.push((std::mem::replace(&mut at, next), round));
        }
        let (is_whole, is_matched) = (entry.parts.len() == 1, followed.len() == count);
        let Setup { is_timed, notes_requirements, .. } = self.oracle.setup;
        let was_followed = self.tracking.fate == Fate::Followed;
        let mut incident = None;
        if !is_whole || !is_matched || is_timed || notes_requirements {
            incident = self.catch_up(is_whole && !is_matched)?;
        }
        let is_lost = self.tracking.fate == Fate::Lost;
        self.lost_runs +=
            usize::from(is_lost && was_followed && (is_timed || !is_whole || !is_matched));
        self.macrostate = match (incident, self.tracking.fate) {
            (Some(incident), _) => return Ok(Played::Deviant(incident)),
            (_, Fate::Followed | Fate::Lost) if is_whole && is_matched => at,
            (_, Fate::Followed) => self.tracker.among(&self.tracking.states(&self.oracle))?,
            (_, Fate::Cut | Fate::Lost) => return Ok(Played::Ended),
        };
        Ok(Played::Followed(followed))
    }

    /// Of several messages the first mostly answers the inputs, and each other has its own round.
    fn likeliest_rounds(&self, entry: &LogEntry) -> Vec<Partial> {
        let (spec, mut rounds) = (self.tracker.module, entry.parts.clone());
        if rounds.len() > 1 {
            let inputs = rounds.remove(0);
            let own = spec.var_ids().filter(|&var| spec[var].class == Class::External);
            own.for_each(|var| rounds[0][var.index()] = inputs[var.index()]);
        }
        rounds
    }

    /// `is_refused` if the diagrams know that no state can follow the last entry.
    fn catch_up(&mut self, is_refused: bool) -> Result<Option<Incident>, Stop> {
        let (mut incidents, last) = (Vec::new(), self.log.len() - 1);
        for (at, entry) in self.log.iter().enumerate().skip(self.judged) {
            if at == last && is_refused && !self.tracking.is_exact {
                let impasse = self.tracker.impasse(&self.macrostate)?;
                let parts = self.log[..last]
                    .iter()
                    .enumerate()
                    .flat_map(|(at, it)| it.parts.iter().map(move |part| (at, it.time, part)));
                let seen = parts.map(|(at, time, part)| {
                    self.oracle.observation(
                        ObservationKind::Round,
                        part,
                        time.unwrap_or_default(),
                        at,
                    )
                });
                self.tracking.resume(&self.oracle, &impasse, seen);
            }
            self.tracking.is_known_to_fail = at == last && is_refused;
            self.tracking.take_entry(&mut self.oracle, entry, at, &mut incidents);
        }
        self.judged = self.log.len();
        Ok(incidents.into_iter().next())
    }
}
