//! The meaning of `docs/processes.md`, carried out on the syntax tree with plain recursive values.
//!
//! It takes only the parser from the front end: no types, no encodings and no lowering. It trusts
//! that the text is legal, and panics on a form that it does not know.

mod atom;
mod evaluate;
mod frame;
pub mod graph;
mod network;
mod operators;
pub mod pair;
mod round;
mod scope;
mod statement;
mod typing;
pub mod value;

pub use frame::{Cause, Mishap};
pub use network::parse;
