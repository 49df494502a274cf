//! A refinement and assume-guarantee checker for Reactive Modules.

pub mod cli;
pub mod concrete;
pub mod monitor;
pub mod refinement;
pub mod report;
