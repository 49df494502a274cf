//! Turns a panic into a message, so that it is reported like any other fault.

use std::panic::{self, AssertUnwindSafe};
use std::sync::OnceLock;

/// Later panics are mostly echoes of the first, in the threads that waited for it.
static FIRST_PANIC: OnceLock<String> = OnceLock::new();

/// Keeps the first panic's message and place. It is also printed if `RUST_BACKTRACE` is set.
pub fn record() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        FIRST_PANIC.get_or_init(|| panic.to_string().replace('\n', " "));
        if std::env::var_os("RUST_BACKTRACE").is_some_and(|value| value != "0") {
            print(panic);
        }
    }));
}

pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    // Nothing that the work touched is used again.
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        (FIRST_PANIC.get().map(String::as_str))
            .or_else(|| payload.downcast_ref::<&str>().copied())
            .unwrap_or("panicked")
            .to_owned()
    })
}
