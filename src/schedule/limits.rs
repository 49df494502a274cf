//! What a job may use.

use std::num::NonZero;
use std::time::Duration;

use super::tuning;

/// What a job may use. The default is no time limit, 4 GiB and all cores.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Counted from when the [`Monitor`](super::Monitor) is made.
    pub time: Option<Duration>,
    /// In bytes, for all engines together.
    pub memory: u64,
    /// How many engines may run at once. With one, every run gives the same result.
    pub jobs: NonZero<usize>,
    /// The bytes of address space that the process may have, if the system limits that. Stacks and
    /// stores of diagrams then reserve less, and what they reserve counts as memory.
    pub address_space: Option<u64>,
}

impl Default for Limits {
    fn default() -> Self {
        let jobs = std::thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN);
        Self { time: None, memory: tuning::DEFAULT_MEMORY, jobs, address_space: None }
    }
}

impl Limits {
    /// The size of a stack for the work.
    pub fn stack_bytes(&self) -> usize {
        let share =
            self.address_space.map_or(u64::MAX, |all| all / tuning::STACKS_IN_ADDRESS_SPACE);
        super::threads::STACK_BYTES.min(usize::try_from(share).unwrap_or(usize::MAX))
    }
}
