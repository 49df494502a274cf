//! Sets of moves, and what they do to each value of a digit, which is found when it is first met.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::digits::Digits;
use crate::classes::sorted;
use crate::mdd::kernel::Kernel;
use crate::mdd::store::{BOTTOM, FALSE, Node, TRUE};
use crate::schedule::tuning;

/// What is left of a move below some digit: its relation, and the cube of what it writes.
pub type Event = (Node, Node);

/// A set of events, by its number.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Events(pub u32);

impl Events {
    pub const NONE: Self = Self(0);
    /// Just the event that leaves all as it is.
    pub const IDENTITY: Self = Self(1);
}

/// The events of a set that start at its highest digit, and the set of all others.
struct Tier {
    top: u32,
    rest: Events,
    /// Where its rows start, once it has any: those for images, and then those for closures.
    rows: Option<u32>,
    here: Rc<[Event]>,
}

/// What a set of events does with one old value of its top digit.
#[derive(Clone, Copy)]
pub struct Row {
    /// In a closure, the events that keep the value. All below it is closed under them.
    pub keeping: Events,
    start: u32,
    end: u32,
}

impl Row {
    /// The positions of its arcs.
    pub fn arcs(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RowKind {
    Image,
    Closure,
}

pub struct EventTable {
    pub digits: Digits,
    tiers: Vec<Tier>,
    numbers: FxHashMap<(Rc<[Event]>, Events), Events>,
    unions: FxHashMap<(Events, Events), Events>,
    rows: Vec<Option<Row>>,
    /// A new value, and what is left of the events that lead to it.
    arcs: Vec<(u32, Events)>,
    /// For each digit, how many sets of events with that top have been closed under.
    contexts: Vec<usize>,
    events: usize,
    /// Events gone through since the caller last took this.
    pub work: u64,
}

impl EventTable {
    pub fn new(digits: Digits) -> Self {
        let mut table = Self {
            contexts: vec![0; digits.count() as usize],
            digits,
            tiers: Vec::new(),
            numbers: FxHashMap::default(),
            unions: FxHashMap::default(),
            rows: Vec::new(),
            arcs: Vec::new(),
            events: 0,
            work: 0,
        };
        table.tier(BOTTOM, Rc::new([]), Events::NONE);
        table.tier(BOTTOM, Rc::new([(TRUE, TRUE)]), Events::NONE);
        table
    }

    pub fn bytes(&self) -> u64 {
        let tables = size_of_val(&self.rows[..]) + size_of_val(&self.arcs[..]);
        (tables + 128 * self.tiers.len() + 24 * self.unions.len() + 8 * self.events) as u64
    }

    #[inline(always)]
    pub fn top(&self, events: Events) -> u32 {
        self.tiers[events.0 as usize].top
    }

    #[inline(always)]
    pub fn arc(&self, at: usize) -> (u32, Events) {
        self.arcs[at]
    }

    pub fn set_of(&mut self, kernel: &Kernel, events: impl IntoIterator<Item = Event>) -> Events {
        let top = |(relation, written): Event| {
            self.digits.at(kernel.level(relation).min(kernel.level(written)))
        };
        let by_top = sorted(events.into_iter().map(|event| (top(event), event)).collect());
        by_top.chunk_by(|a, b| a.0 == b.0).rev().fold(Events::NONE, |rest, here| {
            self.tier(here[0].0, here.iter().map(|it| it.1).collect(), rest)
        })
    }

    fn tier(&mut self, top: u32, here: Rc<[Event]>, rest: Events) -> Events {
        self.work += 4 + here.len() as u64;
        *self.numbers.entry((here.clone(), rest)).or_insert_with(|| {
            self.events += here.len();
            self.tiers.push(Tier { top, rest, rows: None, here });
            Events(self.tiers.len() as u32 - 1)
        })
    }

    fn union(&mut self, a: Events, b: Events) -> Events {
        let (a, b) = (a.min(b), a.max(b));
        if a == Events::NONE || a == b {
            return b;
        }
        if let Some(&known) = self.unions.get(&(a, b)) {
            return known;
        }
        let top = self.top(a).min(self.top(b));
        let mut here = Vec::new();
        let [left, right] = [a, b].map(|events| match &self.tiers[events.0 as usize] {
            tier if tier.top == top => {
                here.extend_from_slice(&tier.here);
                tier.rest
            }
            _ => events,
        });
        let rest = self.union(left, right);
        let result = self.tier(top, sorted(here).into(), rest);
        *self.unions.entry((a, b)).or_insert(result)
    }

    #[inline(always)]
    pub fn row(&mut self, kernel: &Kernel, events: Events, value: u32, kind: RowKind) -> Row {
        let at = |rows: u32| rows as usize + 2 * value as usize + kind as usize;
        let known = self.tiers[events.0 as usize].rows.and_then(|rows| self.rows[at(rows)]);
        known.unwrap_or_else(|| {
            let (rows, row) = self.find_row(kernel, events, value, kind);
            *self.rows[at(rows)].insert(row)
        })
    }

    #[cold]
    fn find_row(&mut self, kernel: &Kernel, events: Events, old: u32, kind: RowKind) -> (u32, Row) {
        let Tier { top, rest, rows, here } = &mut self.tiers[events.0 as usize];
        let rows = *rows.get_or_insert_with(|| {
            let start = self.rows.len();
            self.rows.resize(start + 2 * self.digits.values(*top), None);
            start as u32
        });
        let (levels, rest, mut outcomes) = (self.digits.levels(*top), *rest, Vec::new());
        here.iter().for_each(|&event| follow(kernel, levels, event, (old, 0), &mut outcomes));
        self.work += (here.len() * levels.len()) as u64;
        outcomes.retain(|&(new, event)| kind == RowKind::Image || new != old || event.1 != TRUE);
        let (mut arcs, mut staying) = (Vec::new(), Events::NONE);
        for same in sorted(outcomes).chunk_by(|a, b| a.0 == b.0) {
            match (same[0].0, self.set_of(kernel, same.iter().map(|it| it.1))) {
                (new, below) if new == old => staying = below,
                arc => arcs.push(arc),
            }
        }
        let mut keeping = rest;
        if kind == RowKind::Image {
            staying = self.union(staying, rest);
        } else if staying != Events::NONE {
            // Each new set of events to close under has results of its own, so there must be few.
            let known = self.unions.contains_key(&(staying.min(rest), staying.max(rest)));
            let top = self.top(staying).min(self.top(rest)) as usize;
            if known || self.contexts[top] < tuning::MOST_CONTEXTS {
                self.contexts[top] += usize::from(!known);
                (keeping, staying) = (self.union(staying, rest), Events::NONE);
            }
        }
        let start = self.arcs.len() as u32;
        self.arcs.extend((staying != Events::NONE).then_some((old, staying)));
        self.arcs.extend(arcs);
        (rows, Row { keeping, start, end: self.arcs.len() as u32 })
    }
}

/// Adds each new value that an event gives the bits at `levels`, with what is left of the event.
/// `new` has the bits above them.
fn follow(
    kernel: &Kernel,
    levels: &[u32],
    (relation, written): Event,
    (old, new): (u32, u32),
    outcomes: &mut Vec<(u32, Event)>,
) {
    if relation == FALSE {
        return;
    }
    let Some((&level, lower)) = levels.split_first() else {
        return outcomes.push((new, (relation, written)));
    };
    let (bit, (low, high)) = (old >> lower.len() & 1, kernel.split(relation, level));
    let relation = if bit == 1 { high } else { low };
    if kernel.level(written) == level {
        let (written, (low, high)) =
            (kernel.store.read(written).2, kernel.split(relation, level + 1));
        follow(kernel, lower, (low, written), (old, 2 * new), outcomes);
        follow(kernel, lower, (high, written), (old, 2 * new + 1), outcomes);
    } else {
        follow(kernel, lower, (relation, written), (old, 2 * new + bit), outcomes);
    }
}
