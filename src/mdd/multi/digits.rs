//! The levels of a multi-valued diagram: runs of bits that are neighbours in the order.

use crate::mdd::layout::Layout;
use crate::mdd::store::BOTTOM;
use crate::schedule::tuning;

/// The most bits of a digit. A wider variable has several.
pub const WIDEST: usize = 8;

pub struct Digits {
    /// For each digit, the old levels of its bits from the most significant.
    levels: Vec<Vec<u32>>,
    /// For each position in the order that is in use, its digit.
    digit_of: Vec<u32>,
}

impl Digits {
    /// `used` has old levels, from the top. Small variables share a digit.
    pub fn new(layout: &Layout, used: &[u32]) -> Self {
        let var = |level: &u32| layout.order[*level as usize / 2].var;
        let runs = used.chunk_by(|a, b| var(a) == var(b));
        let mut levels: Vec<Vec<u32>> = Vec::new();
        for run in runs.flat_map(|run| run.rchunks(WIDEST).rev()) {
            match levels
                .last_mut()
                .filter(|last| last.len() + run.len() <= tuning::SHARED_DIGIT_BITS)
            {
                Some(last) => last.extend(run),
                None => levels.push(run.to_vec()),
            }
        }
        let mut digit_of = vec![BOTTOM; layout.order.len()];
        for (digit, own) in (0..).zip(&levels) {
            own.iter().for_each(|&level| digit_of[level as usize / 2] = digit);
        }
        Self { levels, digit_of }
    }

    pub fn count(&self) -> u32 {
        self.levels.len() as u32
    }

    pub fn levels(&self, digit: u32) -> &[u32] {
        &self.levels[digit as usize]
    }

    pub fn values(&self, digit: u32) -> usize {
        1 << self.levels(digit).len()
    }

    /// The digit of an old or new level. That of the terminals is below all.
    pub fn at(&self, level: u32) -> u32 {
        if level == BOTTOM { BOTTOM } else { self.digit_of[level as usize / 2] }
    }
}
