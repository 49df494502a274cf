//! Deciding refinement: the relations, and the ladder of methods.

mod options;
mod outcome;

pub use options::{Decompose, Engine, Ladder, Options, Reduce, Relation};
pub use outcome::{
    Attempt, AttemptResult, Counterexample, LostGame, Method, Outcome, Refutation, RelationChoice,
    Undecided, Verdict,
};
