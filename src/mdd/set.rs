//! The operations on sets and relations, each with its meaning as a formula.

use dashu_int::UBig;

use super::store::{FALSE, Node, TRUE};
use super::{Direction, Level, Levels, Mdd, Move, Moves};
use crate::schedule::Stop;

impl Mdd {
    pub fn is_empty(&self) -> bool {
        self.node() == FALSE
    }

    pub fn is_full(&self) -> bool {
        self.node() == TRUE
    }

    pub fn and(&self, other: &Mdd) -> Result<Mdd, Stop> {
        self.space().build(|kernel| kernel.and(self.node(), other.node()))
    }

    pub fn or(&self, other: &Mdd) -> Result<Mdd, Stop> {
        self.space().build(|kernel| kernel.or(self.node(), other.node()))
    }

    pub fn xor(&self, other: &Mdd) -> Result<Mdd, Stop> {
        self.space().build(|kernel| kernel.xor(self.node(), other.node()))
    }

    /// `self ∧ ¬other`
    pub fn minus(&self, other: &Mdd) -> Result<Mdd, Stop> {
        self.space().build(|kernel| kernel.minus(self.node(), other.node()))
    }

    /// `¬self`, which takes in the bit patterns that are no values.
    pub fn complement(&self) -> Result<Mdd, Stop> {
        self.space().build(|kernel| kernel.minus(TRUE, self.node()))
    }

    /// `(self ∧ then) ∨ (¬self ∧ otherwise)`
    pub fn choose(&self, then: &Mdd, otherwise: &Mdd) -> Result<Mdd, Stop> {
        self.space().build(|kernel| kernel.choose(self.node(), then.node(), otherwise.node()))
    }

    /// `self ∧ other ≠ ∅`
    pub fn meets(&self, other: &Mdd) -> Result<bool, Stop> {
        Ok(self.space().build(|kernel| kernel.meets(self.node(), other.node()))?.is_full())
    }

    /// `meets` for each of many sets that span few levels.
    pub fn meets_each<'a>(
        &self,
        others: impl IntoIterator<Item = &'a Mdd>,
    ) -> Result<Vec<bool>, Stop> {
        let others: Vec<Node> = others.into_iter().map(Mdd::node).collect();
        self.space().inspect(|kernel| kernel.meets_each(self.node(), &others))
    }

    /// `self ⊆ other`
    pub fn is_within(&self, other: &Mdd) -> Result<bool, Stop> {
        Ok(self.space().build(|kernel| kernel.exceeds(self.node(), other.node()))?.is_empty())
    }

    /// `∃ levels. self`
    pub fn exists(&self, levels: &Levels) -> Result<Mdd, Stop> {
        self.and_exists(self, levels)
    }

    /// `∃ levels. self ∧ other`
    pub fn and_exists(&self, other: &Mdd, levels: &Levels) -> Result<Mdd, Stop> {
        let (f, g, cube) = (self.node(), other.node(), levels.0.node());
        self.space().build(|kernel| kernel.and_exists::<false>(f, g, cube))
    }

    /// `(∃ levels. self ∧ other)[new := old]` in one pass. No bit may remain in both of its times.
    pub fn and_exists_unprimed(&self, other: &Mdd, levels: &Levels) -> Result<Mdd, Stop> {
        let (f, g, cube) = (self.node(), other.node(), levels.0.node());
        self.space().build(|kernel| kernel.and_exists::<true>(f, g, cube))
    }

    /// `(∃ old. self ∧ other) ∧ ¬known[old := new]`, where `known` has only old values.
    pub fn escapes(&self, other: &Mdd, known: &Mdd) -> Result<Mdd, Stop> {
        self.space().build(|kernel| kernel.escapes(self.node(), other.node(), known.node()))
    }

    /// `self[new := old]`. No bit may occur in both of its times.
    pub fn unprimed(&self) -> Result<Mdd, Stop> {
        self.space().build(|kernel| kernel.and_exists::<true>(TRUE, self.node(), TRUE))
    }

    /// `self[old := new]`. No bit may occur in both of its times.
    pub fn primed(&self) -> Result<Mdd, Stop> {
        self.space().build(|kernel| kernel.prime(self.node()))
    }

    /// The image or pre-image under a move. `self` has no new values of the written bits.
    pub fn step(&self, by: &Move, direction: Direction) -> Result<Mdd, Stop> {
        let (set, relation, written) = (self.node(), by.relation.node(), by.written.0.node());
        self.space().build(|kernel| match direction {
            Direction::Forward => kernel.step::<true>(set, relation, written),
            Direction::Backward => kernel.step::<false>(set, relation, written),
        })
    }

    /// The least superset that is closed under the moves, or under their converses.
    pub fn saturated(&self, under: &Moves, direction: Direction) -> Result<Mdd, Stop> {
        self.saturated_within(&self.space().constant(true), under, direction)
    }

    /// The same, by moves that add only members of `bound`.
    pub fn saturated_within(
        &self,
        bound: &Mdd,
        under: &Moves,
        direction: Direction,
    ) -> Result<Mdd, Stop> {
        let (set, bound, Moves { firings, tag, .. }) = (self.node(), bound.node(), under);
        self.space().build(|kernel| match direction {
            Direction::Forward => kernel.saturate::<true>(set, bound, firings, *tag),
            Direction::Backward => {
                kernel.saturate::<false>(set, bound, firings, tag + firings.len() as u32)
            }
        })
    }

    /// The number of inner nodes.
    pub fn size(&self) -> usize {
        self.space().inspect(|kernel| kernel.size([self.node()]))
    }

    /// Calls `visit` with the level of each inner node.
    pub fn for_each_node(&self, mut visit: impl FnMut(Level)) {
        self.space().inspect(|kernel| kernel.walk([self.node()], |level| visit(Level(level))));
    }

    /// The levels that the set depends on, from the top.
    pub fn support(&self) -> Vec<Level> {
        self.space().inspect(|kernel| kernel.support(self.node())).into_iter().map(Level).collect()
    }

    /// The number of valuations of `levels`, which include the support, in the set.
    pub fn count(&self, levels: impl IntoIterator<Item = Level>) -> Result<UBig, Stop> {
        let mut levels: Vec<u32> = levels.into_iter().map(|level| level.0).collect();
        levels.sort_unstable();
        self.space().inspect(|kernel| kernel.count(self.node(), &levels))
    }
}
