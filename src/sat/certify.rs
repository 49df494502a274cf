//! The second look at a proof: a fresh solver checks the invariant against the unreduced circuit.

use refine_lang::model::Phase;

use super::aig::Lit;
use super::circuit::{Circuit, Cube};
use super::solver::{Branching, Solver};
use crate::Abort;
use crate::monitor::Monitor;

/// Fails unless no round is bad, or ends in one of the `excluded` cubes, if it is round 0 or starts
/// in none of them.
pub fn certify(circuit: &Circuit, excluded: &[Cube], monitor: &Monitor) -> Result<(), Abort> {
    let aig = &circuit.aig;
    for phase in [Phase::Init, Phase::Update] {
        let section = circuit.section(phase);
        let mut solver = Solver::new(Branching::Everywhere, monitor);
        if phase == Phase::Update {
            for cube in excluded {
                solver.add_clause(aig, cube.iter().map(|&lit| !lit))?;
            }
        }
        for cube in excluded {
            let entered: Vec<Lit> = cube.iter().map(|lit| lit.through(&section.next)).collect();
            if solver.solve(aig, &entered)? {
                return Err(Abort::fault("the SAT engine's invariant is not inductive"));
            }
            solver.add_clause(aig, entered.iter().map(|&lit| !lit))?;
        }
        if solver.solve(aig, &[section.bad])? {
            return Err(Abort::fault("the SAT engine's invariant allows a violation"));
        }
    }
    Ok(())
}

/// The cubes in which a latch differs from its representative.
pub fn disagreements(representatives: &[Lit]) -> impl Iterator<Item = Cube> {
    let merged = representatives.iter().enumerate().filter(|(latch, other)| other.node() != *latch);
    merged.flat_map(|(latch, &other)| [vec![Lit::of(latch), !other], vec![!Lit::of(latch), other]])
}
