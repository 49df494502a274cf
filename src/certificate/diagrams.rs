//! Whether some formulas can all be true, by binary decision diagrams.
//!
//! A SAT solver is slow to see that a round maps a large diagram into itself. Here that is one
//! image: conjunction and quantification in turn (Burch, Clarke and Long, 1991).

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::logic::{Formulas, Proposition};

/// Beyond these it gives up, and the solver is asked.
const MOST_NODES: usize = 1 << 24;
const MOST_STEPS: usize = 1 << 28;
const MOST_LEVELS: usize = 1 << 14;
/// Conjuncts are joined beforehand while they stay this small.
const CLUSTER: usize = 2000;

/// 0 is false and 1 is true.
type Node = u32;
type Level = u32;

struct Diagrams {
    /// The level and the children for 0 and 1.
    nodes: Vec<[u32; 3]>,
    known: FxHashMap<[u32; 3], Node>,
    /// Operands and their result. A newer entry takes the place of an older one.
    results: Vec<([u32; 3], Node)>,
    steps: usize,
}

impl Diagrams {
    fn node(&mut self, level: Level, low: Node, high: Node) -> Node {
        if low == high {
            return low;
        }
        *self.known.entry([level, low, high]).or_insert_with(|| {
            self.nodes.push([level, low, high]);
            self.nodes.len() as Node - 1
        })
    }

    fn children(&self, node: Node, level: Level) -> [Node; 2] {
        let [own, low, high] = self.nodes[node as usize];
        if own == level { [low, high] } else { [node, node] }
    }

    fn remembered(
        &mut self,
        key: [u32; 3],
        work_out: impl FnOnce(&mut Self) -> Option<Node>,
    ) -> Option<Node> {
        let place = FxBuildHasher.hash_one(key) as usize & (self.results.len() - 1);
        if self.results[place].0 == key {
            return Some(self.results[place].1);
        }
        self.steps += 1;
        (self.steps < MOST_STEPS && self.nodes.len() < MOST_NODES).then_some(())?;
        if self.steps.min(MOST_NODES) > 4 * self.results.len() {
            self.results.extend_from_within(..);
        }
        let result = work_out(self)?;
        self.results[place] = (key, result);
        Some(result)
    }

    fn choose(&mut self, test: Node, then: Node, otherwise: Node) -> Option<Node> {
        match (test, then, otherwise) {
            (1, ..) => Some(then),
            (0, ..) => Some(otherwise),
            (_, 1, 0) => Some(test),
            _ if then == otherwise => Some(then),
            _ => self.remembered([test, then, otherwise], |it| {
                let operands = [test, then, otherwise];
                let level = operands.iter().map(|&node| it.nodes[node as usize][0]).min()?;
                let [t, a, b] = operands.map(|node| it.children(node, level));
                let (low, high) = (it.choose(t[0], a[0], b[0])?, it.choose(t[1], a[1], b[1])?);
                Some(it.node(level, low, high))
            }),
        }
    }

    /// The conjunction, in which the levels whose `last` conjunct is number `at` may have any value.
    fn product(&mut self, left: Node, right: Node, last: &[u32], at: u32) -> Option<Node> {
        let (left, right) = (left.min(right), left.max(right));
        if left == 0 || right == 1 {
            return Some(left);
        }
        // No node has so high a number.
        self.remembered([left, right, u32::MAX - at], |it| {
            let level = it.nodes[left as usize][0].min(it.nodes[right as usize][0]);
            let [a, b] = [left, right].map(|node| it.children(node, level));
            let (low, is_dropped) = (it.product(a[0], b[0], last, at)?, last[level as usize] == at);
            if is_dropped && low == 1 {
                return Some(1);
            }
            let high = it.product(a[1], b[1], last, at)?;
            if is_dropped { it.choose(low, 1, high) } else { Some(it.node(level, low, high)) }
        })
    }

    /// The levels that it tests, and how many nodes it has.
    fn extent(&self, root: Node) -> (BTreeSet<Level>, usize) {
        let (mut levels, mut seen, mut open) = (BTreeSet::new(), FxHashSet::default(), vec![root]);
        while let Some(node) = open.pop() {
            let [level, low, high] = self.nodes[node as usize];
            if node > 1 && seen.insert(node) {
                levels.insert(level);
                open.extend([low, high]);
            }
        }
        (levels, seen.len())
    }

    /// `order` has every free gate.
    fn of(
        &mut self,
        formulas: &Formulas,
        order: &[Proposition],
        roots: &[Proposition],
    ) -> Option<Vec<Node>> {
        let mut made: FxHashMap<Proposition, Node> = FxHashMap::default();
        made.extend([false, true].map(|it| (Proposition::from(it), Node::from(it))));
        for (level, &free) in (0..).zip(order) {
            made.extend([(free, self.node(level, 0, 1)), (!free, self.node(level, 1, 0))]);
        }
        let mut open = roots.to_vec();
        while let Some(&wire) = open.last() {
            if made.contains_key(&wire) {
                open.pop();
                continue;
            }
            let operands = formulas.operands(wire)?;
            match operands.map(|it| made.get(&it).copied()) {
                [Some(t), Some(a), Some(b)] => _ = made.insert(wire, self.choose(t, a, b)?),
                _ => open.extend(operands),
            }
        }
        Some(roots.iter().map(|root| made[root]).collect())
    }

    /// Any order gives the same answer. In this one each drops many levels, and brings in few.
    fn scheduled(&mut self, first: Node, others: &[Node]) -> Option<Vec<Node>> {
        let mut left = Vec::from_iter(others.iter().map(|&it| (it, self.extent(it).0)));
        let (mut live, mut uses) = (self.extent(first).0, FxHashMap::<Level, usize>::default());
        left.iter().flat_map(|it| &it.1).for_each(|&it| *uses.entry(it).or_default() += 1);
        let mut clusters = vec![1];
        while !left.is_empty() {
            let growth = |level: &Level| {
                i32::from(!live.contains(level))
                    - i32::from(uses[level] == 1 && level.is_multiple_of(2))
            };
            let cost = |at: &usize| left[*at].1.iter().map(growth).sum::<i32>();
            let (node, levels) = left.remove((0..left.len()).min_by_key(cost)?);
            self.steps += left.len() * levels.len();
            levels.iter().for_each(|level| *uses.entry(*level).or_default() -= 1);
            live.extend(levels);
            let joined = self.choose(*clusters.last()?, node, 0)?;
            match self.extent(joined).1 <= CLUSTER {
                true => *clusters.last_mut()? = joined,
                false => clusters.push(node),
            }
        }
        Some(clusters)
    }
}

/// Whether some step that meets all `conditions` leads `from` one set `to` another, if that is found
/// out in time. `order` has every free gate, with each bit before the step just above its new value.
pub fn leads(
    formulas: &Formulas,
    order: &[Proposition],
    [from, to]: [Proposition; 2],
    conditions: &[Proposition],
) -> Option<bool> {
    (order.len() <= MOST_LEVELS).then_some(())?;
    let (nodes, results) = (vec![[Level::MAX, 0, 0]; 2], vec![([0; 3], 0); 1 << 10]);
    let mut diagrams = Diagrams { nodes, known: FxHashMap::default(), results, steps: 0 };
    let all = diagrams.of(formulas, order, &[&[from, to], conditions].concat())?;
    let conjuncts = [diagrams.scheduled(all[0], &all[2..])?, vec![all[1]]].concat();
    let mut last = vec![0; order.len()];
    for (at, &conjunct) in (0..).zip(&conjuncts) {
        diagrams.extent(conjunct).0.into_iter().for_each(|level| last[level as usize] = at);
    }
    let mut steps = (0..).zip(conjuncts);
    Some(steps.try_fold(all[0], |so_far, (at, it)| diagrams.product(so_far, it, &last, at))? != 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn diagrams_and_the_solver_agree() {
        let mut steps = 0;
        for seed in 0..2000 {
            let (rng, formulas) = (&mut fastrand::Rng::with_seed(seed), &mut Formulas::default());
            let mut order = Vec::from_iter((0..rng.usize(2..24)).map(|_| formulas.free()));
            let mut wires = order.clone();
            for _ in 0..rng.usize(10..300) {
                let [t, a, b] = [(); 3].map(|()| wires[rng.usize(..wires.len())]);
                wires.push(formulas.choose(t, !a, b));
            }
            rng.shuffle(&mut order);
            let all =
                Vec::from_iter((0..rng.usize(2..14)).map(|_| wires[rng.usize(..wires.len())]));
            let together = formulas.all(&all);
            let has_step = !formulas.implies(together, false.into());
            assert_eq!(
                leads(formulas, &order, [all[0], all[1]], &all[2..]),
                Some(has_step),
                "{seed}"
            );
            steps += usize::from(has_step);
        }
        assert!((400..1600).contains(&steps), "{steps}");
    }
}
