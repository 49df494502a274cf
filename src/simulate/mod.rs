//! Runs of a module on concrete values: at random, or as the user chooses.

mod draft;
mod watch;

pub use draft::{Draft, Wishes};
pub use watch::{Watch, first_violation};
