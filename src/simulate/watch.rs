//! The properties that one round of a run can break.

use refine_lang::model::{Expr, Value};
use refine_lang::property::{Fairness, Formula, Logic, Op, Property, Subject};

use crate::interpret::{Round, eval};

pub struct Watch<'a> {
    pub property: &'a Property,
    /// What every round must satisfy.
    pub formula: &'a Formula,
    condition: Expr,
}

impl<'a> Watch<'a> {
    /// None unless it is an invariant, however spelt, or a `step` property. Under fairness a run
    /// that breaks a condition may have no fair way to go on, and then breaks nothing. The
    /// fairness of actions always leaves one.
    pub fn new(property: &'a Property) -> Option<Self> {
        let under =
            |formula: &'a Formula, op: Op| formula.operands.first().filter(|_| formula.op == op);
        let is_of_action = |fair: &Fairness| matches!(fair.subject, Subject::Action { .. });
        let formula = match property.logic {
            Logic::Invariant | Logic::Inductive | Logic::Step => &property.formula,
            _ if !property.fairness.iter().all(is_of_action) => return None,
            _ => under(under(&property.formula, Op::AllPaths)?, Op::Always)?,
        };
        Some(Self { property, formula, condition: formula.as_condition()? })
    }

    fn is_broken(&self, old: Option<&[Value]>, new: &[Value]) -> bool {
        (old.is_some() || self.property.logic != Logic::Step)
            && eval(&self.condition, old.unwrap_or_default(), new) == 0
    }
}

/// The first round of a run that breaks some of the properties, with those.
pub fn first_violation<'a>(
    watches: &'a [Watch],
    run: impl Iterator<Item = Round>,
) -> Option<(usize, Vec<&'a Watch<'a>>)> {
    let mut old = None;
    run.enumerate().find_map(|(number, Round { state, .. })| {
        let broken: Vec<_> =
            watches.iter().filter(|it| it.is_broken(old.as_deref(), &state)).collect();
        old = Some(state);
        (!broken.is_empty()).then_some((number, broken))
    })
}
