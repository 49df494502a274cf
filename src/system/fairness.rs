//! Fairness as two conditions on the old and new values of a round.
//!
//! A command counts as taken when it is enabled and the new values agree with it. Where several
//! choices agree with a round, a run can make each of them in turn, so no variable needs to record
//! which one was made.

use refine_lang::model::{Expr, Module, Phase, Strength};
use refine_lang::property::Subject;

use super::Step;

pub struct Conditions {
    pub enabled: Expr,
    pub taken: Expr,
}

impl Conditions {
    /// As a Streett pair: when a round demands the subject, and when one supplies it.
    pub fn as_pair(&self, strength: Strength) -> [Expr; 2] {
        match strength {
            Strength::Strong => [self.enabled.clone(), self.taken.clone()],
            Strength::Weak => [Expr::truth(true), self.enabled.negated().or(&self.taken)],
        }
    }
}

pub fn conditions(module: &Module, subject: &Subject) -> Conditions {
    let (atom, commands) = match *subject {
        Subject::Atom(atom) => (&module[atom], 0..module[atom].update.len()),
        Subject::Command(atom, at) => (&module[atom], at..at + 1),
        Subject::Action { ref enabled, ref taken }
        | Subject::Condition { ref enabled, ref taken } => {
            return Conditions { enabled: enabled.clone(), taken: taken.clone() };
        }
    };
    let step = Step::new(module, atom, Phase::Update);
    let (effects, branches) = (step.effects(module, |_| true), &step.branches[commands]);
    let taken = branches.iter().map(|b| Expr::all([b.guard.clone(), effects.of(&b.assigns)]));
    let enabled = branches.iter().map(|branch| branch.guard.clone());
    Conditions { enabled: Expr::any(enabled), taken: Expr::any(taken) }
}
