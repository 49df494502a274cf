//! From an and-inverter graph to a netlist with few clauses and few variables: small cuts become
//! gates, and then a gate with one user is eliminated if that adds no clause.
//!
//! After Eén, Mishchenko and Sörensson, "Applying logic synthesis for speeding up SAT" (SAT 2007).

use refine_lang::model::Phase;
use rustc_hash::FxHashMap;

use super::aig::{Aig, Lit};
use super::circuit::{Circuit, Section};
use super::netlist::{Netlist, push_rule, rules};
use super::truth::{self, Implicant, Truth, VARIABLES};
use crate::schedule::{Monitor, Stop, tuning};

/// A circuit as a netlist with the same leaves.
pub struct Mapped {
    pub netlist: Netlist,
    pub init: Section,
    pub update: Section,
}

impl Mapped {
    pub fn new(circuit: &Circuit, monitor: &Monitor) -> Result<Self, Stop> {
        let sections = [&circuit.init, &circuit.update];
        let roots: Vec<Lit> = sections.iter().flat_map(|section| section.roots()).collect();
        let (netlist, images) = map(&circuit.aig, circuit.inputs().end - 1, &roots, monitor)?;
        let [init, update] = sections.map(|section| section.through(&images));
        Ok(Self { netlist, init, update })
    }

    pub fn section(&self, phase: Phase) -> &Section {
        match phase {
            Phase::Init => &self.init,
            Phase::Update => &self.update,
        }
    }
}

/// A node as a function of a few earlier ones.
#[derive(Clone, Copy, Default)]
struct Cut {
    /// Ascending.
    nodes: [u32; VARIABLES.len()],
    size: u8,
    table: Truth,
    /// Its clauses, and its part of those below it.
    cost: f32,
}

impl Cut {
    fn of(node: usize) -> Self {
        Self { nodes: [node as u32; _], size: 1, table: VARIABLES[0], cost: 0.0 }
    }

    fn nodes(&self) -> &[u32] {
        &self.nodes[..self.size as usize]
    }

    /// None if it would be too wide.
    fn and(&self, other: &Self) -> Option<Self> {
        let (mut both, mut size) = (Self::default(), 0);
        let (mut places, mut taken) = ([[0; VARIABLES.len()]; 2], [0; 2]);
        loop {
            let heads = [self.nodes().get(taken[0]), other.nodes().get(taken[1])];
            let heads = heads.map(|head| head.copied().unwrap_or(u32::MAX));
            let least = heads[0].min(heads[1]);
            if least == u32::MAX {
                break;
            }
            if size == tuning::CUT_SIZE {
                return None;
            }
            for side in (0..2).filter(|&side| heads[side] == least) {
                places[side][taken[side]] = size;
                taken[side] += 1;
            }
            both.nodes[size] = least;
            size += 1;
        }
        let spread = |cut: &Self, places: &[usize]| {
            let moves = places[..cut.size as usize].iter().enumerate();
            moves.rfold(cut.table, |table, (from, &to)| truth::swapped(table, from, to))
        };
        both.table = spread(self, &places[0]) & spread(other, &places[1]);
        for at in 0..size {
            if truth::depends_on(both.table, at) {
                both.table = truth::swapped(both.table, both.size as usize, at);
                both.nodes[both.size as usize] = both.nodes[at];
                both.size += 1;
            }
        }
        Some(both)
    }
}

/// The covers of each function's negation and of itself.
#[derive(Default)]
struct Covers(FxHashMap<Truth, [Vec<Implicant>; 2]>);

impl Covers {
    fn of(&mut self, table: Truth) -> &[Vec<Implicant>; 2] {
        self.0.entry(table).or_insert_with(|| [!table, table].map(truth::cover))
    }
}

/// The cheapest cut of each gate that the roots need.
fn best_cuts(
    aig: &Aig,
    roots: &[Lit],
    covers: &mut Covers,
    monitor: &Monitor,
) -> Result<Vec<Cut>, Stop> {
    let count = aig.node_count();
    let users =
        count_users(count, roots, |node| aig.gate(node).into_iter().flatten().map(Lit::node));
    let (mut best, mut shares) = (vec![Cut::default(); count], vec![0.0; count]);
    let (mut kept, mut starts) = (Vec::<Cut>::new(), vec![0]);
    let (mut found, mut sides) = (Vec::<Cut>::new(), [Vec::new(), Vec::new()]);
    let mut lease = monitor.lease();
    for node in 0..count {
        if let Some(operands) = aig.gate(node).filter(|_| users[node] > 0) {
            monitor.spend(tuning::PER_GATE_MAPPED)?;
            lease.hold(((count + kept.capacity()) * size_of::<Cut>()) as u64)?;
            for (side, operand) in sides.iter_mut().zip(operands) {
                let below = &kept[starts[operand.node()]..starts[operand.node() + 1]];
                let sign = Truth::from(operand.is_negated()).wrapping_neg();
                let cuts = below.iter().copied().chain([Cut::of(operand.node())]);
                side.clear();
                side.extend(cuts.map(|cut| Cut { table: cut.table ^ sign, ..cut }));
            }
            found.clear();
            for mut cut in sides[0].iter().flat_map(|a| sides[1].iter().filter_map(|b| a.and(b))) {
                if found.iter().all(|other| other.nodes() != cut.nodes()) {
                    let [off, on] = covers.of(cut.table);
                    let own = if cut.size > 1 { off.len() + on.len() + 1 } else { 0 };
                    let below: f32 = cut.nodes().iter().map(|&it| shares[it as usize]).sum();
                    cut.cost = own as f32 + below;
                    found.push(cut);
                }
            }
            found.sort_by(|a, b| a.cost.total_cmp(&b.cost).then(a.size.cmp(&b.size)));
            (best[node], shares[node]) = (found[0], found[0].cost / users[node] as f32);
            kept.extend(found.iter().take(tuning::CUTS_PER_GATE));
        }
        starts.push(kept.len());
    }
    Ok(best)
}

/// For each node, how many roots and needed nodes read it.
fn count_users<I: Iterator<Item = usize>>(
    nodes: usize,
    roots: &[Lit],
    operands: impl Fn(usize) -> I,
) -> Vec<u32> {
    let mut users = vec![0; nodes];
    roots.iter().for_each(|root| users[root.node()] += 1);
    for node in (0..nodes).rev() {
        if users[node] > 0 {
            operands(node).for_each(|operand| users[operand] += 1);
        }
    }
    users
}

/// A netlist for a graph whose leaves are `1..=leaves`, and by node what the roots are in it.
pub fn map(
    aig: &Aig,
    leaves: usize,
    roots: &[Lit],
    monitor: &Monitor,
) -> Result<(Netlist, Vec<Lit>), Stop> {
    let (count, mut covers) = (aig.node_count(), Covers::default());
    let cuts = best_cuts(aig, roots, &mut covers, monitor)?;
    let mut users =
        count_users(count, roots, |node| cuts[node].nodes().iter().map(|&it| it as usize));
    roots.iter().for_each(|root| users[root.node()] += 1);
    let mut gates: Vec<Vec<Lit>> = vec![Vec::new(); count];
    for node in (leaves + 1..count).filter(|&node| users[node] > 0) {
        let (cut, mut flat) = (&cuts[node], Vec::new());
        for (cover, value) in covers.of(cut.table).iter().zip([false, true]) {
            for Implicant { high, low } in cover {
                let read =
                    cut.nodes().iter().enumerate().filter(|(at, _)| (high | low) >> at & 1 == 1);
                let cube = read.map(|(at, &it)| Lit::of(it as usize) ^ (low >> at & 1 == 1));
                push_rule(&mut flat, cube, value);
            }
        }
        for operand in cut.nodes().iter().map(|&it| it as usize) {
            if operand > leaves
                && users[operand] == 1
                && let Some(merged) = eliminated(&flat, operand, &gates[operand])
            {
                (flat, gates[operand]) = (merged, Vec::new());
            }
        }
        gates[node] = flat;
    }
    let (mut netlist, mut flat) = (Netlist::with_leaves(leaves), Vec::new());
    let mut images: Vec<Lit> = (0..count).map(Lit::of).collect();
    for (node, gate) in gates.iter().enumerate().filter(|(_, gate)| !gate.is_empty()) {
        flat.clear();
        for (cube, value) in rules(gate) {
            push_rule(&mut flat, cube.iter().map(|lit| lit.through(&images)), value);
        }
        images[node] = netlist.define(&flat);
    }
    Ok((netlist, images))
}

/// The rules of `user` with those of `node` in its place, unless they are more than both had.
fn eliminated(user: &[Lit], node: usize, definition: &[Lit]) -> Option<Vec<Lit>> {
    let mut flat = Vec::new();
    for (cube, value) in rules(user) {
        let Some(read) = cube.iter().find(|lit| lit.node() == node) else {
            push_rule(&mut flat, cube.iter().copied(), value);
            continue;
        };
        for (inner, _) in rules(definition).filter(|rule| rule.1 != read.is_negated()) {
            let rest = cube.iter().filter(|lit| lit.node() != node);
            push_rule(&mut flat, rest.chain(inner).copied(), value);
        }
    }
    let count = |flat: &[Lit]| rules(flat).count();
    let is_small = flat.len() <= tuning::LARGEST_MERGED_GATE
        && flat.len() <= user.len() + definition.len() + tuning::GROWTH_OF_MERGED_GATE;
    (is_small && count(&flat) <= count(user) + count(definition)).then_some(flat)
}
