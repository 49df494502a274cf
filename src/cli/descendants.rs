//! The processes that this one starts, and those that they start in turn.
//!
//! A process group would miss a daemon, and cut the program off from the terminal.

use std::process::Child;
use std::thread;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System};

/// How long they have to tidy up after SIGTERM.
const NOTICE: Duration = Duration::from_millis(200);
/// One that runs as another user cannot be killed, however long we try.
const PATIENCE: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_millis(5);

pub struct Descendants {
    /// A shell can leave us children of its own, such as the `tee` of `2> >(tee log)`.
    inherited: FxHashSet<Pid>,
}

impl Descendants {
    pub fn from_now_on() -> Self {
        // An orphan then becomes our child, and not that of `init`.
        #[cfg(target_os = "linux")]
        nix::sys::prctl::set_child_subreaper(true).ok();
        let mut inherited = FxHashSet::default();
        let none = FxHashSet::default();
        Self { inherited: none.clone() }.visit(&none, |it| _ = inherited.insert(it.pid()));
        Self { inherited }
    }

    /// Asks them to end, and kills those that do not.
    pub fn end(&self) {
        let (since, mut seen) = (Instant::now(), FxHashSet::default());
        loop {
            let (waited, mut is_any_left) = (since.elapsed(), false);
            let is_first_look = seen.is_empty();
            self.visit(&seen.clone(), |process| {
                is_any_left = true;
                seen.insert(process.pid());
                if waited >= NOTICE || is_first_look && process.kill_with(Signal::Term).is_none() {
                    process.kill();
                }
            });
            if !is_any_left || waited >= PATIENCE {
                return;
            }
            thread::sleep(PAUSE);
        }
    }

    /// Visits those that still run. The `known` ones count even if they have lost their parents.
    fn visit(&self, known: &FxHashSet<Pid>, mut visit: impl FnMut(&Process)) {
        let (Ok(mut system), Ok(own)) = (System::new(), sysinfo::get_current_pid()) else { return };
        let kind = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, kind);
        let mut family = known.clone();
        let mut parents: Vec<Pid> = known.iter().copied().chain([own]).collect();
        while let Some(parent) = parents.pop() {
            let children = system.processes().values().filter(|it| it.parent() == Some(parent));
            let children = children.map(Process::pid).filter(|it| !self.inherited.contains(it));
            parents.extend(children.filter(|&it| family.insert(it)));
        }
        let members = family.iter().filter_map(|&pid| system.process(pid));
        members.filter(|it| it.status() != ProcessStatus::Zombie).for_each(&mut visit);
    }
}

/// Collects the orphans that have ended, which would else fill the table of processes.
#[cfg(target_os = "linux")]
pub fn reap_orphans(program: &mut Child) {
    use nix::sys::wait::{Id, WaitPidFlag, waitid, waitpid};
    let peek = WaitPidFlag::WEXITED | WaitPidFlag::WNOHANG | WaitPidFlag::WNOWAIT;
    while let Some(pid) = waitid(Id::All, peek).ok().and_then(|status| status.pid()) {
        let is_collected = match pid.as_raw().cast_unsigned() == program.id() {
            true => matches!(program.try_wait(), Ok(Some(_))),
            false => waitpid(pid, None).is_ok(),
        };
        if !is_collected {
            return;
        }
    }
}

#[cfg(not(target_os = "linux"))]
pub fn reap_orphans(_: &mut Child) {}
