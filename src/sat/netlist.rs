//! Gates of any function, each given by the cubes that make it true and those that make it false.
//! A cube and its value are one clause, so this is a CNF that still knows its cones.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::aig::Lit;

/// The rules of a gate, from their flat form: each is the literals of a cube, and then the constant
/// that the gate has in that cube. The cubes of a gate cover all values of its operands.
pub fn rules(flat: &[Lit]) -> impl Iterator<Item = (&[Lit], bool)> + Clone {
    let split = flat.split_inclusive(|lit| lit.node() == 0);
    split.map(|rule| (&rule[..rule.len() - 1], rule[rule.len() - 1] == Lit::TRUE))
}

/// Appends the rule for a conjunction, unless that is false.
pub fn push_rule(flat: &mut Vec<Lit>, cube: impl IntoIterator<Item = Lit>, value: bool) {
    let start = flat.len();
    for lit in cube {
        if lit == Lit::FALSE || flat[start..].contains(&!lit) {
            return flat.truncate(start);
        }
        if lit != Lit::TRUE && !flat[start..].contains(&lit) {
            flat.push(lit);
        }
    }
    flat.push(Lit::FALSE ^ value);
}

/// Node 0 is false. Any other is a leaf, or a gate over earlier nodes. Equal gates are one.
pub struct Netlist {
    /// By node: where its part of each list starts. One more entry ends the last.
    rule_starts: Vec<u32>,
    operand_starts: Vec<u32>,
    rules: Vec<Lit>,
    operands: Vec<u32>,
    /// The last gate with each hash of its rules.
    known: FxHashMap<u64, u32>,
}

impl Netlist {
    /// A netlist whose nodes `1..=leaves` are leaves.
    pub fn with_leaves(leaves: usize) -> Self {
        Self {
            rule_starts: vec![0; leaves + 2],
            operand_starts: vec![0; leaves + 2],
            rules: Vec::new(),
            operands: Vec::new(),
            known: FxHashMap::default(),
        }
    }

    pub fn node_count(&self) -> usize {
        self.rule_starts.len() - 1
    }

    pub fn bytes(&self) -> u64 {
        (48 * self.node_count() + 4 * (self.rules.capacity() + self.operands.capacity())) as u64
    }

    /// In flat form. A leaf has none.
    pub fn rules_of(&self, node: usize) -> &[Lit] {
        &self.rules[self.rule_starts[node] as usize..self.rule_starts[node + 1] as usize]
    }

    pub fn operands(&self, node: usize) -> &[u32] {
        &self.operands[self.operand_starts[node] as usize..self.operand_starts[node + 1] as usize]
    }

    pub fn leaf(&mut self) -> Lit {
        self.end_node()
    }

    /// The gate with these rules, or the constant or the literal that they plainly come to.
    pub fn define(&mut self, flat: &[Lit]) -> Lit {
        for value in [false, true] {
            let mut cubes = rules(flat).filter(|rule| rule.1 == value).map(|rule| rule.0);
            match (cubes.next(), cubes.next()) {
                (None, _) => return Lit::TRUE ^ value,
                (Some(&[only]), None) => return only ^ !value,
                _ => {}
            }
        }
        let hash = FxBuildHasher.hash_one(flat);
        if let Some(&gate) = self.known.get(&hash)
            && self.rules_of(gate as usize) == flat
        {
            return Lit::of(gate as usize);
        }
        let first = self.operands.len();
        for node in flat.iter().map(|lit| lit.node() as u32) {
            if node != 0 && !self.operands[first..].contains(&node) {
                self.operands.push(node);
            }
        }
        self.rules.extend_from_slice(flat);
        let gate = self.end_node();
        self.known.insert(hash, gate.node() as u32);
        gate
    }

    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        let mut flat = Vec::new();
        for (first, second) in [(false, false), (false, true), (true, false), (true, true)] {
            push_rule(&mut flat, [a ^ first, b ^ second], first != second);
        }
        self.define(&flat)
    }

    /// The nodes that the roots depend on, operands first.
    pub fn cone(&self, roots: impl IntoIterator<Item = Lit>) -> Vec<usize> {
        let mut is_needed = vec![false; self.node_count()];
        roots.into_iter().for_each(|root| is_needed[root.node()] = true);
        for node in (1..self.node_count()).rev() {
            if is_needed[node] {
                self.operands(node).iter().for_each(|&operand| is_needed[operand as usize] = true);
            }
        }
        (1..self.node_count()).filter(|&node| is_needed[node]).collect()
    }

    /// Copies a cone into `target`, and returns the copy of each node. `leaf` gives that of a leaf.
    pub fn copy_into(
        &self,
        cone: &[usize],
        target: &mut Self,
        mut leaf: impl FnMut(&mut Self, usize) -> Lit,
    ) -> Vec<Lit> {
        let (mut images, mut flat) = (vec![Lit::FALSE; self.node_count()], Vec::new());
        for &node in cone {
            flat.clear();
            for (cube, value) in rules(self.rules_of(node)) {
                push_rule(&mut flat, cube.iter().map(|lit| lit.through(&images)), value);
            }
            images[node] = if flat.is_empty() { leaf(target, node) } else { target.define(&flat) };
        }
        images
    }

    fn end_node(&mut self) -> Lit {
        self.rule_starts.push(self.rules.len() as u32);
        self.operand_starts.push(self.operands.len() as u32);
        Lit::of(self.node_count() - 1)
    }
}
