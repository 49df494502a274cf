//! Proof obligations: states from which a bad round can be reached, and the order of their turns.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::frames::{Lemma, Lifted};
use crate::schedule::{Lease, Monitor, Stop, tuning};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ObligationId(usize);

struct Obligation {
    states: Lemma,
    /// The inputs that take each of the states to the successor.
    raised: Vec<usize>,
    /// None if the round is bad.
    successor: Option<ObligationId>,
    /// How often it has been tried lately.
    attempts: f32,
}

pub struct Obligations {
    all: Vec<Obligation>,
    /// The earliest frame first, and there the newest obligation.
    queue: BinaryHeap<(Reverse<usize>, ObligationId)>,
    bytes: usize,
    lease: Lease,
}

impl Obligations {
    pub fn new(monitor: &Monitor) -> Self {
        Self { all: Vec::new(), queue: BinaryHeap::new(), bytes: 0, lease: monitor.lease() }
    }

    /// Files states that are to be excluded from frame `level`.
    pub fn add(
        &mut self,
        level: usize,
        Lifted { cube, raised }: Lifted,
        successor: Option<ObligationId>,
    ) -> Result<ObligationId, Stop> {
        self.bytes += 2 * size_of::<Obligation>() + 4 * cube.capacity() + 8 * raised.capacity();
        self.lease.hold(self.bytes as u64)?;
        let id = ObligationId(self.all.len());
        self.all.push(Obligation { states: Lemma::new(cube), raised, successor, attempts: 0.0 });
        self.queue.push((Reverse(level), id));
        Ok(id)
    }

    pub fn states(&self, id: ObligationId) -> &Lemma {
        &self.all[id.0].states
    }

    /// The next that is due by frame `top`, with its frame.
    pub fn pop(&mut self, top: usize) -> Option<(usize, ObligationId)> {
        self.queue.peek().filter(|(Reverse(level), _)| *level <= top)?;
        self.queue.pop().map(|(Reverse(level), id)| (level, id))
    }

    /// Queues it again, to be tried once its predecessor is blocked.
    pub fn retry(&mut self, level: usize, id: ObligationId) {
        self.all[id.0].attempts += 1.0;
        self.queue.push((Reverse(level), id));
    }

    /// Queues it for the frame after those that now exclude it. Looking ahead finds runs that are
    /// longer than the frames.
    pub fn postpone(&mut self, level: usize, blocked_until: usize, id: ObligationId) {
        let frames = (blocked_until + 1 - level) as i32;
        self.all[id.0].attempts *= tuning::ATTEMPTS_KEPT_PER_FRAME.powi(frames);
        self.queue.push((Reverse(blocked_until + 1), id));
    }

    /// The most attempts among its nearest successors.
    pub fn difficulty(&self, id: ObligationId) -> f32 {
        let nearest = self.path(id).skip(1).take(tuning::SUCCESSORS_FOR_DIFFICULTY);
        nearest.map(|it| it.attempts).fold(0.0, f32::max)
    }

    /// The inputs of each round from there to the bad one.
    pub fn inputs_from(&self, id: ObligationId) -> impl Iterator<Item = Vec<usize>> {
        self.path(id).map(|it| it.raised.clone())
    }

    fn path(&self, id: ObligationId) -> impl Iterator<Item = &Obligation> {
        std::iter::successors(Some(&self.all[id.0]), |it| it.successor.map(|id| &self.all[id.0]))
    }
}
