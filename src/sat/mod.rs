//! The back end for SAT: a system as a circuit, its unrolling, and a solver that speaks of both.

pub mod aig;
pub mod certify;
pub mod circuit;
pub mod encode;
pub mod equivalence;
pub mod quiet;
pub mod solver;
pub mod unrolling;
