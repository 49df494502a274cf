//! Seeded random pairs of models. They are written out as text, so they pass through the front end.

mod atoms;
mod edit;
mod network;
pub mod print;
mod recipes;
pub mod recursive;
pub mod shrink;
pub mod syntax;
mod terms;
pub mod witness;

use fastrand::Rng;

use syntax::Pair;

/// The most valuations that the variables of either side may have, which keeps the reference quick.
const MAX_VALUATIONS: u64 = 1536;

pub type Recipe = fn(&mut Rng) -> Pair;

/// A pair of any kind. Consecutive seeds go through all the recipes.
pub fn any_pair(seed: u64) -> Pair {
    const RECIPES: [Recipe; 16] = [
        recipes::abstraction,
        recipes::different_speeds,
        network::network,
        recipes::early_choice,
        recipes::abstraction,
        recipes::late_failure,
        network::network,
        recipes::secret_choice,
        recipes::abstraction,
        recipes::race,
        network::network,
        recipes::strangers,
        recipes::clocked,
        recipes::lost_option,
        recipes::silent_jump,
        recipes::abstraction,
    ];
    small_pair(seed, RECIPES[(seed % RECIPES.len() as u64) as usize])
}

/// A pair whose Impl has two to four components.
pub fn network_pair(seed: u64) -> Pair {
    small_pair(seed, network::network)
}

fn small_pair(seed: u64, recipe: Recipe) -> Pair {
    let mut rng = Rng::with_seed(seed);
    loop {
        let pair = recipe(&mut rng);
        if pair.imp.valuations().max(pair.spec.valuations()) <= MAX_VALUATIONS {
            return pair;
        }
    }
}

/// Shorthands for drawing from a generator. They give the same draws on every platform.
trait Dice {
    fn percent(&mut self, chance: u32) -> bool;
    fn below(&mut self, bound: usize) -> usize;
    fn one_of<T: Clone>(&mut self, items: &[T]) -> T;
}

impl Dice for Rng {
    fn percent(&mut self, chance: u32) -> bool {
        self.u32(0..100) < chance
    }

    fn below(&mut self, bound: usize) -> usize {
        self.u32(0..bound as u32) as usize
    }

    fn one_of<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }
}
