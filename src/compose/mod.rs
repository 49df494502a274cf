
mod automatic;
mod awaits;
mod blocks;
mod choice;
mod excerpt;
mod pattern;
mod split;
mod threads;
mod tree;

pub use choice::{Checked, check};
pub use tree::{Premise, Proof, Search};
