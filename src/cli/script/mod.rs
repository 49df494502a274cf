//! Mocha's command scripts. All files are read, and all names checked, before the first search.

mod command;
mod plan;

pub use plan::{Plan, Work};

/// The code of every error in a script itself.
const CODE: &str = "cli::script";
