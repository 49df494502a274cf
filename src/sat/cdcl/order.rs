//! Which variable to decide next: the one that was most active in recent conflicts. A short search
//! gets by with buckets of about equal activity, and a long one sorts them in a heap.

use crate::schedule::tuning;

const ABSENT: u32 = u32::MAX;
const BUCKETS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sorting {
    /// No variable is queued yet.
    None,
    Buckets,
    Heap,
}

pub struct DecisionOrder {
    activity: Vec<f32>,
    increment: f32,
    pub sorting: Sorting,
    /// By variable, if it is queued: its place in the heap, or the next in its bucket. The last
    /// names itself.
    links: Vec<u32>,
    heads: [u32; BUCKETS],
    /// One bit for each bucket that is not empty.
    filled: u64,
    heap: Vec<u32>,
}

impl DecisionOrder {
    pub fn new() -> Self {
        let (activity, links, heap) = Default::default();
        let (sorting, heads) = (Sorting::None, [0; BUCKETS]);
        Self { activity, increment: 1.0, sorting, links, heads, filled: 0, heap }
    }

    pub fn grow(&mut self, variables: usize) {
        self.activity.resize(variables, 0.0);
        self.links.resize(variables, ABSENT);
    }

    /// Empties the queue.
    pub fn switch_to(&mut self, sorting: Sorting) {
        self.heap.drain(..).for_each(|var| self.links[var as usize] = ABSENT);
        while self.pop_bucket().is_some() {}
        self.sorting = sorting;
    }

    #[inline]
    pub fn push(&mut self, var: usize) {
        if self.links[var] != ABSENT {
            return;
        }
        match self.sorting {
            Sorting::None => {}
            Sorting::Buckets => {
                let bucket = self.bucket(var);
                let is_filled = self.filled >> bucket & 1 == 1;
                self.links[var] = if is_filled { self.heads[bucket] } else { var as u32 };
                self.heads[bucket] = var as u32;
                self.filled |= 1 << bucket;
            }
            Sorting::Heap => {
                self.heap.push(var as u32);
                self.sift_up(self.heap.len() - 1, var as u32);
            }
        }
    }

    /// The bits of a float are about its logarithm, and that falls evenly with the age of a bump.
    fn bucket(&self, var: usize) -> usize {
        let age = (self.increment * 32.0).to_bits().saturating_sub(self.activity[var].to_bits());
        let halvings = (age >> 23) as usize;
        halvings.min(24 + halvings / 4).min(BUCKETS - 1)
    }

    #[inline]
    pub fn pop(&mut self) -> Option<usize> {
        if self.sorting != Sorting::Heap {
            return self.pop_bucket();
        }
        let last = self.heap.pop()?;
        let top = self.heap.first().copied().unwrap_or(last);
        if top != last {
            self.sift_down(last);
        }
        self.links[top as usize] = ABSENT;
        Some(top as usize)
    }

    #[inline]
    fn pop_bucket(&mut self) -> Option<usize> {
        let bucket = self.filled.trailing_zeros() as usize;
        let var = *self.heads.get(bucket)?;
        self.heads[bucket] = std::mem::replace(&mut self.links[var as usize], ABSENT);
        self.filled ^= u64::from(self.heads[bucket] == var) << bucket;
        Some(var as usize)
    }

    pub fn bump(&mut self, var: usize) {
        self.activity[var] += self.increment;
        if self.sorting == Sorting::Heap && self.links[var] != ABSENT {
            self.sift_up(self.links[var] as usize, var as u32);
        }
    }

    pub fn decay(&mut self) {
        self.increment /= tuning::ACTIVITY_DECAY;
        if self.increment > 1e35 {
            let scaled = |activity: f32| if activity < 1.0 { 0.0 } else { activity * 1e-35 };
            self.activity.iter_mut().for_each(|activity| *activity = scaled(*activity));
            self.increment *= 1e-35;
        }
    }

    fn score(&self, var: u32) -> f32 {
        self.activity[var as usize]
    }

    fn place(&mut self, at: usize, var: u32) {
        (self.heap[at], self.links[var as usize]) = (var, at as u32);
    }

    fn sift_up(&mut self, mut at: usize, var: u32) {
        while at > 0 && self.score(self.heap[(at - 1) / 2]) < self.score(var) {
            self.place(at, self.heap[(at - 1) / 2]);
            at = (at - 1) / 2;
        }
        self.place(at, var);
    }

    fn sift_down(&mut self, var: u32) {
        let mut at = 0;
        while let Some(&left) = self.heap.get(2 * at + 1) {
            let right = self.heap.get(2 * at + 2).copied().unwrap_or(left);
            let child = 2 * at + 1 + usize::from(self.score(right) > self.score(left));
            if self.score(self.heap[child]) <= self.score(var) {
                break;
            }
            self.place(at, self.heap[child]);
            at = child;
        }
        self.place(at, var);
    }
}
