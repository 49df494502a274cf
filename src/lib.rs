//! A refinement and assume-guarantee checker for Reactive Modules.

mod classes;
pub mod cli;
pub mod compose;
pub mod concrete;
pub mod conformance;
pub mod coverage;
pub mod engine;
mod error;
pub mod export;
pub mod hierarchy;
pub mod lint;
pub mod logic;
pub mod lsp;
pub mod mdd;
pub mod monitor;
pub mod refinement;
pub mod report;
pub mod safety;
pub mod sat;
pub mod simulate;
pub mod symbolic;
pub mod threads;
pub mod traces;

pub use error::{Abort, Error};
