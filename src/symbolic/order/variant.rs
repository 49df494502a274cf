//! Which of several equally plausible orders to take.

use crate::schedule::tuning;

/// Which of several plausible orders to take: 0 is the best guess, and others differ from it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Variant(pub u64);

impl Variant {
    /// The first few.
    pub fn all(wanted: usize) -> impl Iterator<Item = Self> {
        (0..wanted.min(tuning::MOST_VARIANTS) as u64).map(Self)
    }

    /// What an engine is called when it runs as this variant.
    pub fn name(self, engine: &str) -> String {
        if self.0 == 0 { engine.to_owned() } else { format!("{engine} {}", self.0 + 1) }
    }
}
