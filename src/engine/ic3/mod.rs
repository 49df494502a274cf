//! IC3: strengthen a sequence of frames, lemma by lemma, until one is inductive.
//!
//! After Bradley, "SAT-based model checking without unrolling" (VMCAI 2011), and Eén, Mishchenko
//! and Brayton, "Efficient implementation of property directed reachability" (FMCAD 2011).

mod frames;
mod generalise;
mod heuristics;
mod obligations;
mod search;
mod symmetry;

use self::search::{EarlyEnd, Ic3};
use self::symmetry::IndexSymmetry;
use super::{Answer, Problem, Variant};
use crate::error::Abort;
use crate::sat::certify::Induction;
use crate::schedule::Monitor;

/// Each variant has its own order of literals.
pub fn search(problem: &Problem, variant: Variant, monitor: &Monitor) -> Result<Answer, Abort> {
    let Some(merged) = problem.merged_circuit(monitor)? else { return Ok(Answer::GaveUp) };
    let (circuit, mapped) = (&merged.circuit, merged.mapped(monitor)?);
    let symmetry = IndexSymmetry::new(problem.latch_names(), &circuit.live);
    let ending = Ic3::new(circuit, mapped, symmetry, variant.0, monitor)
        .prove(|rounds| problem.note_safe_rounds(rounds, monitor));
    match ending {
        Ok(excluded) => problem.proved(Induction { excluded, depth: 0 }, monitor),
        Err(EarlyEnd::Found(run)) => problem.refuted(run, monitor),
        Err(EarlyEnd::Stopped(stop)) => Err(stop.into()),
    }
}
