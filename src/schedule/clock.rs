//! Work, and time measured in it.

use std::ops::{Add, AddAssign, Div, Mul, Sub};
use std::time::{Duration, Instant};

/// An amount of work, in the nanoseconds that it typically takes. Unlike time, it is the same on
/// every run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fuel(u64);

impl Fuel {
    pub const ZERO: Self = Self(0);

    pub const fn nanos(nanos: u64) -> Self {
        Self(nanos)
    }

    pub const fn micros(micros: u64) -> Self {
        Self(micros * 1_000)
    }

    pub const fn millis(millis: u64) -> Self {
        Self(millis * 1_000_000)
    }

    pub fn as_f64(self) -> f64 {
        self.0 as f64
    }
}

impl From<Duration> for Fuel {
    fn from(time: Duration) -> Self {
        Self(u64::try_from(time.as_nanos()).unwrap_or(u64::MAX))
    }
}

impl Add for Fuel {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Fuel {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// Never less than nothing.
impl Sub for Fuel {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Mul<usize> for Fuel {
    type Output = Self;

    fn mul(self, times: usize) -> Self {
        Self(self.0.saturating_mul(times as u64))
    }
}

impl Div<u64> for Fuel {
    type Output = Self;

    fn div(self, parts: u64) -> Self {
        Self(self.0 / parts)
    }
}

/// It counts fuel while tasks run one at a time, and wall time once they run side by side.
#[derive(Default)]
pub(super) struct Clock {
    /// The work that all tasks have reported.
    work: Fuel,
    /// When tasks began to run side by side, with the work up to then.
    parallel_since: Option<(Instant, Fuel)>,
}

/// It passes once both have been reached. The work makes a short one reliable on a busy machine.
#[derive(Clone, Copy, Debug)]
pub(super) struct Deadline {
    time: Fuel,
    work: Fuel,
}

impl Clock {
    pub fn now(&self) -> Fuel {
        self.parallel_since.map_or(self.work, |(since, before)| before + since.elapsed().into())
    }

    pub fn after(&self, time: Fuel, work: Fuel) -> Deadline {
        Deadline { time: self.now() + time, work: self.work + work }
    }

    pub fn has_passed(&self, deadline: Option<Deadline>) -> bool {
        deadline.is_some_and(|it| self.work >= it.work && self.now() >= it.time)
    }

    pub fn is_parallel(&self) -> bool {
        self.parallel_since.is_some()
    }

    pub fn go_parallel(&mut self) {
        self.parallel_since.get_or_insert_with(|| (Instant::now(), self.work));
    }

    /// What a task is charged for work that it reports as `fuel` and that took `time`.
    pub fn charge(&mut self, fuel: Fuel, time: Duration) -> Fuel {
        self.work += fuel;
        if self.is_parallel() { time.into() } else { fuel }
    }
}
