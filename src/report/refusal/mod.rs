//! Why the processes of Spec cannot match a round, and what they allow instead.
//!
//! It rehearses their statements from one state, and so never looks at the atoms of their lowering.

mod decisions;
mod hints;
mod near_miss;
mod summary;
mod ways;

pub use near_miss::{Miss, NearMiss};
pub use summary::{Refusal, refuse};
