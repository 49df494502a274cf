//! Multi-valued nodes, each with an edge for every value that leads somewhere. No path skips a digit.

use super::events::Events;
use crate::mdd::cache::{Cache, Key, Op};

/// The number of a node.
pub type Set = u32;

pub const EMPTY: Set = 0;
/// Where every path ends.
pub const END: Set = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ValueEdge {
    pub value: u32,
    pub child: Set,
}

#[derive(Clone, Copy)]
struct Header {
    start: u32,
    end: u32,
    closed_under: Events,
}

pub struct Forest {
    headers: Vec<Header>,
    edges: Vec<ValueEdge>,
    /// The nodes with their hashes, by linear probing. It is at most half full.
    unique: Vec<(u32, Set)>,
    unions: Cache,
    /// The edges of the nodes in the making, innermost last.
    pub open: Vec<ValueEdge>,
    /// Edges gone through since the caller last took this.
    pub work: u64,
}

/// The first slot for this hash that is free or whose node is `wanted`.
#[inline(always)]
fn probe(unique: &[(u32, Set)], hash: u32, wanted: impl Fn(Set) -> bool) -> usize {
    let mask = unique.len() - 1;
    let mut at = hash as usize & mask;
    while unique[at].1 != EMPTY && !(unique[at].0 == hash && wanted(unique[at].1)) {
        at = (at + 1) & mask;
    }
    at
}

impl Forest {
    pub fn new(cache_bytes: u64) -> Self {
        Self {
            headers: vec![Header { start: 0, end: 0, closed_under: Events::NONE }; 2],
            edges: Vec::new(),
            unique: vec![(0, EMPTY); 1 << 8],
            unions: Cache::eager(cache_bytes),
            open: Vec::new(),
            work: 0,
        }
    }

    pub fn nodes(&self) -> usize {
        self.headers.len()
    }

    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    pub fn bytes(&self) -> u64 {
        let nodes = size_of_val(&self.headers[..]) + size_of_val(&self.edges[..]);
        (nodes + size_of_val(&self.unique[..])) as u64 + self.unions.bytes()
    }

    /// The positions of its edges, which are in the order of their values.
    #[inline(always)]
    pub fn span(&self, set: Set) -> std::ops::Range<usize> {
        let header = &self.headers[set as usize];
        header.start as usize..header.end as usize
    }

    #[inline(always)]
    pub fn edge(&self, at: usize) -> ValueEdge {
        self.edges[at]
    }

    pub fn edges(&self, set: Set) -> &[ValueEdge] {
        &self.edges[self.span(set)]
    }

    /// The events that it was last found to be closed under.
    #[inline(always)]
    pub fn closed_under(&self, set: Set) -> Events {
        self.headers[set as usize].closed_under
    }

    #[inline(always)]
    pub fn note_closed(&mut self, set: Set, under: Events) {
        self.headers[set as usize].closed_under = under;
    }

    /// Takes the open edges from `base` on, and gives their node.
    pub fn make(&mut self, base: usize) -> Set {
        let Self { headers, edges, unique, open, work, .. } = self;
        let own = &open[base..];
        if own.is_empty() {
            return EMPTY;
        }
        *work += own.len() as u64;
        let mix = |hash: u64, edge: &ValueEdge| {
            (hash.rotate_left(23) ^ (u64::from(edge.value) << 32 | u64::from(edge.child)))
                .wrapping_mul(0x9E37_79B9_7F4A_7C15)
        };
        let hash = (own.iter().fold(0, mix) >> 32) as u32;
        let slot = probe(unique, hash, |set| {
            let header = &headers[set as usize];
            edges[header.start as usize..header.end as usize] == *own
        });
        let mut set = unique[slot].1;
        if set == EMPTY {
            let start = edges.len() as u32;
            set = headers.len() as Set;
            edges.extend_from_slice(own);
            headers.push(Header { start, end: edges.len() as u32, closed_under: Events::NONE });
            unique[slot] = (hash, set);
        }
        if 2 * headers.len() > unique.len() {
            let mut larger = vec![(0, EMPTY); 2 * unique.len()];
            for &entry in unique.iter().filter(|entry| entry.1 != EMPTY) {
                let slot = probe(&larger, entry.0, |_| false);
                larger[slot] = entry;
            }
            *unique = larger;
        }
        open.truncate(base);
        set
    }

    #[inline(always)]
    pub fn union(&mut self, a: Set, b: Set) -> Set {
        let (a, b) = (a.min(b), a.max(b));
        if a == EMPTY || a == b { b } else { self.merge(a, b) }
    }

    fn merge(&mut self, a: Set, b: Set) -> Set {
        let key = Key::new(Op::Or, a, b, 0);
        if let Some(known) = self.unions.get(key) {
            return known;
        }
        let (base, mut left, mut right) = (self.open.len(), self.span(a), self.span(b));
        while !left.is_empty() && !right.is_empty() {
            let (x, y) = (self.edges[left.start], self.edges[right.start]);
            left.start += usize::from(x.value <= y.value);
            right.start += usize::from(y.value <= x.value);
            let edge = match x.value.cmp(&y.value) {
                std::cmp::Ordering::Less => x,
                std::cmp::Ordering::Greater => y,
                std::cmp::Ordering::Equal => ValueEdge { child: self.union(x.child, y.child), ..x },
            };
            self.open.push(edge);
        }
        self.open.extend_from_slice(&self.edges[if left.is_empty() { right } else { left }]);
        let same = [b, a].into_iter().find(|&it| *self.edges(it) == self.open[base..]);
        let result = same.unwrap_or_else(|| self.make(base));
        self.open.truncate(base);
        self.work += 2;
        if self.closed_under(a) == self.closed_under(b) && same.is_none() {
            self.note_closed(result, self.closed_under(a));
        }
        self.unions.put(key, result);
        result
    }
}
