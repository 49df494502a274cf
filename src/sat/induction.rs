//! Induction over several rounds, which settles many a pipeline without any lemma.
//!
//! After Sheeran, Singh and Stålmarck, "Checking safety properties using induction and a
//! SAT-solver" (FMCAD 2000).

use refine_lang::model::Phase;

use super::circuit::Circuit;
use super::solver::Solver;
use super::turns::{Halt, Turns};
use super::unrolling::Unrolling;

/// Beyond this, IC3 is the better bet.
const MAX_DEPTH: usize = 6;
const CONFLICTS_PER_DEPTH: u64 = 10_000;

/// A number of good rounds after which, from any state, the next is good too, if one is found
/// quickly. The runs from round 0 have then been searched as far as that needs.
pub fn prove(circuit: &Circuit, turns: &mut Turns) -> Result<Option<usize>, Halt> {
    let mut rounds = Unrolling::new(circuit);
    let mut solver = Solver::new(turns.monitor());
    for depth in 0..=MAX_DEPTH {
        let bad = rounds.extend(circuit, Phase::Update, turns.monitor())?;
        match turns.solve_within(&mut solver, &rounds.aig, &[bad], CONFLICTS_PER_DEPTH)? {
            Some(true) => solver.add_clause(&rounds.aig, [!bad])?,
            Some(false) => return Ok(turns.search_to(depth + 1)?.then_some(depth)),
            None => break,
        }
    }
    Ok(None)
}
