//! Whether a property holds for a trivial reason.
//!
//! A part makes no difference if the property still holds with the least favourable constant in its
//! place. The copies that a quantifier makes of one text are replaced together.
//!
//! Kupferman and Vardi, "Vacuity detection in temporal model checking" (CHARME 1999).

use refine_lang::property::{Formula, Logic, Op, Polarity};
use refine_lang::source::Span;
use rustc_hash::FxHashSet;

use super::arena::Arena;
use super::evaluate::Evaluator;
use super::invariants::{are_kept, claims};
use super::outcome::Advice;
use crate::error::Abort;

pub enum Judge<'a, 'b> {
    Invariants(&'a Arena, Logic),
    Temporal(&'b mut Evaluator<'a>),
}

impl Judge<'_, '_> {
    fn holds(&mut self, formula: &Formula) -> Result<bool, Abort> {
        match self {
            Self::Invariants(arena, logic) => Ok(are_kept(arena, &claims(*logic, formula))?),
            Self::Temporal(evaluator) => evaluator.holds(formula),
        }
    }

    fn is_never_true(&mut self, premise: &Formula) -> Result<bool, Abort> {
        let has_variable = premise.parts().any(|part| matches!(part.op, Op::Variable(_)));
        match self {
            Self::Invariants(..) => self.holds(&premise.clone().under(Op::Not)),
            Self::Temporal(_) if has_variable || premise.parts().any(|p| p.op.is_fixpoint()) => {
                Ok(false)
            }
            Self::Temporal(evaluator) => {
                Ok(evaluator.states(&premise.clone().under(Op::SomePath))?.is_empty())
            }
        }
    }
}

/// About how many steps it takes just to go through the formula once for each part of its text.
pub fn size_of_task(formula: &Formula) -> u64 {
    const STEPS_PER_PART: usize = 16;
    let spans: FxHashSet<Span> = formula.parts().map(|part| part.span).collect();
    (spans.len() * formula.parts().count() * STEPS_PER_PART) as u64
}

/// Adds advice on a formula that holds, as it is found.
pub fn examine(
    judge: &mut Judge<'_, '_>,
    formula: &Formula,
    advice: &mut Vec<Advice>,
) -> Result<(), Abort> {
    let mut seen = FxHashSet::default();
    let mut pending = vec![(formula, Polarity::Positive)];
    while let Some((part, polarity)) = pending.pop() {
        if part.op == Op::Implies && seen.insert((part.span, true)) {
            let premise = part.operands[0].span;
            if is_dead(judge, formula, premise)? {
                advice.push(Advice::PremiseNeverHolds(premise));
                continue;
            }
        }
        let first = pending.len();
        for (operand, polarity) in part.polarized(polarity) {
            let is_a_copy = operand.instance.is_some();
            let is_constant = operand.conditions().all(|leaf| {
                let mut has_variable = false;
                leaf.for_each_var(&mut |_, _| has_variable = true);
                !has_variable
            });
            if is_constant || !seen.insert((operand.span, false)) && part.span != operand.span {
                continue;
            }
            let worst = match polarity {
                _ if part.operands.len() < 2 || is_a_copy => None,
                Polarity::Positive => Some(false),
                Polarity::Negative => Some(true),
                Polarity::Mixed => None,
            };
            match worst {
                Some(value) if judge.holds(&replaced(formula, operand.span, value))? => {
                    advice.push(Advice::NoDifference(operand.span));
                }
                _ => pending.insert(first, (operand, polarity)),
            }
        }
    }
    Ok(())
}

fn is_dead(judge: &mut Judge<'_, '_>, formula: &Formula, premise: Span) -> Result<bool, Abort> {
    let implications = formula.parts().filter(|part| part.op == Op::Implies);
    for copy in implications.map(|part| &part.operands[0]).filter(|copy| copy.span == premise) {
        if !judge.is_never_true(copy)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn replaced(formula: &Formula, span: Span, value: bool) -> Formula {
    if formula.span == span {
        return Formula::truth(value, span);
    }
    let operands = formula.operands.iter().map(|operand| replaced(operand, span, value));
    Formula::new(formula.op.clone(), operands.collect(), formula.span)
}
