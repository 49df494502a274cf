//! The four calls of the library, and the reports of their results.

mod calls;
mod replay;
mod report;

pub use calls::{check, find_breakdown, prove, verify};
#[cfg(feature = "cli")]
pub use replay::replay_log;
pub use replay::{ReplayOptions, replay};
