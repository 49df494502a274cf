//! Grouping things that are tied together.

use petgraph::unionfind::UnionFind;

/// The numbers below `count` in as many groups as `ties` allow, each in rising order.
pub fn classes(count: usize, ties: impl IntoIterator<Item = (usize, usize)>) -> Vec<Vec<usize>> {
    let mut sets = UnionFind::new(count);
    for (a, b) in ties {
        sets.union(a, b);
    }
    let mut classes = vec![Vec::new(); count];
    (0..count).for_each(|at| classes[sets.find_mut(at)].push(at));
    classes.retain(|class| !class.is_empty());
    classes
}
