//! The assignment, and unit propagation.

use super::clauses::{ClauseId, ClauseStore};
use crate::sat::aig::Lit;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Assigned {
    False = 0,
    True = 1,
    Open = 2,
    /// Not in the query's cone. Its clauses cannot matter, so they count as satisfied.
    Outside = 3,
}

impl Assigned {
    #[inline(always)]
    fn satisfies<const EVERYWHERE: bool>(self) -> bool {
        if EVERYWHERE { self == Self::True } else { self as u8 & 1 == 1 }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Cause {
    pub level: u32,
    pub reason: ClauseId,
}

pub const DECIDED: ClauseId = ClauseId::MAX;

#[derive(Default)]
pub struct Trail {
    /// By literal.
    pub values: Vec<Assigned>,
    /// By variable.
    pub causes: Vec<Cause>,
    pub lits: Vec<Lit>,
    /// Where each level after 0 starts.
    pub levels: Vec<usize>,
    pub propagated: usize,
    /// The literals, watchers and clauses looked at.
    pub ticks: u64,
}

impl Trail {
    #[inline(always)]
    pub fn value(&self, lit: Lit) -> Assigned {
        self.values[lit.code()]
    }

    #[inline(always)]
    pub fn set_both(&mut self, var: usize, value: Assigned) {
        self.values[2 * var..2 * var + 2].fill(value);
    }

    #[inline(always)]
    pub fn assign(&mut self, lit: Lit, reason: ClauseId) {
        self.values[lit.code()] = Assigned::True;
        self.values[(!lit).code()] = Assigned::False;
        self.causes[lit.node()] = Cause { level: self.levels.len() as u32, reason };
        self.lits.push(lit);
    }

    pub fn open_level(&mut self) {
        self.levels.push(self.lits.len());
    }

    /// A clause that is false, if there is one. Level 0 outlasts the query, so it looks beyond the cone.
    pub fn propagate(&mut self, store: &mut ClauseStore) -> Option<ClauseId> {
        while let Some(&lit) = self.lits.get(self.propagated) {
            self.propagated += 1;
            let conflict = match self.levels.is_empty() {
                true => self.falsify::<true>(!lit, store),
                false => self.falsify::<false>(!lit, store),
            };
            if conflict.is_some() {
                return conflict;
            }
        }
        None
    }

    #[inline(always)]
    fn falsify<const EVERYWHERE: bool>(
        &mut self,
        lit: Lit,
        store: &mut ClauseStore,
    ) -> Option<ClauseId> {
        let ClauseStore { words, watches, .. } = store;
        let list = watches.lists[lit.code()];
        let (mut at, mut end, mut conflict) = (list.start as usize, list.end as usize, None);
        self.ticks += 8 + (end - at) as u64;
        while at < end {
            let is_due =
                |it: &super::clauses::Watcher| !self.value(it.blocker).satisfies::<EVERYWHERE>();
            let Some(skipped) = watches.pool[at..end].iter().position(is_due) else { break };
            at += skipped;
            let mut watcher = watches.pool[at];
            if !watcher.is_binary() {
                self.ticks += 6;
                let header = watcher.clause() as usize;
                let length = words[header].code();
                let [first, second, rest @ ..] =
                    &mut words[header + ClauseStore::HEADER..][..length]
                else {
                    unreachable!("a stored clause has two literals")
                };
                watcher.blocker =
                    Lit::from_code((first.code() ^ second.code() ^ lit.code()) as u32);
                if self.value(watcher.blocker).satisfies::<EVERYWHERE>() {
                    watches.pool[at] = watcher;
                    at += 1;
                    continue;
                }
                if let Some(other) = rest.iter_mut().find(|it| self.value(**it) != Assigned::False)
                {
                    (*first, *second, *other) = (watcher.blocker, *other, lit);
                    watches.push(*second, watcher);
                    end -= 1;
                    watches.pool[at] = watches.pool[end];
                    continue;
                }
            }
            if self.value(watcher.blocker) == Assigned::False {
                conflict = Some(watcher.clause());
                break;
            }
            self.assign(watcher.blocker, watcher.clause());
            at += 1;
        }
        watches.lists[lit.code()].end = end as u32;
        conflict
    }
}
