//! The back end for single states: a system compiled to list the rounds after a packed state.

mod code;
mod colours;
mod compiler;
mod cycles;
mod graph;
mod halt;
mod index;
mod layout;
mod machine;
mod orbits;
mod rounds;
mod search;
mod table;
mod tree;

pub use colours::Colours;
pub use cycles::{Arrow, fair_components, fair_cycle};
pub use graph::{Labelling, ROOT, StateGraph, Transition};
pub use halt::Halt;
pub use machine::{Machine, Wanted};
pub use orbits::{Group, Permutation};
pub use rounds::Lister;
pub use search::{Explored, Indifferent, Observer, Sighting, Tag, explore};
pub use table::{Numbering, StateTable};
