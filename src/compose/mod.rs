//! Proving large systems from small pieces: automatic assume-guarantee, and written proofs.

mod automatic;
mod awaits;
mod blocks;
mod choice;
mod pattern;
mod split;
mod threads;
mod tree;

pub use choice::{Checked, check};
pub use tree::{Premise, Proof, Search};
