//! Searching modules with decision diagrams.

pub mod breach;
mod chain;
pub mod image;
pub mod layers;
pub mod order;
mod portfolio;
pub mod race;
pub mod serial;
pub mod solo;
pub mod system;

pub use portfolio::{count_states, find_violation};
pub use race::{Search, reachable};
