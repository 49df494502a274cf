//! What follows the runs of a search, and tells which one it is for.

use super::orbits::Permutation;
use super::rounds::Successor;
use super::unlisted::Unlisted;

/// What an [`Observer`] remembers of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tag(pub u32);

impl Tag {
    /// The run is what the search is for.
    pub const FOUND: Self = Self(0);
    /// It has yet to be worked out.
    pub(super) const PENDING: Self = Self(u32::MAX);
}

/// A round as an observer sees it.
#[derive(Clone, Copy)]
pub struct Sighting<'a> {
    /// None before round 0.
    pub before: Option<Tag>,
    /// None if the round is silent, and the observer cannot see such rounds.
    pub label: Option<&'a [u64]>,
    /// What takes the new state to its representative.
    pub permutation: Permutation,
}

/// Follows the runs. Whatever it says, one is found if it makes the first probe false.
pub trait Observer: Sync {
    fn unwanted(&self) -> Unwanted {
        Unwanted::Sought
    }

    fn sees_silence(&self) -> bool {
        false
    }

    /// Whether it gets to see the label of a round after round 0.
    fn sees(&self, round: &Successor<'_>) -> bool {
        self.sees_silence() || !round.is_silent()
    }

    /// The tag after a round, if that takes no new work.
    fn recall(&self, _: Sighting<'_>) -> Option<Tag> {
        Some(Tag(1))
    }

    fn work_out(&mut self, _: Sighting<'_>) -> Result<Tag, Unlisted> {
        Ok(Tag(1))
    }

    /// Whether all that can be found with the later tag can be found as soon with the earlier.
    fn covers(&self, earlier: Tag, later: Tag) -> bool {
        earlier == later
    }

    fn bytes(&self) -> u64 {
        0
    }
}

/// What becomes of a state that makes a condition false.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unwanted {
    Sought,
    Skipped,
}

impl Observer for Unwanted {
    fn unwanted(&self) -> Self {
        *self
    }
}
