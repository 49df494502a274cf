//! Ctrl-C, SIGTERM and SIGHUP, which all mean the same.

use super::leftovers;
use crate::report::Status;

/// `tell` says whether anybody is left to act on a signal. If not, the process exits at once.
pub fn forward(tell: impl Fn() -> bool + Send + 'static) {
    let handler = move || {
        if !tell() {
            leftovers::clear_for_exit();
            std::process::exit(Status::Interrupted as i32);
        }
    };
    #[cfg(unix)]
    let is_under_nohup = ignore_hangup();
    // Without a handler a signal still ends the process, only with no report.
    ctrlc::set_handler(handler).ok();
    #[cfg(unix)]
    if is_under_nohup {
        ignore_hangup();
    }
}

/// Tells whether it was ignored before. `ctrlc` takes over the signal even then.
#[cfg(unix)]
fn ignore_hangup() -> bool {
    use nix::sys::signal::{SigHandler, Signal, signal};
    // SAFETY: no handler is installed, and the old one is not called.
    matches!(unsafe { signal(Signal::SIGHUP, SigHandler::SigIgn) }, Ok(SigHandler::SigIgn))
}
