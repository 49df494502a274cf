//! How likely a search over single states is to end, which its share of the time follows.

use crate::schedule::{Monitor, tuning};

pub struct Prospects {
    promise: f64,
    widest_layer: usize,
    is_narrowing: bool,
}

impl Default for Prospects {
    fn default() -> Self {
        Self { promise: 1.0, widest_layer: 0, is_narrowing: false }
    }
}

impl Prospects {
    /// All states up to some depth have been met, of which so many are at that depth.
    pub fn note_layer(&mut self, width: usize) {
        self.is_narrowing = width < self.widest_layer;
        self.widest_layer = self.widest_layer.max(width);
    }

    /// It has met so many states, and listed so many rounds after so many of them.
    pub fn note(&mut self, states: usize, (rounds, expanded): (usize, usize), monitor: &Monitor) {
        let promise =
            tuning::promise_of_listing(states, rounds / expanded.max(1), self.is_narrowing);
        if promise != self.promise {
            monitor.reweigh(promise / std::mem::replace(&mut self.promise, promise));
        }
    }
}
