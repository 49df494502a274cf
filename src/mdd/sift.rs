//! Sifting: each variable in turn is moved to the place where some diagrams are smallest.
//!
//! Rudell, "Dynamic variable ordering for ordered binary decision diagrams" (ICCAD 1993). It works
//! on a copy, so the diagrams in use stay as they are.

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::layout::{Bit, Layout};
use super::store::{BOTTOM, FALSE, Node, Store, TRUE};
use crate::schedule::{Monitor, Stop, tuning};

#[derive(Clone, Copy)]
struct Vertex {
    /// The level that it has in the store, wherever that has been moved to.
    level: u32,
    children: [Node; 2],
    references: u32,
}

/// The bits of one variable that are neighbours in the order. They move as one.
struct Block {
    positions: Range<usize>,
    /// Those of its levels that have nodes, from the top.
    levels: Vec<u32>,
}

pub struct Sifter {
    vertices: Vec<Vertex>,
    free: Vec<Node>,
    by_level: Vec<Vec<Node>>,
    /// From the top down.
    blocks: Vec<Block>,
    /// The nodes of the level that is moving down, by their children.
    unique: FxHashMap<[Node; 2], Node>,
    /// The nodes that have been looked at.
    work: u64,
}

impl Sifter {
    pub const BYTES_PER_NODE: u64 = 64;

    pub fn new(store: Store, layout: &Layout, roots: impl IntoIterator<Item = Node>) -> Self {
        let terminal = Vertex { level: BOTTOM, children: [FALSE; 2], references: 1 };
        let mut sifter = Self {
            vertices: vec![terminal; 2],
            free: Vec::new(),
            by_level: vec![Vec::new(); layout.levels() as usize],
            blocks: Vec::new(),
            unique: FxHashMap::default(),
            work: 0,
        };
        let mut copies = FxHashMap::from_iter([(FALSE, FALSE), (TRUE, TRUE)]);
        for root in roots {
            let copy = sifter.copy(store, root, &mut copies);
            sifter.vertices[copy as usize].references += 1;
        }
        for run in layout.order.chunk_by(|a, b| a.var == b.var) {
            let start = sifter.blocks.last().map_or(0, |block| block.positions.end);
            let positions = start..start + run.len();
            let levels = 2 * positions.start as u32..2 * positions.end as u32;
            let levels = levels.filter(|&it| !sifter.by_level[it as usize].is_empty()).collect();
            sifter.blocks.push(Block { positions, levels });
        }
        sifter
    }

    fn copy(&mut self, store: Store, node: Node, copies: &mut FxHashMap<Node, Node>) -> Node {
        if let Some(&known) = copies.get(&node) {
            return known;
        }
        let (level, low, high) = store.read(node);
        let children = [low, high].map(|child| self.copy(store, child, copies));
        let copy = self.add(level, children);
        *copies.entry(node).or_insert(copy)
    }

    fn add(&mut self, level: u32, children: [Node; 2]) -> Node {
        children.iter().for_each(|&child| self.vertices[child as usize].references += 1);
        let vertex = Vertex { level, children, references: 0 };
        let node = self.free.pop().unwrap_or_else(|| {
            self.vertices.push(vertex);
            self.vertices.len() as Node - 1
        });
        self.vertices[node as usize] = vertex;
        self.by_level[level as usize].push(node);
        node
    }

    /// The number of inner nodes in the present order.
    pub fn size(&self) -> usize {
        self.vertices.len() - self.free.len() - 2
    }

    pub fn order(&self, layout: &Layout) -> Vec<Bit> {
        self.blocks.iter().flat_map(|it| &layout.order[it.positions.clone()]).copied().collect()
    }

    /// Sifts the variables with the most nodes first, again and again while that pays. It looks at
    /// about `budget` nodes, and at more the more it has gained.
    pub fn sift(&mut self, budget: u64, monitor: &Monitor) -> Result<(), Stop> {
        let first_size = self.size();
        loop {
            let (size, width) = (self.size(), |&it: &u32| self.by_level[it as usize].len());
            let blocks = self.blocks.iter().filter(|block| !block.levels.is_empty());
            let mut due: Vec<(usize, usize)> =
                blocks.map(|it| (it.levels.iter().map(width).sum(), it.positions.start)).collect();
            due.sort_by_key(|&(nodes, _)| Reverse(nodes));
            for (_, start) in due {
                if self.work as f64 > budget as f64 * tuning::sifting_earns(first_size, self.size())
                {
                    return Ok(());
                }
                let at = self.blocks.iter().position(|block| block.positions.start == start);
                self.place(at.expect("no block is lost"), monitor)?;
            }
            if self.size() as f64 * tuning::SIFTING_GROWTH >= size as f64 {
                return Ok(());
            }
        }
    }

    /// Moves a block to its best place. Of equally good ones it keeps the first that it met.
    fn place(&mut self, start: usize, monitor: &Monitor) -> Result<(), Stop> {
        let (mut at, mut best, last) = (start, (self.size(), start), self.blocks.len() - 1);
        for end in if 2 * start < last { [0, last] } else { [last, 0] } {
            while at != start {
                at = self.step(at, start, monitor)?;
            }
            while at != end && self.size() as f64 <= best.0 as f64 * tuning::SIFTING_GROWTH {
                at = self.step(at, end, monitor)?;
                if self.size() < best.0 {
                    best = (self.size(), at);
                }
            }
        }
        while at != best.1 {
            at = self.step(at, best.1, monitor)?;
        }
        Ok(())
    }

    /// Moves the block at `at` one place towards `goal`, and returns that place.
    fn step(&mut self, at: usize, goal: usize, monitor: &Monitor) -> Result<usize, Stop> {
        let (next, before) = (if goal < at { at - 1 } else { at + 1 }, self.work);
        let (upper, lower) = (at.min(next), at.max(next));
        for x in (0..self.blocks[upper].levels.len()).rev() {
            for y in 0..self.blocks[lower].levels.len() {
                self.swap(self.blocks[upper].levels[x], self.blocks[lower].levels[y]);
            }
        }
        self.blocks.swap(upper, lower);
        monitor.spend(tuning::SIFTING_PER_NODE * (self.work - before) as usize).map(|()| next)
    }

    /// Exchanges two levels that are neighbours. Every node keeps its number and its meaning.
    fn swap(&mut self, upper: u32, lower: u32) {
        let Self { vertices, by_level, unique, work, .. } = self;
        let is_lower = |&node: &Node| vertices[node as usize].level == lower;
        let nodes = &mut by_level[upper as usize];
        *work += 4 + nodes.len() as u64;
        let is_tied = |node: &mut Node| vertices[*node as usize].children.iter().any(is_lower);
        let tied: Vec<Node> = nodes.extract_if(.., is_tied).collect();
        if tied.is_empty() {
            return;
        }
        *work += (2 * nodes.len() + 6 * tied.len()) as u64;
        unique.clear();
        unique.shrink_to(4 * (nodes.len() + 2 * tied.len()));
        unique.extend(nodes.iter().map(|&node| (vertices[node as usize].children, node)));
        for &node in &tied {
            let [low, high] = self.vertices[node as usize].children.map(|child| {
                let vertex = &mut self.vertices[child as usize];
                vertex.references -= 1;
                if vertex.level == lower { vertex.children } else { [child; 2] }
            });
            let children = [0, 1].map(|bit| self.reference(upper, [low[bit], high[bit]]));
            self.vertices[node as usize].children = children;
        }
        let Self { vertices, by_level, free, .. } = self;
        by_level[lower as usize].retain(|&node| {
            let Vertex { children, references, .. } = vertices[node as usize];
            if references == 0 {
                // The new nodes have taken over its children, so those live on.
                children.iter().for_each(|&child| vertices[child as usize].references -= 1);
                free.push(node);
            }
            references > 0
        });
        tied.iter().for_each(|&node| vertices[node as usize].level = lower);
        by_level[lower as usize].extend(tied);
    }

    /// One more reference to the node with these children, at the level that is moving down.
    fn reference(&mut self, level: u32, children: [Node; 2]) -> Node {
        let known = (children[0] == children[1]).then_some(&children[0]);
        let node = known.or_else(|| self.unique.get(&children)).copied().unwrap_or_else(|| {
            let node = self.add(level, children);
            *self.unique.entry(children).or_insert(node)
        });
        self.vertices[node as usize].references += 1;
        node
    }
}
