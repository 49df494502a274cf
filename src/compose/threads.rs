//! Running checks side by side.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use crate::monitor::{Monitor, Stop};
use crate::threads::{CallOff, join, spawn};

/// The results of `work` on each job, in their order, from all cores.
pub fn map<J: Sync, T: Send>(
    jobs: &[J],
    monitor: &Monitor,
    work: impl Fn(&J, &Monitor) -> T + Sync,
) -> Vec<T> {
    let ways = thread::available_parallelism().map_or(1, NonZero::get).min(jobs.len());
    let next = AtomicUsize::new(0);
    let worker = || {
        let monitor = monitor.child(ways);
        let claim = || Some(next.fetch_add(1, Relaxed)).filter(|&at| at < jobs.len());
        std::iter::from_fn(claim).map(|at| (at, work(&jobs[at], &monitor))).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        let helpers: Vec<_> = (1..ways).filter_map(|_| spawn(scope, worker)).collect();
        let mut results = worker();
        results.extend(helpers.into_iter().flat_map(join));
        results
    });
    results.sort_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}

/// The result of `first`, and that of `second`, which starts if `first` takes longer than `delay`.
fn staggered<A, B: Send>(
    first: impl FnOnce() -> A,
    delay: Duration,
    second: impl FnOnce() -> B + Send,
) -> (A, Option<B>) {
    let (running, ended) = channel::<()>();
    thread::scope(|scope| {
        let is_late = move || ended.recv_timeout(delay) == Err(RecvTimeoutError::Timeout);
        let other = spawn(scope, move || is_late().then(second));
        let result = first();
        drop(running);
        (result, other.and_then(join))
    })
}

/// Does `work` in the first way and, if that takes longer than `delay`, in the second beside it.
/// A result that `is_final` stops the other. The second result is missing if that never started.
pub fn race<W: Send, T: Send>(
    (first, second): (W, W),
    delay: Duration,
    monitor: &Monitor,
    work: impl Fn(W, &Monitor) -> T + Sync,
    is_final: impl Fn(&T) -> bool + Sync,
) -> (T, Option<T>) {
    let both = monitor.child(1);
    let run = |way: W| {
        let on_panic_or_answer = CallOff(&both);
        let result = work(way, &both.child(2));
        if !is_final(&result) {
            std::mem::forget(on_panic_or_answer);
        }
        result
    };
    staggered(|| run(first), delay, || run(second))
}

/// Does `work` under a monitor that stops it after `limit`.
pub fn within<T>(limit: Duration, monitor: &Monitor, work: impl FnOnce(&Monitor) -> T) -> T {
    let monitor = monitor.child(1);
    staggered(|| work(&monitor), limit, || monitor.stop(Stop::Yield)).0
}
