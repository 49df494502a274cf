//! What a check is asked to decide, and how.

use refine_lang::Dialect;
use refine_lang::model::Module;

use crate::engine::{Engine, Reduce, Search, Strategy};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    /// Round for round.
    Trace,
    /// After deleting the silent rounds of both runs.
    Stutter,
    /// Spec matches each round as it happens.
    Simulation,
}

/// The methods that may be used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ladder {
    #[default]
    Auto,
    Witness,
    Simulation,
    Subset,
}

/// Whether to reason by assume-guarantee.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Decompose {
    #[default]
    Auto,
    Always,
    Never,
}

/// What [`check`](crate::check) decides, and how.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `None` chooses `Stutter` if Spec can idle, and `Trace` if not.
    pub relation: Option<Relation>,
    pub ladder: Ladder,
    /// The user's witness, which goes before the Eager one.
    pub witness: Option<Module>,
    pub decompose: Decompose,
    pub reduce: Reduce,
    pub engine: Engine,
    pub search: Search,
    /// Whether to look for a shortest counterexample however long that takes.
    pub shortest: bool,
    /// Under [`Dialect::Mocha`], [`check`](crate::check) takes a Spec without outputs.
    pub dialect: Dialect,
}

impl Options {
    pub fn strategy(&self) -> Strategy {
        Strategy { engine: self.engine, search: self.search, reduce: self.reduce }
    }
}
