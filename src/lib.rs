//! A refinement and assume-guarantee checker for Reactive Modules.

pub mod cli;
pub mod concrete;
mod error;
pub mod mdd;
pub mod monitor;
pub mod refinement;
pub mod report;
pub mod safety;
pub mod symbolic;

pub use error::{Abort, Error};
