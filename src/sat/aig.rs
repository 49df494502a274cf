//! And-inverter graphs, structurally hashed.

use std::ops::{BitXor, Not};

use rustc_hash::FxHashMap;

use crate::schedule::{Monitor, Stop, tuning};

/// A node of a graph, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Lit(u32);

impl Lit {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    #[inline]
    pub fn of(node: usize) -> Self {
        Self(node as u32 * 2)
    }

    #[inline]
    pub fn node(self) -> usize {
        self.code() / 2
    }

    #[inline]
    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    /// Twice the node, plus one if negated, as in AIGER.
    #[inline]
    pub fn code(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub fn from_code(code: u32) -> Self {
        Self(code)
    }

    /// What this literal becomes when each node stands for its entry in `table`.
    #[inline]
    pub fn through(self, table: &[Lit]) -> Lit {
        table[self.node()] ^ self.is_negated()
    }

    /// This literal in 64 runs, given the value of each node in them.
    #[inline]
    pub fn among(self, values: &[u64]) -> u64 {
        values[self.node()] ^ u64::from(self.is_negated()).wrapping_neg()
    }
}

impl Not for Lit {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        self ^ true
    }
}

impl BitXor<bool> for Lit {
    type Output = Self;

    #[inline]
    fn bitxor(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }
}

/// `if condition then then else otherwise`. With opposite branches it is an exclusive or.
#[derive(Clone, Copy, Debug)]
pub struct Mux {
    pub condition: Lit,
    pub then: Lit,
    pub otherwise: Lit,
}

/// Node 0 is false. Any other is a leaf, or the conjunction of two earlier literals.
#[derive(Clone, Debug)]
pub struct Aig {
    /// A leaf has two false operands, which no gate has.
    operands: Vec<[Lit; 2]>,
    uses: Vec<u8>,
    known: FxHashMap<[Lit; 2], Lit>,
}

impl Default for Aig {
    fn default() -> Self {
        Self::with_leaves(0)
    }
}

impl Aig {
    const LEAF: [Lit; 2] = [Lit::FALSE; 2];
    /// With the table half empty, and a copy in the making.
    const BYTES_PER_NODE: u64 = 64;
    const MAX_NODES: usize = 1 << 30;

    /// A graph whose nodes `1..=leaves` are leaves.
    pub fn with_leaves(leaves: usize) -> Self {
        let operands = vec![Self::LEAF; leaves + 1];
        Self { operands, uses: vec![0; leaves + 1], known: FxHashMap::default() }
    }

    pub fn node_count(&self) -> usize {
        self.operands.len()
    }

    pub fn bytes(&self) -> u64 {
        self.node_count() as u64 * Self::BYTES_PER_NODE
    }

    /// `Err` once the work should end, or the graph has outgrown the memory.
    pub fn check(&self, monitor: &Monitor) -> Result<(), Stop> {
        if self.bytes() > monitor.memory() || self.node_count() > Self::MAX_NODES {
            return Err(Stop::Memory);
        }
        monitor.spend(tuning::PER_GATE_BUILT)
    }

    pub fn leaf(&mut self) -> Lit {
        self.push(Self::LEAF)
    }

    /// The operands of a node, unless it is a leaf or the constant.
    #[inline]
    pub fn gate(&self, node: usize) -> Option<[Lit; 2]> {
        Some(self.operands[node]).filter(|&operands| operands != Self::LEAF)
    }

    /// Whether several gates use the node.
    pub fn is_shared(&self, node: usize) -> bool {
        self.uses[node] > 1
    }

    /// The literal as a choice, if it has the shape that [`Aig::choose`] gives.
    pub fn mux(&self, lit: Lit) -> Option<Mux> {
        let [left, right] = self.gate(lit.node())?;
        if !left.is_negated() || !right.is_negated() {
            return None;
        }
        let (left, right) = (self.gate(left.node())?, self.gate(right.node())?);
        let (i, j) =
            [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().find(|&(i, j)| left[i] == !right[j])?;
        let negate = !lit.is_negated();
        Some(Mux {
            condition: left[i],
            then: left[1 - i] ^ negate,
            otherwise: right[1 - j] ^ negate,
        })
    }

    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        let (a, b) = (a.min(b), a.max(b));
        if a == Lit::FALSE || a == !b {
            return Lit::FALSE;
        }
        if a == Lit::TRUE || a == b {
            return b;
        }
        if let Some(simpler) = self.absorb(a, b) {
            return simpler;
        }
        if let Some(&gate) = self.known.get(&[a, b]) {
            return gate;
        }
        for operand in [a, b] {
            self.uses[operand.node()] = self.uses[operand.node()].saturating_add(1);
        }
        let gate = self.push([a, b]);
        self.known.insert([a, b], gate);
        gate
    }

    /// The conjunction without a new gate, if `older` is an operand of `newer`.
    fn absorb(&self, older: Lit, newer: Lit) -> Option<Lit> {
        let operands = self.gate(newer.node())?;
        if operands.contains(&!older) {
            Some(if newer.is_negated() { older } else { Lit::FALSE })
        } else {
            (operands.contains(&older) && !newer.is_negated()).then_some(newer)
        }
    }

    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        let (first, second) = (Lit::of(a.min(b).node()), Lit::of(a.max(b).node()));
        self.choose(first, !second, second) ^ (a.is_negated() != b.is_negated())
    }

    pub fn choose(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        if then == otherwise {
            return then;
        }
        if then == Lit::TRUE || then == condition {
            return self.or(condition, otherwise);
        }
        if otherwise == Lit::TRUE || otherwise == !condition {
            return self.or(!condition, then);
        }
        let (yes, no) = (self.and(condition, then), self.and(!condition, otherwise));
        self.or(yes, no)
    }

    /// The conjunction, as a balanced tree that does not depend on the order of the terms.
    pub fn all(&mut self, mut terms: Vec<Lit>) -> Lit {
        terms.sort_unstable();
        terms.dedup();
        while terms.len() > 1 {
            let join = |pair: &[Lit]| self.and(pair[0], pair[pair.len() - 1]);
            terms = terms.chunks(2).map(join).collect();
        }
        terms.pop().unwrap_or(Lit::TRUE)
    }

    pub fn any(&mut self, terms: Vec<Lit>) -> Lit {
        !self.all(terms.into_iter().map(Not::not).collect())
    }

    fn push(&mut self, operands: [Lit; 2]) -> Lit {
        self.operands.push(operands);
        self.uses.push(0);
        Lit::of(self.operands.len() - 1)
    }
}

/// Copies cones of one graph into another, each node once.
pub struct Copier<'a> {
    source: &'a Aig,
    monitor: &'a Monitor,
    images: Vec<Option<Lit>>,
}

impl<'a> Copier<'a> {
    pub fn new(source: &'a Aig, monitor: &'a Monitor) -> Self {
        let mut images = vec![None; source.node_count()];
        images[0] = Some(Lit::FALSE);
        Self { source, monitor, images }
    }

    /// The copy of `root` in `target`. `leaf` gives the copy of a leaf, when it is first met.
    pub fn copy(
        &mut self,
        root: Lit,
        target: &mut Aig,
        mut leaf: impl FnMut(&mut Aig, usize) -> Lit,
    ) -> Result<Lit, Stop> {
        let mut pending = vec![root.node()];
        while let Some(&node) = pending.last() {
            if self.images[node].is_some() {
                pending.pop();
                continue;
            }
            target.check(self.monitor)?;
            match self.source.gate(node).map(|[a, b]| (a, self.image(a), b, self.image(b))) {
                None => self.images[node] = Some(leaf(target, node)),
                Some((_, Some(Lit::FALSE), ..) | (.., Some(Lit::FALSE))) => {
                    self.images[node] = Some(Lit::FALSE);
                }
                Some((_, Some(a), _, Some(b))) => self.images[node] = Some(target.and(a, b)),
                Some((missing, None, ..) | (_, _, missing, None)) => pending.push(missing.node()),
            }
        }
        Ok(self.image(root).expect("the root was copied last"))
    }

    fn image(&self, lit: Lit) -> Option<Lit> {
        self.images[lit.node()].map(|image| image ^ lit.is_negated())
    }
}
