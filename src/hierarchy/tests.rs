//! The greedy tree against the best one.

use fastrand::Rng;

use super::{Hypergraph, Tree, greedy};

/// Variables that two, sometimes three and seldom four random processes share.
fn random_edges(rng: &mut Rng, processes: usize, count: usize) -> Vec<Vec<usize>> {
    let edge = |_| {
        let width = [2, 2, 2, 2, 2, 2, 3, 3, 3, 4][rng.usize(..10)];
        rng.choose_multiple(0..processes, width)
    };
    (0..count).map(edge).collect()
}

/// Calls `visit` with every way to divide `items` into blocks.
fn divisions(items: &[usize], blocks: &mut Vec<Vec<usize>>, visit: &mut impl FnMut(&[Vec<usize>])) {
    let Some((&item, rest)) = items.split_first() else { return visit(blocks) };
    for at in 0..blocks.len() {
        blocks[at].push(item);
        divisions(rest, blocks, visit);
        blocks[at].pop();
    }
    blocks.push(vec![item]);
    divisions(rest, blocks, visit);
    blocks.pop();
}

/// The least cost of the edges within `leaves`, over all trees no higher than `height`. Charging
/// the top for all of `height` overcharges lower trees, which a smaller `height` then prices.
fn least_cost(edges: &[Vec<usize>], leaves: &[usize], height: usize) -> Option<u64> {
    if leaves.len() == 1 || height == 0 {
        return (leaves.len() == 1).then_some(0);
    }
    let within = |block: &[usize]| {
        edges.iter().filter(|edge| edge.iter().all(|end| block.contains(end))).count()
    };
    let mut costs = Vec::from_iter(least_cost(edges, leaves, height - 1));
    if height < leaves.len() {
        divisions(leaves, &mut Vec::new(), &mut |blocks| {
            if blocks.len() > 1 {
                let crossing = within(leaves) - blocks.iter().map(|b| within(b)).sum::<usize>();
                let below: Option<u64> =
                    blocks.iter().map(|b| least_cost(edges, b, height - 1)).sum();
                costs.extend(below.map(|below| below + (crossing * height * leaves.len()) as u64));
            }
        });
    }
    costs.into_iter().min()
}

#[test]
fn an_edge_costs_the_height_times_the_leaves_of_its_node() {
    let edges = vec![vec![0, 1], vec![1, 0], vec![2, 3], vec![1, 2], vec![0, 2, 3], vec![3]];
    let mut tree = Tree::of_leaves(4);
    let pair = tree.join(vec![0, 1]);
    tree.join(vec![pair, 2, 3]);
    assert_eq!(Hypergraph::new(4, edges).cost(&tree), 2 * 2 + 3 * (2 * 4));
}

#[test]
fn the_greedy_tree_is_within_a_tenth_of_the_best_on_average() {
    let mut rng = Rng::with_seed(1);
    for processes in 4..=7 {
        const GRAPHS: u32 = 60;
        let (mut excess, mut beats_flat) = (0.0, 0);
        for _ in 0..GRAPHS {
            let count = rng.usize(processes / 2..=2 * processes);
            let edges = random_edges(&mut rng, processes, count);
            let best = least_cost(&edges, &Vec::from_iter(0..processes), processes - 1).unwrap();
            let graph = Hypergraph::new(processes, edges);
            let found = graph.cost(&greedy(&graph));
            assert!((best..=(count * processes) as u64).contains(&found));
            excess += (found as f64 / best as f64 - 1.0) / f64::from(GRAPHS);
            beats_flat += u32::from(found < (count * processes) as u64);
        }
        println!(
            "{processes} processes: {:.1}% above the best, {beats_flat} not flat",
            excess * 100.0
        );
        assert!(excess < 0.1 && beats_flat > 0);
    }
}

#[test]
fn large_graphs_of_any_shape_get_low_trees_with_every_process() {
    const PROCESSES: usize = 1000;
    let mut rng = Rng::with_seed(2);
    let pairs = |other: fn(usize) -> usize| (1..PROCESSES).map(|at| vec![at, other(at)]).collect();
    let with_clock = [pairs(|at| at - 1), vec![(0..PROCESSES).collect()]].concat();
    let shapes: [(&str, Vec<Vec<usize>>, u64); 6] = [
        ("chain", pairs(|at| at - 1), 10),
        ("chain with a clock", with_clock, 10),
        ("binary tree", pairs(|at| (at - 1) / 2), 10),
        ("star", pairs(|_| 0), 1),
        ("random", random_edges(&mut rng, PROCESSES, 10 * PROCESSES), 1),
        ("no edges", Vec::new(), 1),
    ];
    for (shape, edges, gain) in shapes {
        let flat = (edges.len() * PROCESSES) as u64;
        let graph = Hypergraph::new(PROCESSES, edges);
        let tree = greedy(&graph);
        let root = tree.root().unwrap();
        assert_eq!(tree.leaves(root), PROCESSES, "{shape}");
        assert!(tree.height(root) <= 12 && graph.cost(&tree) * gain <= flat, "{shape}");
    }
}
