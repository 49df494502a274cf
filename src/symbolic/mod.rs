//! Searching modules with decision diagrams.

mod breach;
mod chain;
pub mod image;
mod layers;
pub mod order;
mod portfolio;
mod race;
mod solo;
pub mod system;

pub use portfolio::{count_states, find_violation};
pub use race::{Search, reachable};
