//! Deciding refinement: the relations, and the ladder of methods.

mod arena;
mod direct;
mod eager;
mod follow;
mod idle;
mod ladder;
mod options;
mod outcome;
mod pair;
mod simulation;
mod subset;
mod tracker;
mod witness;

pub use crate::engine::{Engine, Reduce};
pub use eager::eager_witness;
pub use follow::{Followed, Follower, follow};
pub use idle::{choose_relation, restless_atom};
pub use ladder::{check, first_safety_question};
pub use options::{Decompose, Ladder, Options, Relation};
pub use outcome::{
    Attempt, AttemptResult, Counterexample, LostGame, Method, Outcome, Refutation, RelationChoice,
    Undecided, Verdict,
};
pub use pair::Pair;
pub(crate) use pair::{Joint, type_mismatch};
pub use tracker::{Belief, Impasse, Tracker};
pub(crate) use witness::witnessed;
