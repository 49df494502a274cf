//! How much memory there is, and how much this process holds.

use sysinfo::{MemoryRefreshKind, Process, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::schedule::Limits;

/// Below this the program itself hardly fits.
pub const LEAST: u64 = 16 << 20;
/// A machine that is full for a moment must not turn every small check into "unknown".
const FLOOR: u64 = 256 << 20;
/// The address space for the program, the model and the first threads.
const BASE_ADDRESS_SPACE: u64 = 128 << 20;
/// For a system that does not say how much it has.
const ASSUMED_FREE: u64 = 4 << 30;

/// The limits for work that may use `wanted` bytes, or by default three quarters of what is free.
/// They are lowered to what the machine has, and to what the system lets this process reserve.
pub fn limits(wanted: Option<u64>) -> Limits {
    let (total, free) = total_and_free();
    let address_space = address_space();
    let reservable =
        address_space.map_or(u64::MAX, |all| all.saturating_sub(BASE_ADDRESS_SPACE) / 4 * 3);
    let memory = wanted.map_or(share(total, free), |wanted| wanted.min(total)).min(reservable);
    Limits { memory: memory.max(LEAST), address_space, ..Limits::default() }
}

/// What `ulimit -v` and `ulimit -d` allow, if either sets a limit. It allocates nothing.
#[cfg(unix)]
pub fn address_space() -> Option<u64> {
    use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit};
    let limits = [Resource::RLIMIT_AS, Resource::RLIMIT_DATA].into_iter().flat_map(getrlimit);
    let limit = limits.map(|(soft, _)| soft).filter(|&soft| soft != RLIM_INFINITY).min()?;
    // glibc would reserve 64 MiB for each thread that allocates.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only sets a parameter of the allocator, which may be done at any time.
    unsafe {
        nix::libc::mallopt(nix::libc::M_ARENA_MAX, 1)
    };
    Some(limit)
}

#[cfg(not(unix))]
pub fn address_space() -> Option<u64> {
    None
}

/// From the machine and the control groups that this process is in.
fn total_and_free() -> (u64, u64) {
    let mut gauge = Gauge::default();
    let own_group = gauge.own_process().and_then(Process::cgroup_limits);
    let Some(system) = &mut gauge.0 else { return (ASSUMED_FREE, ASSUMED_FREE) };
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
    (total, free)
}

/// Three quarters of what is free, but no less than the floor if there is that much in all.
fn share(total: u64, free: u64) -> u64 {
    (free / 4 * 3).max(FLOOR.min(total / 4 * 3)).max(LEAST)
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
