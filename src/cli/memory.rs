//! How much memory there is, and how much this process holds.

use sysinfo::{MemoryRefreshKind, Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// Below this the program itself hardly fits.
pub const LEAST: u64 = 16 << 20;
/// A machine that is full for a moment must not turn every small check into "unknown".
const FLOOR: u64 = 256 << 20;
/// The address space for the threads' stacks and the allocator's arenas.
const THREAD_RESERVATIONS: u64 = 640 << 20;
/// For a system that does not say how much it has.
const ASSUMED_FREE: u64 = 4 << 30;

/// The default limit, from the machine and the control groups that this process is in.
pub fn safe_share() -> u64 {
    let mut gauge = Gauge::default();
    let own_group = gauge.own_process().and_then(Process::cgroup_limits);
    let Some(system) = &mut gauge.0 else { return share(ASSUMED_FREE, ASSUMED_FREE) };
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let (mut total, mut free) = match system.total_memory() {
        0 => (ASSUMED_FREE, ASSUMED_FREE),
        total => (total, system.available_memory()),
    };
    for group in own_group.into_iter().chain(system.cgroup_limits()) {
        total = total.min(group.total_memory);
        // A group's `free_memory` leaves out its page cache, which the kernel would give up.
        free = free.min(group.total_memory.saturating_sub(group.rss));
    }
    share(total, free)
}

/// Three quarters of what is free, but no less than the floor if there is that much in all.
fn share(total: u64, free: u64) -> u64 {
    (free / 4 * 3).max(FLOOR.min(total / 4 * 3)).max(LEAST)
}

/// `wanted`, lowered to what the system lets this process reserve. The diagram store reserves its
/// share at once, and a refusal there, as under `ulimit -v`, would abort.
pub fn reservable(wanted: u64) -> u64 {
    let can_reserve = |bytes: u64| {
        let mut probe: Vec<u8> = Vec::new();
        let granted = usize::try_from(bytes).is_ok_and(|it| probe.try_reserve_exact(it).is_ok());
        // The pages are never touched, and the optimiser would drop the request.
        std::hint::black_box(probe);
        granted
    };
    let mut bytes = wanted;
    while bytes > LEAST && !can_reserve(bytes.saturating_add(THREAD_RESERVATIONS)) {
        bytes = bytes / 4 * 3;
    }
    bytes
}

/// It is empty on a system that `sysinfo` does not know.
pub struct Gauge(Option<System>);

impl Default for Gauge {
    fn default() -> Self {
        Self(System::new().ok())
    }
}

impl Gauge {
    /// Zero on a system that does not say.
    pub fn resident_bytes(&mut self) -> u64 {
        self.own_process().map_or(0, Process::memory)
    }

    fn own_process(&mut self) -> Option<&Process> {
        let (system, pid) = (self.0.as_mut()?, sysinfo::get_current_pid().ok()?);
        let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory);
        system.process(pid)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_limit_has_a_floor_that_fits_in_the_container() {
        let in_mebibytes = |total: u64, free: u64| share(total << 20, free << 20) >> 20;
        assert_eq!(in_mebibytes(8192, 4096), 3072);
        assert_eq!(in_mebibytes(8192, 0), 256);
        assert_eq!(in_mebibytes(128, 1), 96);
        assert_eq!(in_mebibytes(8, 0), 16);
    }
}
