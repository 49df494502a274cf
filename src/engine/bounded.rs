//! Bounded search: unroll the circuit round by round, and ask of each whether it can be bad.
//!
//! After Biere, Cimatti, Clarke and Zhu, "Symbolic model checking without BDDs" (TACAS 1999).

use super::{Answer, Problem, Variant};
use crate::error::Abort;
use crate::sat::aig::Lit;
use crate::sat::circuit::{Circuit, Stimulus, phase_of};
use crate::sat::solver::Solver;
use crate::sat::unrolling::Unrolling;
use crate::schedule::{Monitor, Stop};

/// The first run that it finds is a shortest. It never ends if there is none.
pub fn search(problem: &Problem, _: Variant, monitor: &Monitor) -> Result<Answer, Abort> {
    search_to(problem, usize::MAX, monitor)
}

/// It gives up once no run of so many rounds or fewer is bad.
pub(super) fn search_to(
    problem: &Problem,
    rounds: usize,
    monitor: &Monitor,
) -> Result<Answer, Abort> {
    while let Some(circuit) = problem.circuit(monitor)?.filter(|_| problem.safe_rounds() < rounds) {
        // It starts again if another engine comes up with a smaller circuit.
        let is_latest =
            || Ok(problem.circuit(monitor)?.is_some_and(|it| std::ptr::eq(it, circuit)));
        let goes_on = || Ok(problem.safe_rounds() < rounds && is_latest()?);
        if let Some(run) = unroll(problem, circuit, goes_on, monitor)? {
            return problem.refuted(run, monitor);
        }
    }
    Ok(Answer::GaveUp)
}

fn unroll(
    problem: &Problem,
    circuit: &Circuit,
    goes_on: impl Fn() -> Result<bool, Stop>,
    monitor: &Monitor,
) -> Result<Option<Stimulus>, Stop> {
    let (mut rounds, mut solver) = (Unrolling::new(circuit), Solver::new(monitor));
    let mut lease = monitor.lease();
    while goes_on()? {
        let bad = rounds.extend(circuit, phase_of(rounds.inputs.len()), monitor)?;
        lease.hold(rounds.bytes())?;
        if rounds.inputs.len() <= problem.safe_rounds() {
            continue;
        }
        if solver.solve(&rounds.aig, &[bad])? {
            let raised = |round: &Vec<(usize, Lit)>| {
                round.iter().filter(|(_, copy)| solver.value(*copy)).map(|(at, _)| *at).collect()
            };
            return Ok(Some(rounds.inputs.iter().map(raised).collect()));
        }
        solver.add_clause(&rounds.aig, [!bad])?;
        problem.note_safe_rounds(rounds.inputs.len(), monitor);
    }
    Ok(None)
}
