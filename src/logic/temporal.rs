//! Decides the properties that speak of infinite runs, and "never stuck".

use refine_lang::Diagnostic;
use refine_lang::model::Module;
use refine_lang::property::{Property, Subject, codes};

use super::arena::Arena;
use super::evaluate::Evaluator;
use super::explain::explain;
use super::outcome::{Answer, Verdict};
use crate::error::{Abort, Error};
use crate::mdd::Mdd;
use crate::monitor::Stop;
use crate::safety::step::silent;

/// The verdict, with evidence if the property fails.
pub fn decide(
    evaluator: &mut Evaluator<'_>,
    module: &Module,
    property: &Property,
) -> Result<Answer, Abort> {
    let starts = evaluator.starts()?;
    if starts.is_empty() {
        return Err(Error::Input(vec![no_fair_run(module, property)]).into());
    }
    let failing = starts.minus(&evaluator.states(&property.formula)?)?;
    if failing.is_empty() {
        return Ok(Answer::new(Verdict::Holds, None));
    }
    Ok(Answer::new(Verdict::Fails, explain(evaluator, module, property, false, &failing)?))
}

fn no_fair_run(module: &Module, property: &Property) -> Diagnostic {
    const MOST_LABELS: usize = 8;
    let message = format!("`{}` has no fair run, so `{}` says nothing", module.name, property.name);
    let conditions =
        property.fairness.iter().filter(|fair| matches!(fair.subject, Subject::Condition { .. }));
    (conditions.take(MOST_LABELS))
        .fold(Diagnostic::error(codes::NO_FAIR_RUN, message), |error, fair| {
            error.label(fair.span, "no run meets this and all other fairness")
        })
        .help("weaken a condition, or check with `reachable` that it can be true at all")
}

/// The reachable states after which nothing that the module controls ever changes or occurs.
pub fn stuck_states(arena: &Arena, module: &Module) -> Result<Mdd, Stop> {
    let controlled = module.atoms.iter().flat_map(|atom| &atom.controls).copied();
    let lively = arena.space().satisfying(&silent(module, controlled).negated())?;
    let everywhere = &arena.reachable;
    let moving = arena.before_by(&lively, &arena.space().constant(true), everywhere)?;
    arena.without(&arena.until(everywhere, &moving)?)
}
