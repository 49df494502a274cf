//! The back end for single states: a system compiled to list the rounds after a packed state.

mod code;
mod layout;
mod machine;
mod rounds;
mod table;

pub use machine::{Machine, Wanted};
pub use rounds::{Halt, Lister, Successor};
pub use table::{Numbering, StateTable};
