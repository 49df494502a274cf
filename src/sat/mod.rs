//! The back end for SAT: a system as a circuit, its unrolling, and the solvers.

pub mod aig;
pub mod cdcl;
pub mod certify;
pub mod circuit;
pub mod encode;
pub mod equivalence;
pub mod mapping;
pub mod netlist;
pub mod quiet;
mod solver;
mod truth;
pub mod unrolling;
