//! Whether an implementation ever does anything that its specification sees.

use refine_lang::model::{Class, VarId};

use super::Pair;
use crate::engine::{Answer, Strategy, find_violation};
use crate::error::Abort;
use crate::interpret::{Round, Walk, is_quiet};
use crate::schedule::{Monitor, tuning};
use crate::system::{Claim, Safety, cone_of_influence, step};

/// Whether, after round 0, no interface variable of Spec changes or occurs in any run of Impl. That
/// is false if Spec has none.
pub fn is_inert(pair: &Pair, strategy: Strategy, monitor: &Monitor) -> Result<bool, Abort> {
    let outputs = pair.spec.vars.iter().zip(&pair.observables);
    let outputs: Vec<VarId> =
        outputs.filter(|(it, _)| it.class == Class::Interface).filter_map(|(_, it)| *it).collect();
    if outputs.is_empty() {
        return Ok(false);
    }
    let imp = cone_of_influence(pair.imp, outputs.clone());
    let changes = |old: &Round, new: &Round| {
        outputs.iter().any(|&var| !is_quiet(&imp, &old.state, &new.state, var))
    };
    // A short random run mostly shows a change, for less than it costs to set an engine up.
    let mut old = None;
    for new in Walk::new(&imp, &[], 0).take(tuning::ROUNDS_TO_SEE_A_CHANGE) {
        monitor.spend(tuning::INTERPRETING_PER_COMMAND * imp.vars.len())?;
        if old.is_some_and(|old| changes(&old, &new)) {
            return Ok(false);
        }
        old = Some(new);
    }
    let claims = outputs.iter().map(|&var| Claim::of_steps(step::unchanged(&imp, var))).collect();
    let answer =
        find_violation(&Safety { module: imp, claims }, strategy.for_side_questions(), monitor)?;
    Ok(matches!(answer, Answer::Holds(_)))
}
