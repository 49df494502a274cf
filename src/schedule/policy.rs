//! What a task is charged: stride scheduling at each node of the tree, with weights that follow progress.
//!
//! Waldspurger and Weihl, "Stride scheduling" (1995).

use super::share::{Role, Share};
use super::{Fuel, tuning};

/// The contender that has searched deepest is the likeliest to find a shortest fault.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rank {
    Deepest,
    /// The deepest once there is a run, when nothing else counts.
    NearestToShortest,
    Other,
    /// It should have kept up with a rival, and is far behind.
    Lagging,
}

pub(super) struct Account {
    pub share: Share,
    /// The weight of the tasks that wait for something that this one builds.
    pub borrowed: f64,
    /// Its charges, each divided by its weight at the time. The sibling with the least is next.
    pub pass: f64,
    spent: Fuel,
    /// What it had spent when it last made progress.
    spent_at_progress: Fuel,
    /// Whether it has no steps by which to show progress, and goes by its promise instead.
    is_trusted: bool,
}

impl Account {
    pub fn new(share: Share) -> Self {
        Self {
            share,
            borrowed: 0.0,
            pass: 0.0,
            spent: Fuel::ZERO,
            spent_at_progress: Fuel::ZERO,
            is_trusted: false,
        }
    }

    pub fn charge(&mut self, amount: Fuel, rank: Rank) {
        let lead = match rank {
            Rank::Deepest => tuning::LEAD,
            Rank::NearestToShortest => tuning::LEAD_IN_SHORTENING,
            Rank::Other => 1.0,
            Rank::Lagging => tuning::LAG,
        };
        self.pass += amount.as_f64() / (self.share.weight * self.momentum() * lead + self.borrowed);
        self.spent += amount;
    }

    pub fn reweigh(&mut self, promise: f64) {
        self.share.weight *= promise;
        self.is_trusted = promise > 1.0;
    }

    pub fn note_progress(&mut self) {
        self.spent_at_progress = self.spent;
    }

    /// A search whose present step has taken longer than all before it is likely to be stuck. One
    /// that can only find faults grows less likely to, however well it gets on.
    fn momentum(&self) -> f64 {
        let earned = match self.share.role {
            _ if self.is_trusted => self.spent,
            Role::Decider => self.spent_at_progress * 2,
            Role::Refuter | Role::Sampler => Fuel::ZERO,
        };
        let patience = (earned + tuning::PATIENCE).as_f64();
        (patience / self.spent.as_f64().max(patience)).sqrt().max(tuning::LEAST_MOMENTUM)
    }

    /// Longer turns for a longer search, whose tables then stay in the processor's caches.
    pub fn turn(&self, shortest: Fuel) -> Fuel {
        (self.spent / 4).clamp(shortest, shortest * tuning::LONGEST_TURN_FACTOR)
    }
}
