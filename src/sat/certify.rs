//! The second look at a proof: a fresh solver checks the invariant against the unreduced circuit.

use refine_lang::model::Phase;

use super::aig::Lit;
use super::circuit::{Circuit, Cube};
use super::solver::Solver;
use super::unrolling::Unrolling;
use crate::Abort;
use crate::schedule::Monitor;

/// Why no run has a bad round.
pub struct Induction {
    /// No round ends in one of these, if it is round 0 or starts in none of them.
    pub excluded: Vec<Cube>,
    /// From a state in none of them, so many good rounds are followed by a good one. Round 0 is good,
    /// and so are as many after it.
    pub depth: usize,
}

/// Fails unless the proof is right.
pub fn certify(circuit: &Circuit, proof: &Induction, monitor: &Monitor) -> Result<(), Abort> {
    for first in [Phase::Init, Phase::Update] {
        let mut solver = Solver::new(monitor);
        let mut rounds = Unrolling::new(circuit);
        for cube in proof.excluded.iter().filter(|_| first == Phase::Update) {
            solver.add_clause(&rounds.aig, cube.iter().map(|&lit| !lit))?;
        }
        for round in 0..=proof.depth {
            let phase = if round == 0 { first } else { Phase::Update };
            let bad = rounds.extend(circuit, phase, monitor)?;
            for cube in &proof.excluded {
                let entered: Vec<Lit> = cube.iter().map(|lit| lit.through(&rounds.state)).collect();
                if round == 0 && solver.solve(&rounds.aig, &entered)? {
                    return Err(Abort::fault("the SAT engine's invariant is not inductive"));
                }
                solver.add_clause(&rounds.aig, entered.iter().map(|&lit| !lit))?;
            }
            let is_hypothesis = first == Phase::Update && round < proof.depth;
            if !is_hypothesis && solver.solve(&rounds.aig, &[bad])? {
                return Err(Abort::fault("the SAT engine's invariant allows a violation"));
            }
            solver.add_clause(&rounds.aig, [!bad])?;
        }
    }
    Ok(())
}

/// The cubes in which a latch differs from its representative.
pub fn disagreements(representatives: &[Lit]) -> impl Iterator<Item = Cube> {
    let merged = representatives.iter().enumerate().filter(|(latch, other)| other.node() != *latch);
    merged.flat_map(|(latch, &other)| [vec![Lit::of(latch), !other], vec![!Lit::of(latch), other]])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sat::aig::Aig;
    use crate::sat::circuit::Section;

    #[test]
    fn only_a_true_invariant_passes() {
        // `a` keeps its first value, `b` follows it, and a round from `b` is bad.
        let (a, b) = (Lit::of(1), Lit::of(2));
        let passes = |first_a: Lit, first_bad: Lit, excluded: &[Cube], depth: usize| {
            let circuit = Circuit {
                aig: Aig::with_leaves(2),
                latch_count: 2,
                input_count: 0,
                live: vec![1, 2],
                init: Section { next: vec![Lit::FALSE, first_a, Lit::FALSE], bad: first_bad },
                update: Section { next: vec![Lit::FALSE, a, a], bad: b },
            };
            certify(
                &circuit,
                &Induction { excluded: excluded.to_vec(), depth },
                &Monitor::default(),
            )
            .is_ok()
        };
        assert!(passes(Lit::FALSE, Lit::FALSE, &[vec![a], vec![b]], 0));
        assert!(!passes(Lit::FALSE, Lit::FALSE, &[vec![b]], 0), "it is not inductive");
        assert!(!passes(Lit::FALSE, Lit::FALSE, &[vec![a]], 0), "it allows a bad round");
        assert!(!passes(Lit::TRUE, Lit::FALSE, &[vec![a], vec![b]], 0), "round 0 leaves it");
        assert!(!passes(Lit::FALSE, Lit::TRUE, &[vec![a], vec![b]], 0), "round 0 is bad");
        assert!(passes(Lit::FALSE, Lit::FALSE, &[], 2));
        assert!(!passes(Lit::FALSE, Lit::FALSE, &[], 1), "one good round proves nothing");
        assert!(!passes(Lit::TRUE, Lit::FALSE, &[], 2), "round 2 is bad");
    }
}
