//! The account of the memory that is in use.

use super::{Limits, tuning};

#[derive(Default)]
pub(super) struct Pool {
    pub(super) held: u64,
    /// The stacks of the workers, where address space is scarce.
    pub(super) stacks: u64,
}

impl Pool {
    pub fn has_room_for_stack(&self, limits: &Limits) -> bool {
        limits.address_space.is_none() || self.stacks < limits.memory / tuning::STACKS_IN_MEMORY
    }

    pub fn add_stack(&mut self, limits: &Limits) {
        self.stacks += limits.address_space.map_or(0, |_| limits.stack_bytes() as u64);
    }

    pub fn drop_stacks(&mut self) {
        self.stacks = 0;
    }
}
