//! How much memory there is, and how much this process holds.

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

/// For a system that does not say how much it has.
const ASSUMED_FREE: u64 = 4 << 30;

/// Three quarters of what is free, on the machine or in the container, whichever is less.
pub fn safe_share() -> u64 {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let free = if system.total_memory() == 0 || system.available_memory() == 0 {
        ASSUMED_FREE
    } else {
        // A cgroup's `free_memory` leaves out its page cache, which the kernel would give up.
        let in_cgroup = system.cgroup_limits().map(|it| it.total_memory.saturating_sub(it.rss));
        system.available_memory().min(in_cgroup.unwrap_or(u64::MAX))
    };
    free / 4 * 3
}

#[derive(Default)]
pub struct Gauge(System);

impl Gauge {
    /// Zero on a system that does not say.
    pub fn resident_bytes(&mut self) -> u64 {
        let Ok(pid) = sysinfo::get_current_pid() else { return 0 };
        let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
        self.0.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory);
        self.0.process(pid).map_or(0, sysinfo::Process::memory)
    }
}
