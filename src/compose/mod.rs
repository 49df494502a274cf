//! Proving large systems from small pieces: automatic assume-guarantee, and written proofs.

mod assume_guarantee;
mod awaits;
mod blocks;
mod check;
mod excerpt;
mod pattern;
mod split;
mod tree;
mod lemmas;

pub use check::{Checked, check};
pub use tree::{Premise, Proof, Subproof};
pub use lemmas::{FailedCondition, Ruling, Standing, prove};
