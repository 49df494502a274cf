//! Property files: Mocha's `inv` and `atl`, further logics, and fairness.
//!
//! A file is parsed once, into a [`PropertyFile`]. Its properties are then checked against a module,
//! each only if it is asked for, since one file may speak of several modules.

mod actions;
mod check;
pub mod codes;
mod formula;
mod grouping;
mod lookahead;
mod parser;
mod players;
mod select;
mod shape;
pub(crate) mod syntax;

use std::sync::Arc;

pub use actions::{action_subjects, declared_fairness};
pub(crate) use check::check_properties;
pub use formula::{Formula, Op, Polarity, Team};
pub(crate) use parser::parse_file;
pub use players::{action_reference, atom_reference};
pub use select::Selection;
pub use syntax::PropertyFile;

pub use crate::model::Strength;
use crate::model::{AtomId, Expr};
use crate::source::Span;

/// The kind of a property, which its first word gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Logic {
    /// True after every round.
    Invariant,
    /// True of the old and new values of every round but round 0.
    Step,
    /// True after round 0, and kept by every round from any state, reachable or not.
    Inductive,
    Reachable,
    /// From every reachable state, something that the module controls can still change or occur.
    NeverStuck,
    Ctl,
    Ltl,
    CtlStar,
    Atl,
    Mu,
}

impl Logic {
    pub const ALL: [Self; 10] = {
        use Logic::*;
        [Invariant, Step, Inductive, Reachable, NeverStuck, Ctl, Ltl, CtlStar, Atl, Mu]
    };

    pub fn keyword(self) -> &'static str {
        match self {
            Self::Invariant => "inv",
            Self::Step => "step",
            Self::Inductive => "inductive",
            Self::Reachable => "reachable",
            Self::NeverStuck => "never_stuck",
            Self::Ctl => "ctl",
            Self::Ltl => "ltl",
            Self::CtlStar => "ctlstar",
            Self::Atl => "atl",
            Self::Mu => "mu",
        }
    }

    /// Whether its formulas speak of infinite runs, so that fairness bears on them.
    pub fn is_temporal(self) -> bool {
        matches!(self, Self::Ctl | Self::Ltl | Self::CtlStar | Self::Atl | Self::Mu)
    }
}

#[derive(Clone, Debug)]
pub struct Property {
    pub name: String,
    pub logic: Logic,
    /// A state formula: that of `ltl` stands under [`Op::AllPaths`].
    pub formula: Formula,
    /// That of the module's actions, the file's, and then its own. Empty unless the logic is temporal.
    pub fairness: Arc<[Fairness]>,
    /// The ranges of those of its `forall` and `exists` that never have a value to go through.
    pub empty_ranges: Vec<Span>,
    /// Whether every one of [`Module::symmetries`](crate::model::Module::symmetries) leaves it as it is.
    pub is_symmetric: bool,
    /// Its first word and its name.
    pub span: Span,
    /// All of it, with its own fairness.
    pub text: Span,
}

/// What is to be treated fairly.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// Enabled when one of its commands is, and taken when it does not sleep instead.
    Atom(AtomId),
    /// The command at this position of the atom's `update`.
    Command(AtomId, usize),
    /// An action with one value for each parameter, or all the actions of a process. It can be
    /// taken from every state in which it is enabled.
    Action { enabled: Expr, taken: Expr },
    /// Conditions on the old and new values of a round.
    Condition { enabled: Expr, taken: Expr },
}

#[derive(Clone, Debug)]
pub struct Fairness {
    pub strength: Strength,
    pub subject: Subject,
    pub span: Span,
}
