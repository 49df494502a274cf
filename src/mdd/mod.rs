//! Sets and relations over finite-domain variables, as decision diagrams.
//!
//! OxiDD has no multi-valued nodes, so a variable is a group of binary levels, with each bit of
//! its new value just below the same bit of its old one. OxiDD stores, shares and collects the
//! nodes. The recursions are our own, because OxiDD's can be neither paused nor stopped.
//! Only `multi` has real multi-valued nodes, in a store of its own.

mod apply;
mod cache;
mod cofactors;
mod diagram;
mod domain;
mod inspect;
mod kernel;
mod layout;
mod multi;
mod profile;
mod reorder;
mod rows;
mod set;
mod sift;
mod space;
mod step;
mod store;
#[cfg(test)]
mod tests;

pub use diagram::Diagram;
pub use layout::Bit;
pub use reorder::Sifting;
pub use space::{Direction, Level, Levels, Mdd, Move, Moves, Space};
