//! The one question that the search engines answer: does every round of a module keep some claims?
//!
//! Refinement by a witness, "can idle" and invariants are all put in this form.

pub mod blast;
mod cone;
pub mod step;

use refine_lang::model::{Expr, Module, Phase, Value, VarId};

pub use cone::cone_of_influence;

use crate::concrete::{self, State};
use crate::error::Abort;

/// A condition on each round, over the old and new values of scalars.
#[derive(Clone, Debug)]
pub struct Claim {
    /// For round 0; it has no old values.
    pub init: Expr,
    pub update: Expr,
    /// The claim is kept if some new values of these scalars satisfy it. They are sorted, and no
    /// atom mentions them.
    pub hidden: Vec<VarId>,
}

impl Claim {
    /// The claim that `condition`, which speaks of new values only, holds after every round.
    pub fn invariant(condition: Expr) -> Self {
        Self { init: condition.clone(), update: condition, hidden: Vec::new() }
    }

    pub fn condition(&self, phase: Phase) -> &Expr {
        match phase {
            Phase::Init => &self.init,
            Phase::Update => &self.update,
        }
    }
}

/// A module, in which every scalar that no atom controls is a free input, and claims about it.
#[derive(Clone, Debug)]
pub struct Safety {
    pub system: Module,
    pub claims: Vec<Claim>,
}

impl Safety {
    /// The same question without the atoms and assignments that cannot influence a claim.
    pub fn sliced(&self) -> Self {
        let mut roots = Vec::new();
        for claim in &self.claims {
            claim.init.for_each_var(&mut |var, _| roots.push(var));
            claim.update.for_each_var(&mut |var, _| roots.push(var));
        }
        Self { system: cone_of_influence(&self.system, roots), claims: self.claims.clone() }
    }
}

/// The values that a search has settled in one round, by `VarId::index`. Whatever these await is
/// settled too, so the rest can be chosen freely.
pub type Partial = Vec<Option<Value>>;

/// A run whose last round breaks a claim.
#[derive(Clone, Debug)]
pub struct Violation {
    pub rounds: Vec<Partial>,
    /// A position in [`Safety::claims`].
    pub claim: usize,
    pub shortest: bool,
}

/// Extends the rounds that a search found on a slice of `module` to states of all of it.
pub fn complete_rounds(module: &Module, rounds: &[Partial]) -> Result<Vec<State>, Abort> {
    let mut states: Vec<State> = Vec::with_capacity(rounds.len());
    for (round, known) in rounds.iter().enumerate() {
        let state = concrete::complete(module, states.last(), &known[..module.vars.len()]);
        let fault =
            || Abort::fault(format!("round {round} of a run found is no step of the model"));
        states.push(state.ok_or_else(fault)?);
    }
    Ok(states)
}
