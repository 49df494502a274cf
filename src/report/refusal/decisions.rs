//! Goes through the ways to make a series of decisions, in which later ones depend on earlier ones.
//!
//! This is limited discrepancy search (Harvey and Ginsberg, IJCAI 1995): the ways that stray least
//! from the first option of each decision come first, so that it may be cut short at any time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The decisions that do not take their first option: which, and the rank of the option.
type Discrepancies = Vec<(usize, usize)>;

/// One way through the decisions.
#[derive(Default)]
pub struct Decider {
    plan: Discrepancies,
    /// How many options each decision so far has had.
    widths: Vec<usize>,
}

impl Decider {
    /// The rank of one of `width` options.
    pub fn decide(&mut self, width: usize) -> usize {
        if width < 2 {
            return 0;
        }
        let at = self.widths.len();
        self.widths.push(width);
        self.plan.iter().find(|(decision, _)| *decision == at).map_or(0, |(_, rank)| *rank)
    }
}

/// Calls `attempt`, which gives what it has cost, for each way until `budget` is spent. Whether that
/// were all.
pub fn for_each_way(mut budget: usize, mut attempt: impl FnMut(&mut Decider) -> usize) -> bool {
    let mut pending = BinaryHeap::from([Reverse((0, Discrepancies::new()))]);
    while let Some(Reverse((strayed, plan))) = pending.pop() {
        let mut decider = Decider { plan, widths: Vec::new() };
        let cost = attempt(&mut decider);
        let Decider { plan, widths } = decider;
        let mut add = |plan: Discrepancies| pending.push(Reverse((strayed + 1, plan)));
        let mut first_open = 0;
        if let [earlier @ .., (at, rank)] = &plan[..] {
            first_open = at + 1;
            if rank + 1 < widths[*at] {
                add([earlier, &[(*at, rank + 1)]].concat());
            }
        }
        (first_open..widths.len()).for_each(|at| add([&plan[..], &[(at, 1)]].concat()));
        budget = budget.saturating_sub(cost + widths.len() * (plan.len() + 1));
        if budget == 0 {
            break;
        }
    }
    pending.is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The second decision has as many options as the rank of the first says, and one more.
    fn ways(budget: usize) -> (Vec<[usize; 3]>, bool) {
        let mut ways = Vec::new();
        let is_complete = for_each_way(budget, |decider| {
            let first = decider.decide(3);
            ways.push([first, decider.decide(first + 1), decider.decide(2)]);
            100
        });
        (ways, is_complete)
    }

    #[test]
    fn every_way_comes_once_and_the_least_strayed_first() {
        let (mut all, is_complete) = ways(usize::MAX);
        assert!(is_complete && all.is_sorted_by_key(|way| way.iter().sum::<usize>()));
        all.sort_unstable();
        let expected = (0..3).flat_map(|a| (0..=a).flat_map(move |b| [[a, b, 0], [a, b, 1]]));
        assert_eq!(all, Vec::from_iter(expected));
    }

    #[test]
    fn a_spent_budget_is_told() {
        let (some, is_complete) = ways(250);
        assert_eq!((some.len(), is_complete), (3, false));
    }
}
