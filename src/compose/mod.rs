//! Proving large systems from small pieces: automatic assume-guarantee, and written proofs.

mod automatic;
mod awaits;
mod blocks;
mod check;
mod excerpt;
mod pattern;
mod split;
mod tree;
mod written;

pub use check::{Checked, check};
pub use tree::{Premise, Proof, Subproof};
pub use written::{Rejection, Ruling, Standing, prove};
