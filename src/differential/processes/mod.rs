//! Processes and data against a reference that runs their syntax tree, on random networks.

pub mod agreement;
mod deviations;
pub mod generator;
pub mod harness;
mod known_answers;
mod operations;
mod parts;
mod reference;
mod runs;
mod shrink;
mod symmetry;
