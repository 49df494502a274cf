//! Long sequences of queries on one solver, against the truth tables of random graphs.

use fastrand::Rng;

use super::ConeSolver;
use crate::sat::aig::{Aig, Lit};
use crate::sat::mapping;
use crate::sat::netlist::Netlist;
use crate::schedule::Monitor;

const LEAVES: usize = 9;

fn any_lit(nodes: usize, rng: &mut Rng) -> Lit {
    Lit::of(rng.usize(..nodes)) ^ rng.bool()
}

fn any_graph(rng: &mut Rng) -> Aig {
    let mut aig = Aig::with_leaves(LEAVES);
    for _ in 0..rng.usize(5..60) {
        let [a, b, c] = [(); 3].map(|()| any_lit(aig.node_count(), rng));
        match rng.u8(..3) {
            0 => aig.and(a, b),
            1 => aig.xor(a, b),
            _ => aig.choose(a, b, c),
        };
    }
    aig
}

/// The value of each node.
fn evaluated(aig: &Aig, leaf: impl Fn(usize) -> bool) -> Vec<bool> {
    let mut values = vec![false];
    for node in 1..aig.node_count() {
        values.push(aig.gate(node).map_or_else(|| leaf(node), |it| are_true(&it, &values)));
    }
    values
}

fn are_true(lits: &[Lit], values: &[bool]) -> bool {
    lits.iter().all(|lit| values[lit.node()] != lit.is_negated())
}

#[test]
fn answers_models_and_cores_agree_with_the_truth_table() {
    let (monitor, mut answers) = (Monitor::default(), [0; 2]);
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let aig = any_graph(rng);
        let roots: Vec<Lit> = (0..16).map(|_| any_lit(aig.node_count(), rng)).collect();
        let (netlist, images) = mapping::map(&aig, LEAVES, &roots, &monitor).unwrap();
        let mapped = |lits: &[Lit]| lits.iter().map(|it| it.through(&images)).collect::<Vec<_>>();
        let row = |bits: usize| evaluated(&aig, |leaf| bits >> (leaf - 1) & 1 == 1);
        let mut rows: Vec<Vec<bool>> = (0..1 << LEAVES).map(row).collect();
        let mut solver = ConeSolver::new(&monitor);
        for _ in 0..60 {
            let [assumed, cube] = [(); 2].map(|()| {
                (0..rng.usize(1..5))
                    .map(|_| roots[rng.usize(..16)] ^ rng.bool())
                    .collect::<Vec<_>>()
            });
            if rng.u8(..8) == 0 {
                solver.add_clause(&netlist, mapped(&cube).into_iter().map(|lit| !lit));
                rows.retain(|row| !are_true(&cube, row));
                continue;
            }
            let outside = rng.bool().then_some(&cube[..]);
            let fits = |assumed: &[Lit], row: &[bool]| {
                are_true(assumed, row) && outside.is_none_or(|cube| !are_true(cube, row))
            };
            let is_possible =
                solver.solve_outside(&netlist, outside.map(mapped).as_deref(), &mapped(&assumed));
            if is_possible.unwrap() {
                // A leaf without a value may have either.
                for unknown in [false, true] {
                    let known = |leaf| solver.known_value(Lit::of(leaf)).unwrap_or(unknown);
                    let model = evaluated(&aig, known);
                    assert!(rows.contains(&model) && fits(&assumed, &model), "seed {seed}");
                }
            } else {
                let is_used = |lit: &Lit| solver.used(lit.through(&images));
                let core: Vec<Lit> = assumed.iter().copied().filter(is_used).collect();
                assert!(!rows.iter().any(|row| fits(&core, row)), "seed {seed}");
            }
            answers[usize::from(is_possible.unwrap())] += 1;
        }
    }
    assert!(answers.iter().all(|&count| count > 2000), "{answers:?}");
}

/// Long enough for restarts, the heap and the dropping of learnt clauses.
#[test]
fn pigeons_fit_only_if_there_are_enough_holes() {
    const HOLES: usize = 7;
    let sits = |pigeon: usize, hole: usize| Lit::of(1 + pigeon * HOLES + hole);
    let netlist = Netlist::with_leaves((HOLES + 1) * HOLES);
    let mut solver = ConeSolver::new(&Monitor::default());
    for pigeon in 0..=HOLES {
        if pigeon < HOLES {
            solver.add_clause(&netlist, (0..HOLES).map(|hole| sits(pigeon, hole)));
        }
        for (other, hole) in (0..pigeon).flat_map(|it| (0..HOLES).map(move |hole| (it, hole))) {
            solver.add_clause(&netlist, [!sits(pigeon, hole), !sits(other, hole)]);
        }
    }
    let homeless: Vec<Lit> = (0..HOLES).map(|hole| !sits(HOLES, hole)).collect();
    assert_eq!(solver.solve_within(&netlist, Some(&homeless), &[], 10), Ok(None));
    assert_eq!(solver.solve_outside(&netlist, Some(&homeless), &[]), Ok(false));
    assert_eq!(solver.solve(&netlist, &homeless), Ok(true));
    assert!((0..HOLES).all(|pigeon| (0..HOLES).any(|hole| solver.value(sits(pigeon, hole)))));
}
