//! The Boolean operations and quantification, on node numbers, under a ration of work and memory.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::cache::{Cache, Key, Op};
use super::store::{FALSE, MAX_NODES, Node, Store, TRUE};
use crate::monitor::{Monitor, Stop};

pub type Applied = Result<Node, Stop>;

/// A node with its entry in the unique table, while that table is being doubled.
const BYTES_PER_NODE: u64 = 56;
/// Recursion steps between two looks at the monitor.
const POLL_STEPS: u64 = 1 << 13;
/// Below this many nodes, garbage costs less than the cached results that go with it.
const FIRST_COLLECTION: usize = 1 << 22;
/// The most garbage that is kept for the sake of operations that were cut short.
const LATEST_COLLECTION: usize = 1 << 24;

/// What lasts from one operation to the next.
pub struct Ledger {
    pub monitor: Monitor,
    pub cache: Cache,
    /// Results of saturation, which are too dear to lose to a collision.
    pub saturated: FxHashMap<(Node, Node, u32), Node>,
    /// Nodes that an operation in progress still needs.
    pub pinned: Vec<Node>,
    /// Recursion steps so far: a measure of work that is the same on every run.
    pub steps: u64,
    pub step_limit: u64,
    pub node_limit: usize,
    /// Live nodes and garbage.
    nodes: usize,
    next_census: usize,
    /// No garbage is freed below this many nodes, unless memory is short.
    collect_from: usize,
    epoch: u64,
}

impl Ledger {
    pub fn new(monitor: Monitor) -> Self {
        let memory = monitor.memory();
        Self {
            monitor,
            cache: Cache::new(memory / 8),
            saturated: FxHashMap::default(),
            pinned: Vec::new(),
            steps: 0,
            step_limit: u64::MAX,
            node_limit: ((memory / 4 * 3 / BYTES_PER_NODE) as usize).min(MAX_NODES),
            nodes: 0,
            next_census: 0,
            collect_from: FIRST_COLLECTION,
            epoch: 0,
        }
    }
}

pub struct Kernel<'a, 'id: 'a> {
    pub store: Store<'a, 'id>,
    pub ledger: &'a mut Ledger,
    /// How many handles there are to each node.
    pub roots: &'a RefCell<FxHashMap<Node, u32>>,
}

impl Kernel<'_, '_> {
    /// Accounts for one step of a recursion.
    #[inline(always)]
    pub fn tick(&mut self) -> Result<(), Stop> {
        self.ledger.steps += 1;
        if self.ledger.steps > self.ledger.step_limit {
            return Err(Stop::Yield);
        }
        if self.ledger.steps.is_multiple_of(POLL_STEPS) {
            self.ledger.monitor.check_after(self.ledger.steps)
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    pub fn make(&mut self, level: u32, low: Node, high: Node) -> Applied {
        if low == high {
            return Ok(low);
        }
        if self.ledger.nodes >= self.ledger.node_limit {
            return Err(Stop::Memory);
        }
        let (node, is_new) = self.store.intern(level, low, high)?;
        self.ledger.nodes += usize::from(is_new);
        Ok(node)
    }

    /// The two cofactors of a node at a level that is not below its own.
    #[inline(always)]
    pub fn split(&self, node: Node, level: u32) -> (Node, Node) {
        let (own, low, high) = self.store.read(node);
        if own == level { (low, high) } else { (node, node) }
    }

    #[inline(always)]
    pub fn level(&self, node: Node) -> u32 {
        self.store.read(node).0
    }

    /// Forgets all results if nodes have been freed since they were found.
    pub fn synchronise(&mut self) {
        if self.ledger.epoch != self.store.epoch() {
            self.ledger.epoch = self.store.epoch();
            self.ledger.cache.clear();
            self.ledger.saturated.clear();
        }
    }

    /// Now and then counts the live nodes, and frees the garbage if there is much of it.
    /// Only handles and pinned nodes are safe across this call.
    #[inline]
    pub fn tidy(&mut self) {
        if self.ledger.nodes > self.ledger.next_census {
            let live = self.census();
            let nodes = self.ledger.nodes;
            if nodes > self.ledger.collect_from.min(self.ledger.node_limit / 2) && nodes > 2 * live
            {
                self.collect();
            }
            self.ledger.next_census = self.ledger.nodes + 2 * live;
        }
    }

    /// Puts off the next collection: what an operation leaves that was cut short is its progress.
    pub fn spare_garbage(&mut self) {
        let Ledger { collect_from, nodes, .. } = self.ledger;
        *collect_from = (3 * *nodes).clamp(*collect_from, LATEST_COLLECTION);
    }

    pub fn census(&mut self) -> usize {
        let roots = self.roots.borrow();
        let live = self.size(roots.keys().chain(&self.ledger.pinned).copied());
        self.ledger.monitor.note_live_nodes(live);
        live
    }

    pub fn collect(&mut self) {
        let anchors: Vec<_> = self.ledger.pinned.iter().map(|&n| self.store.anchor(n)).collect();
        self.ledger.nodes = self.store.collect();
        drop(anchors);
        self.synchronise();
    }

    /// One step of a recursion on two operands: `combine` joins their cofactors.
    #[inline(always)]
    fn descend(
        &mut self,
        op: Op,
        (f, g): (Node, Node),
        combine: impl Fn(&mut Self, Node, Node) -> Applied,
    ) -> Applied {
        let key = Key::new(op, f, g, 0);
        if let Some(known) = self.ledger.cache.get(key) {
            return Ok(known);
        }
        self.tick()?;
        let top = self.level(f).min(self.level(g));
        let ((f0, f1), (g0, g1)) = (self.split(f, top), self.split(g, top));
        let (low, high) = (combine(self, f0, g0)?, combine(self, f1, g1)?);
        let result = self.remake(top, (low, high), [(f, f0, f1), (g, g0, g1)])?;
        self.ledger.cache.put(key, result);
        Ok(result)
    }

    /// Like `make`, but spares the lookup when the result is one of the operands just split.
    #[inline(always)]
    pub fn remake<const N: usize>(
        &mut self,
        level: u32,
        (low, high): (Node, Node),
        operands: [(Node, Node, Node); N],
    ) -> Applied {
        match operands.into_iter().find(|&(_, l, h)| (l, h) == (low, high)) {
            Some((same, ..)) => Ok(same),
            None => self.make(level, low, high),
        }
    }

    pub fn and(&mut self, f: Node, g: Node) -> Applied {
        match (f.min(g), f.max(g)) {
            (FALSE, _) => Ok(FALSE),
            (f, g) if f == TRUE || f == g => Ok(g),
            pair => self.descend(Op::And, pair, Self::and),
        }
    }

    pub fn or(&mut self, f: Node, g: Node) -> Applied {
        match (f.min(g), f.max(g)) {
            (f, g) if f == FALSE || f == g => Ok(g),
            (TRUE, _) => Ok(TRUE),
            pair => self.descend(Op::Or, pair, Self::or),
        }
    }

    pub fn xor(&mut self, f: Node, g: Node) -> Applied {
        match (f.min(g), f.max(g)) {
            (FALSE, g) => Ok(g),
            (f, g) if f == g => Ok(FALSE),
            pair => self.descend(Op::Xor, pair, Self::xor),
        }
    }

    /// `f ∧ ¬g`
    pub fn minus(&mut self, f: Node, g: Node) -> Applied {
        if f == FALSE || g == TRUE || f == g {
            Ok(FALSE)
        } else if g == FALSE {
            Ok(f)
        } else {
            self.descend(Op::Minus, (f, g), Self::minus)
        }
    }

    /// Whether `f ∧ g` is satisfiable, as a terminal.
    pub fn meets(&mut self, f: Node, g: Node) -> Applied {
        let (f, g) = (f.min(g), f.max(g));
        if f <= TRUE || f == g {
            return Ok(f.min(TRUE));
        }
        let key = Key::new(Op::Meets, f, g, 0);
        if let Some(known) = self.ledger.cache.get(key) {
            return Ok(known);
        }
        self.tick()?;
        let top = self.level(f).min(self.level(g));
        let ((f0, f1), (g0, g1)) = (self.split(f, top), self.split(g, top));
        let result = if self.meets(f0, g0)? == TRUE { TRUE } else { self.meets(f1, g1)? };
        self.ledger.cache.put(key, result);
        Ok(result)
    }

    /// `(c ∧ f) ∨ (¬c ∧ g)`
    pub fn choose(&mut self, c: Node, f: Node, g: Node) -> Applied {
        if c == TRUE || f == g {
            return Ok(f);
        } else if c == FALSE {
            return Ok(g);
        } else if g == FALSE {
            return self.and(c, f);
        } else if f == TRUE {
            return self.or(c, g);
        }
        let key = Key::new(Op::Choose, c, f, g);
        if let Some(known) = self.ledger.cache.get(key) {
            return Ok(known);
        }
        self.tick()?;
        let top = self.level(c).min(self.level(f)).min(self.level(g));
        let [(c0, c1), (f0, f1), (g0, g1)] = [c, f, g].map(|node| self.split(node, top));
        let (low, high) = (self.choose(c0, f0, g0)?, self.choose(c1, f1, g1)?);
        let result = self.make(top, low, high)?;
        self.ledger.cache.put(key, result);
        Ok(result)
    }

    /// `∃ cube. f ∧ g`. With `AGE`, new values become old ones on the way, which is right if no
    /// bit remains in both of its times.
    pub fn and_exists<const AGE: bool>(&mut self, f: Node, g: Node, mut cube: Node) -> Applied {
        let (f, g) = if f == g { (TRUE, g) } else { (f.min(g), f.max(g)) };
        if f == FALSE || g == TRUE {
            return Ok(f);
        }
        let top = self.level(f).min(self.level(g));
        while self.level(cube) < top {
            cube = self.store.read(cube).2;
        }
        if cube == TRUE && !AGE {
            return self.and(f, g);
        }
        let key = Key::new(if AGE { Op::AndExistsAged } else { Op::AndExists }, f, g, cube);
        if let Some(known) = self.ledger.cache.get(key) {
            return Ok(known);
        }
        self.tick()?;
        let ((f0, f1), (g0, g1)) = (self.split(f, top), self.split(g, top));
        let low = self.and_exists::<AGE>(f0, g0, cube)?;
        let result = if self.level(cube) != top {
            let high = self.and_exists::<AGE>(f1, g1, cube)?;
            if AGE {
                self.make(top & !1, low, high)?
            } else {
                self.remake(top, (low, high), [(f, f0, f1), (g, g0, g1)])?
            }
        } else if low == TRUE {
            TRUE
        } else {
            let high = self.and_exists::<AGE>(f1, g1, cube)?;
            self.or(low, high)?
        };
        self.ledger.cache.put(key, result);
        Ok(result)
    }

    /// Turns a function of old values into the same function of new ones.
    pub fn renew(&mut self, f: Node) -> Applied {
        if f <= TRUE {
            return Ok(f);
        }
        let key = Key::new(Op::Renew, f, 0, 0);
        if let Some(known) = self.ledger.cache.get(key) {
            return Ok(known);
        }
        self.tick()?;
        let (level, low, high) = self.store.read(f);
        let (low, high) = (self.renew(low)?, self.renew(high)?);
        let result = self.make(level | 1, low, high)?;
        self.ledger.cache.put(key, result);
        Ok(result)
    }
}
