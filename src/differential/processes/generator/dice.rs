//! Random choices that can be made again with one of them changed.

use fastrand::Rng;

/// How a second writing of a network differs from the first, at the site with this number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variation {
    None,
    /// Something else stands there.
    Redraw(usize),
    /// What stands there allows more.
    Loosen(usize),
}

pub struct Dice {
    pub rng: Rng,
    pub variation: Variation,
    /// How many have been entered.
    pub sites: usize,
}

/// A statement or a guard. What is drawn within it has no effect on what is drawn after it.
pub struct Site {
    pub is_loosened: bool,
    outer: Rng,
}

impl Dice {
    pub fn new(seed: u64, variation: Variation) -> Self {
        Self { rng: Rng::with_seed(seed), variation, sites: 0 }
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    pub fn below(&mut self, end: usize) -> usize {
        self.rng.usize(..end)
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    pub fn any<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items: Vec<T> = items.into_iter().collect();
        (!items.is_empty()).then(|| items.swap_remove(self.below(items.len())))
    }

    pub fn enter(&mut self) -> Site {
        let seed = self.rng.u64(..) ^ u64::from(self.variation == Variation::Redraw(self.sites));
        let is_loosened = self.variation == Variation::Loosen(self.sites);
        self.sites += 1;
        Site { is_loosened, outer: std::mem::replace(&mut self.rng, Rng::with_seed(seed)) }
    }

    pub fn leave(&mut self, site: Site) {
        self.rng = site.outer;
    }
}
