//! Calls work off when sifting has found a far better order for the diagrams that it holds.

use super::kernel::Kernel;
use super::sift::Sifter;
use super::{Bit, Space};
use crate::error::Abort;
use crate::schedule::{Monitor, Stop, tuning};

/// How soon, and for how long, a search is sifted.
#[derive(Clone, Copy)]
pub enum Sifting {
    /// For saturation, whose diagrams are small beside its work, and so cheap to sift.
    Early,
    Late,
}

impl Sifting {
    /// The steps before the first attempt.
    pub fn patience(self, monitor: &Monitor) -> u64 {
        match self {
            Self::Early => monitor.tuning().first_sifting,
            Self::Late => monitor.tuning().first_sifting * tuning::LATE_SIFTING,
        }
    }

    fn nodes_per_step(self) -> u64 {
        match self {
            Self::Early => tuning::SIFTED_PER_STEP_EARLY,
            Self::Late => tuning::SIFTED_PER_STEP_LATE,
        }
    }
}

/// An order to start again in.
pub struct BetterOrder {
    pub order: Vec<Bit>,
    /// The steps that the work should get in it before it is sifted again.
    pub patience: u64,
}

impl Space {
    /// Runs `work`, and sifts its diagrams after `patience` steps and then ever more seldom.
    pub fn unless_reordered<T>(
        &self,
        sifting: Sifting,
        patience: u64,
        work: impl FnOnce() -> Result<T, Abort>,
    ) -> Result<Result<T, BetterOrder>, Abort> {
        self.inspect(|kernel| {
            kernel.workspace.sifted_per_step = sifting.nodes_per_step();
            kernel.sift_after(patience);
        });
        let result = work();
        let better = self.inspect(|kernel| {
            kernel.sift_after(u64::MAX);
            kernel.workspace.better_order.take()
        });
        match (result, better) {
            (Err(Abort::Stopped(Stop::Yield)), Some(order)) => {
                self.monitor().check()?;
                Ok(Err(BetterOrder { order, patience: self.steps() + self.steps() / 2 }))
            }
            (result, _) => result.map(Ok),
        }
    }

    /// The steps until the diagrams are next sifted.
    pub(super) fn steps_until_sifting(&self) -> u64 {
        self.inspect(|kernel| kernel.workspace.next_sifting.saturating_sub(kernel.workspace.steps))
    }
}

impl Kernel<'_, '_> {
    fn sift_after(&mut self, steps: u64) {
        self.workspace.next_sifting = self.workspace.steps.saturating_add(steps);
    }

    /// Once it has found a better order, it fails whenever it is called, and that is at every operation.
    #[cold]
    pub fn sift(&mut self) -> Result<(), Stop> {
        if self.workspace.better_order.is_some() {
            return Err(Stop::Yield);
        }
        let (steps, monitor) = (self.workspace.steps, self.workspace.monitor.clone());
        self.sift_after(steps * tuning::SIFTING_PAUSE);
        let budget = steps * self.workspace.sifted_per_step;
        let mut roots: Vec<_> = self.roots.borrow().keys().copied().collect();
        roots.extend(&self.workspace.pinned);
        let size = self.size(roots.iter().copied());
        let is_thin = size < self.layout.order.len() * monitor.tuning().thin_diagrams;
        if is_thin || size as u64 * tuning::LEAST_SIFTED_PER_NODE > budget.max(tuning::LEAST_SIFTED)
        {
            return Ok(());
        }
        let mut lease = monitor.lease();
        lease.hold_nodes(size as u64 * Sifter::BYTES_PER_NODE, size)?;
        let mut sifter = Sifter::new(self.store, self.layout, roots);
        sifter.sift(budget, &monitor)?;
        if (sifter.size() as f64) < size as f64 * monitor.tuning().reordering_below {
            self.workspace.better_order = Some(sifter.order(self.layout));
            self.workspace.next_sifting = 0;
            return Err(Stop::Yield);
        }
        self.workspace.sifted_per_step = self.workspace.sifted_per_step.div_ceil(2);
        Ok(())
    }
}
