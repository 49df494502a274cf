//! The result of a check, as a value.

use refine_lang::model::{AtomId, VarId};

use super::Relation;
use crate::concrete::{Run, State};
use crate::monitor::Stop;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Method {
    Direct,
    Eager,
    Witness,
    Simulation,
    Subset,
    AssumeGuarantee,
}

/// How the relation came to be the one that was checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelationChoice {
    Given(Relation),
    /// `stutter`.
    SpecCanIdle,
    /// `trace`, since this atom of Spec cannot idle.
    SpecCannotIdle(AtomId),
}

impl RelationChoice {
    pub fn relation(self) -> Relation {
        match self {
            Self::Given(relation) => relation,
            Self::SpecCanIdle => Relation::Stutter,
            Self::SpecCannotIdle(_) => Relation::Trace,
        }
    }
}

/// A run of Impl whose last round is the first that Spec cannot match.
#[derive(Clone, Debug)]
pub struct Counterexample {
    pub run: Run,
    pub shortest: bool,
    /// Some of the states that Spec can be in before the last round; none if that is round 0.
    /// A private variable whose old value makes no difference to any atom is 0 in them.
    pub spec_states: Vec<State>,
    /// Whether those are all of them.
    pub all_spec_states: bool,
}

/// A play of the simulation game: Spec answered as well as it could, and has no answer to the
/// last round. With hindsight it might have followed this run.
#[derive(Clone, Debug)]
pub struct LostGame {
    pub run: Run,
    /// Spec's state after each round but the last.
    pub answers: Vec<State>,
}

#[derive(Clone, Debug)]
pub enum Refutation {
    Run(Counterexample),
    Game(LostGame),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Undecided {
    Stopped(Stop),
    /// The forced method proves nothing here.
    Method,
    /// The forced engine cannot do what this check needs.
    Engine,
}

#[derive(Clone, Debug)]
pub enum Verdict {
    Holds,
    Fails(Refutation),
    Unknown(Undecided),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttemptResult {
    Proved,
    Refuted,
    /// The method broke down in this round of a run that Spec can follow all the same.
    Inconclusive {
        round: usize,
    },
    Stopped,
}

/// One rung that was tried.
#[derive(Clone, Copy, Debug)]
pub struct Attempt {
    pub method: Method,
    pub result: AttemptResult,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub verdict: Verdict,
    /// `None` if a limit ended the check before the relation was chosen.
    pub relation: Option<RelationChoice>,
    /// In the order tried.
    pub attempts: Vec<Attempt>,
    /// For each scalar of Spec, the scalar of Impl that it is, if it is observable.
    pub observables: Vec<Option<VarId>>,
}

impl Outcome {
    /// The method that decided.
    pub fn method(&self) -> Option<Method> {
        let decisive = |attempt: &&Attempt| {
            matches!(attempt.result, AttemptResult::Proved | AttemptResult::Refuted)
        };
        self.attempts.iter().rfind(decisive).map(|attempt| attempt.method)
    }
}
