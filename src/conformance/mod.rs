//! Whether what a real program does is allowed by a module: in a log, or under test.

mod environment;
mod judged;
mod replay;
pub mod tester;

pub use environment::Environment;
pub use judged::{Judging, Occurrence, Occurrences, Unfollowed};
pub use replay::{Mismatch, RECENT_ROUNDS, Replay, run_through};
