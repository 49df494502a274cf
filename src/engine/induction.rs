//! Induction over several rounds, which settles many a pipeline without any lemma.
//!
//! After Sheeran, Singh and Stålmarck, "Checking safety properties using induction and a
//! SAT-solver" (FMCAD 2000).

use refine_lang::model::Phase;

use super::problem::Reduction;
use super::{Answer, Problem, Variant, bounded};
use crate::error::Abort;
use crate::sat::certify::Induction;
use crate::sat::unrolling::Unrolling;
use crate::schedule::{Monitor, Stop, tuning};

pub fn search(problem: &Problem, _: Variant, monitor: &Monitor) -> Result<Answer, Abort> {
    let Some(merged) = problem.merged_circuit(monitor)? else { return Ok(Answer::GaveUp) };
    let Some(depth) = inductive_depth(merged, monitor)? else { return Ok(Answer::GaveUp) };
    monitor.note_progress();
    match bounded::search_to(problem, depth + 1, monitor)? {
        Answer::GaveUp => problem.proved(Induction { excluded: Vec::new(), depth }, monitor),
        failure => Ok(failure),
    }
}

/// A small number of good rounds after which, from any state, the next is good too.
fn inductive_depth(reduction: &Reduction, monitor: &Monitor) -> Result<Option<usize>, Stop> {
    let mut unrolling = Unrolling::new(&reduction.circuit, reduction.mapped(monitor)?, monitor);
    for depth in 0..=tuning::DEEPEST_INDUCTION {
        unrolling.extend(Phase::Update)?;
        if unrolling.bad_run()?.is_none() {
            return Ok(Some(depth));
        }
        unrolling.assume_good();
    }
    Ok(None)
}
