//! Threads for the engines.

use std::thread::{Builder, Scope, ScopedJoinHandle};

use crate::monitor::{Monitor, Stop};

/// Operations on diagrams recurse once for each variable. This costs address space only.
pub const STACK_BYTES: usize = 256 << 20;

/// Starts work on a thread with a stack for deep recursion, if the system has one to give.
pub fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> Option<ScopedJoinHandle<'scope, T>> {
    Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok()
}

/// Waits for the work's result. Its panic becomes the caller's.
pub fn join<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Stops a monitor when dropped, so that work on other threads ends however this thread's does.
pub struct CallOff<'a>(pub &'a Monitor);

impl Drop for CallOff<'_> {
    fn drop(&mut self) {
        self.0.stop(Stop::Yield);
    }
}
