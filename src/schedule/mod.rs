//! The scheduler: the only owner of threads, the clock, the memory and the tuning constants.
//!
//! A check is an AND/OR tree of tasks. A task is plain sequential code that tells the [`Monitor`]
//! what work it does, in [`Fuel`]. At any such report it may be paused, to be resumed where it
//! stood, or told to stop. At most `jobs` tasks run at once. With one job nothing but fuel decides
//! whose turn it is, so every run is the same.

mod clock;
mod group;
mod limits;
mod memory;
mod monitor;
mod orders;
mod policy;
mod pool;
mod race;
mod scheduler;
mod scope;
mod share;
mod shared;
mod statistics;
#[cfg(test)]
mod tests;
pub mod threads;
mod tree;
pub mod tuning;
mod turns;

pub use crate::stop::Stop;
pub use clock::Fuel;
pub use limits::Limits;
pub use memory::Lease;
pub use monitor::{Monitor, Progress};
pub use orders::{Merit, NamedBits};
pub use race::Contender;
pub use scope::{Grace, Scope};
pub use share::{Role, Share};
pub use shared::Shared;
pub use statistics::{Contribution, EngineStatistics, Statistics};
