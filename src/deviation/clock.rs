//! When timers may and must run out.
//!
//! The time of a round may be known only within bounds. A timer is then early or late only if it is
//! so for every time within them.

use std::time::Duration;

use refine_lang::model::{Module, Sort, VarId};

use super::clauses::ClauseRef;
use super::terms::TermRef;

/// The earliest and the latest that something may be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Interval {
    pub from: Duration,
    pub to: Duration,
}

impl Interval {
    pub fn meets(self, other: Self) -> bool {
        self.from <= other.to && other.from <= self.to
    }

    pub fn hull(self, other: Self) -> Self {
        Self { from: self.from.min(other.from), to: self.to.max(other.to) }
    }
}

/// A timer with a duration, after which some action is taken.
pub struct Timer {
    pub var: VarId,
    pub name: String,
    pub runs_for: Interval,
    pub clause: ClauseRef,
    /// Whether a round starts or stops it.
    pub is_assigned: TermRef,
    /// The values of the turn in which it runs out.
    pub turns: Vec<u64>,
}

/// A timer that runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Alarm {
    pub started: Interval,
    /// Whether its deadline has passed, and been dealt with.
    pub is_overdue: bool,
}

impl Timer {
    pub fn earliest(&self, alarm: Alarm) -> Duration {
        alarm.started.from + self.runs_for.from
    }

    pub fn deadline(&self, alarm: Alarm) -> Option<Duration> {
        (!alarm.is_overdue).then(|| alarm.started.to + self.runs_for.to)
    }
}

/// A timer that ran out too early, or not by its deadline.
#[derive(Clone, Debug)]
pub struct Mistiming {
    pub timer: String,
    pub is_early: bool,
    pub started: Duration,
    /// The earliest time or the deadline.
    pub due: Duration,
    /// When it ran out, or still had not.
    pub seen: Duration,
}

/// The timers that a clock bears on, with how long they run.
pub fn timers(module: &Module) -> impl Iterator<Item = (VarId, Interval)> {
    let actions = || module.network.processes.iter().flat_map(|it| &it.actions);
    module.var_ids().filter_map(move |var| {
        let Sort::Timer(Some(duration)) = module[var].sort else { return None };
        let [from, to] = [duration.least, duration.most].map(|it| Duration::from_millis(it.into()));
        actions().any(|it| it.timer == Some(var)).then_some((var, Interval { from, to }))
    })
}

pub fn is_timed(module: &Module) -> bool {
    timers(module).next().is_some()
}

/// As in "1.25 s", to the microsecond.
pub fn seconds(time: Duration) -> String {
    let digits = format!("{}.{:06}", time.as_secs(), time.subsec_micros());
    format!("{} s", digits.trim_end_matches('0').trim_end_matches('.'))
}
