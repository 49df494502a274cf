//! What a lemma is needed for: as it is stated, or with its processes as a part of a larger network.

use std::collections::BTreeSet;

#[derive(Clone, Debug, Default)]
pub struct LemmaUse {
    pub is_whole: bool,
    /// If it is needed as a part: the processes of its implementation, by their positions, that its
    /// specification does not stand for.
    pub bystanders: Option<BTreeSet<usize>>,
}

impl LemmaUse {
    pub const WHOLE: Self = Self { is_whole: true, bystanders: None };
    pub const PART: Self = Self { is_whole: false, bystanders: Some(BTreeSet::new()) };

    pub fn add(&mut self, other: Self) {
        self.is_whole |= other.is_whole;
        if let Some(more) = other.bystanders {
            self.bystanders.get_or_insert_default().extend(more);
        }
    }

    pub fn is_part(&self) -> bool {
        self.bystanders.is_some()
    }
}
