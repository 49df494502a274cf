//! What each logic allows, and which formulas can be decided under fairness.

use super::codes::{FAIRNESS, LOGIC, NOT_MONOTONE};
use super::{Fairness, Formula, Logic, Op, Polarity};
use crate::diagnostic::Diagnostic;
use crate::model::Module;

pub fn check_shape(formula: &Formula, logic: Logic) -> Result<(), Diagnostic> {
    check_operators(formula, None, logic)?;
    check_fixpoints(formula, 0)
}

fn check_operators(formula: &Formula, above: Option<&Op>, logic: Logic) -> Result<(), Diagnostic> {
    let op = &formula.op;
    let mixes_paths = matches!(logic, Logic::Ltl | Logic::CtlStar);
    let fault = if op.is_boolean() || matches!(op, Op::Holds(_)) {
        None
    } else if !logic.is_temporal() {
        Some(("a temporal operator", "write `ctl`, `ltl` or `atl` for a temporal formula"))
    } else if op.is_fixpoint() && logic != Logic::Mu {
        Some(("a fixpoint", "write `mu` as the kind of this property"))
    } else if op.is_game() && !matches!(logic, Logic::Atl | Logic::Mu) {
        Some(("a team", "write `atl`, where a team stands before one temporal operator"))
    } else if op.is_quantifier() && logic == Logic::Ltl {
        Some(("a quantifier over runs", "leave it out, or write `ctl` or `ctlstar`"))
    } else if op.is_quantifier() && !mixes_paths && !formula.operands[0].op.is_temporal() {
        Some(("a quantifier without a temporal operator", "follow it with `X`, `F`, `G` or `U`"))
    } else if op.is_temporal() && !mixes_paths && !above.is_some_and(Op::is_quantifier) {
        let help = "put `A` or `E` before it, or write `ltl` or `ctlstar`";
        Some(("a temporal operator without a quantifier", help))
    } else {
        None
    };
    if let Some((what, help)) = fault {
        let message = format!("`{}` does not allow {what}", logic.keyword());
        return Err(Diagnostic::error(LOGIC, message).label(formula.span, "here").help(help));
    }
    formula.operands.iter().try_for_each(|operand| check_operators(operand, Some(op), logic))
}

fn check_fixpoints(formula: &Formula, depth: usize) -> Result<(), Diagnostic> {
    if formula.op.is_fixpoint()
        && let Some(variable) = not_positive(formula, depth, Polarity::Positive)
    {
        return Err(Diagnostic::error(NOT_MONOTONE, "this fixpoint's body is not monotone")
            .label(variable.span, "its variable is negated here")
            .label(formula.span, "")
            .help("keep it under an even number of `~` and premises, and outside `<=>` and `^`"));
    }
    let depth = depth + usize::from(formula.op.is_fixpoint());
    formula.operands.iter().try_for_each(|operand| check_fixpoints(operand, depth))
}

fn not_positive(formula: &Formula, variable: usize, polarity: Polarity) -> Option<&Formula> {
    if formula.op == Op::Variable(variable) && polarity != Polarity::Positive {
        return Some(formula);
    }
    formula.polarized(polarity).find_map(|(operand, own)| not_positive(operand, variable, own))
}

/// Fair games and fair fixpoints would need more than restricting the runs.
pub fn check_under_fairness(
    formula: &Formula,
    fairness: &[Fairness],
    module: &Module,
) -> Result<(), Diagnostic> {
    let part = formula.parts().find(|part| part.op.is_game() || part.op.is_fixpoint());
    let Some((part, fair)) = part.zip(fairness.first()) else { return Ok(()) };
    let what = if part.op.is_game() { "a team" } else { "a fixpoint" };
    let help = match module.network.fair_action() {
        Some(_) => {
            "take `fair` off the actions, and give it only to the properties that need it: `ltl … with fair action …;`"
        }
        None => "give the fairness only to the properties that need it: `ltl … with fair …;`",
    };
    Err(Diagnostic::error(FAIRNESS, format!("{what} cannot be checked under fairness"))
        .label(part.span, "here")
        .label(fair.span, "this applies to it")
        .help(help))
}
