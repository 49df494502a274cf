//! Proving large systems from small pieces: automatic assume-guarantee, and written proofs.

mod automatic;
mod awaits;
mod blocks;
mod choice;
mod excerpt;
mod pattern;
mod split;
mod threads;
mod tree;
mod written;

pub use choice::{Checked, check};
pub use tree::{Premise, Proof, Search};
pub use written::{Rejection, Ruling, Standing, prove};
