//! How much memory there is, and how much this process holds.

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

/// Below this the program itself hardly fits.
pub const LEAST: u64 = 16 << 20;
/// The address space for the threads' stacks and the allocator's arenas.
const THREAD_RESERVATIONS: u64 = 640 << 20;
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
