//! The choices in generalisation: which literals to try first, and what to do about a CTG.

use crate::sat::aig::Lit;
use crate::sat::circuit::Cube;
use crate::schedule::tuning;

/// What may be spent on counterexamples to generalisation: states that keep a cube from being
/// inductive.
#[derive(Clone, Copy)]
pub struct CtgBudget {
    /// How many are blocked for the sake of dropping one literal.
    pub ctgs: usize,
    /// How many cubes are tried for each: itself, and its predecessors.
    pub cubes: usize,
}

impl CtgBudget {
    pub const NONE: Self = Self { ctgs: 0, cubes: 0 };

    /// For the predecessor of an obligation that has been tried so often in vain.
    pub fn at(attempts: f32) -> Self {
        let (ctgs, cubes) = tuning::ctgs_and_cubes(attempts);
        Self { ctgs, cubes }
    }
}

/// How often each latch has been in a lemma lately.
pub struct Activity {
    scores: Vec<f64>,
    reward: f64,
}

impl Activity {
    /// Seeds other than 0 break the first ties at random.
    pub fn new(latch_count: usize, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let score = |_| if seed == 0 { 0.0 } else { random.f64() };
        Self { scores: (0..=latch_count).map(score).collect(), reward: 1.0 }
    }

    pub fn busiest_first(&self, mut cube: Cube) -> Cube {
        cube.sort_by(|a, b| self.scores[b.node()].total_cmp(&self.scores[a.node()]));
        cube
    }

    pub fn reward(&mut self, cube: &[Lit]) {
        cube.iter().for_each(|lit| self.scores[lit.node()] += self.reward);
        self.reward *= 1.01;
        if self.reward > 1e100 {
            self.scores.iter_mut().for_each(|score| *score /= self.reward);
            self.reward = 1.0;
        }
    }
}
