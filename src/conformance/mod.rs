//! Whether what a real program does is allowed by a module: in a log, or under test.

mod replay;
pub mod tester;

pub use replay::{Mismatch, Replay, run_through};
