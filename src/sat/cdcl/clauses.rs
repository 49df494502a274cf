//! The clauses in one block of memory, and their watch lists in another.

use crate::sat::aig::Lit;

/// The place of a clause's header.
pub type ClauseId = u32;

/// Tells the clause when a literal becomes false. It is satisfied if the blocker is true.
#[derive(Clone, Copy)]
pub struct Watcher {
    pub blocker: Lit,
    /// Twice the clause, plus one if it has no literal but this and the blocker.
    tagged: u32,
}

impl Watcher {
    pub fn clause(self) -> ClauseId {
        self.tagged >> 1
    }

    pub fn is_binary(self) -> bool {
        self.tagged & 1 == 1
    }
}

#[derive(Clone, Copy, Default)]
pub struct WatchList {
    pub start: u32,
    pub end: u32,
    limit: u32,
}

#[derive(Default)]
pub struct Watches {
    /// By literal.
    pub lists: Vec<WatchList>,
    pub pool: Vec<Watcher>,
}

impl Watches {
    #[inline(always)]
    pub fn push(&mut self, lit: Lit, watcher: Watcher) {
        let list = &mut self.lists[lit.code()];
        if list.end == list.limit {
            Self::relocate(list, &mut self.pool, watcher);
        }
        self.pool[list.end as usize] = watcher;
        list.end += 1;
    }

    #[cold]
    fn relocate(list: &mut WatchList, pool: &mut Vec<Watcher>, filler: Watcher) {
        let (start, length) = (pool.len() as u32, list.end - list.start);
        pool.extend_from_within(list.start as usize..list.end as usize);
        *list = WatchList { start, end: start + length, limit: start + 2 * length + 4 };
        pool.resize(list.limit as usize, filler);
    }

    fn remove(&mut self, lit: Lit, clause: ClauseId) {
        let list = &mut self.lists[lit.code()];
        let watchers = &mut self.pool[list.start as usize..list.end as usize];
        let at = watchers.iter().rposition(|watcher| watcher.clause() == clause);
        watchers.swap(at.expect("the first two literals are watched"), watchers.len() - 1);
        list.end -= 1;
    }
}

/// What decides how long a clause is kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Retention {
    Given,
    /// With the number of the conflict in which it last took part.
    Learnt(u32),
    Deleted,
}

/// Each clause is its length, its retention and its literals, of which the first two are watched.
#[derive(Default)]
pub struct ClauseStore {
    pub words: Vec<Lit>,
    pub watches: Watches,
    garbage: usize,
}

impl ClauseStore {
    pub const HEADER: usize = 2;

    pub fn bytes(&self) -> usize {
        4 * self.words.capacity() + 8 * self.watches.pool.capacity()
    }

    pub fn is_mostly_garbage(&self) -> bool {
        self.garbage > self.words.len() / 2 + 1024
    }

    /// Whether a place in either block would soon not fit its 31 bits.
    pub fn is_full(&self) -> bool {
        self.words.len().max(self.watches.pool.len()) >= 1 << 30
    }

    pub fn lits(&self, clause: ClauseId) -> &[Lit] {
        &self.words[clause as usize + Self::HEADER..][..self.words[clause as usize].code()]
    }

    pub fn retention(&self, clause: ClauseId) -> Retention {
        match self.words[clause as usize + 1].code() as u32 {
            0 => Retention::Given,
            1 => Retention::Deleted,
            code => Retention::Learnt(code - 2),
        }
    }

    pub fn set_retention(&mut self, clause: ClauseId, retention: Retention) {
        self.words[clause as usize + 1] = Lit::from_code(match retention {
            Retention::Given => 0,
            Retention::Deleted => 1,
            Retention::Learnt(used) => used.saturating_add(2),
        });
    }

    /// The clause must have two literals or more.
    pub fn add(&mut self, lits: &[Lit], retention: Retention) -> ClauseId {
        let clause = self.words.len() as ClauseId;
        self.words.extend([Lit::from_code(lits.len() as u32), Lit::FALSE]);
        self.words.extend_from_slice(lits);
        self.set_retention(clause, retention);
        let tagged = clause << 1 | u32::from(lits.len() == 2);
        self.watches.push(lits[0], Watcher { blocker: lits[1], tagged });
        self.watches.push(lits[1], Watcher { blocker: lits[0], tagged });
        clause
    }

    pub fn delete(&mut self, clause: ClauseId) {
        let lits = self.lits(clause);
        let (watched, size) = ([lits[0], lits[1]], Self::HEADER + lits.len());
        watched.into_iter().for_each(|lit| self.watches.remove(lit, clause));
        if clause as usize + size == self.words.len() {
            self.words.truncate(clause as usize);
        } else {
            self.set_retention(clause, Retention::Deleted);
            self.garbage += size;
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = ClauseId> {
        let within = |clause: usize| (clause < self.words.len()).then_some(clause as ClauseId);
        std::iter::successors(within(0), move |&clause| {
            within(clause as usize + Self::HEADER + self.lits(clause).len())
        })
    }

    /// Takes the clauses out. The watch lists keep their room.
    pub fn take(&mut self) -> Self {
        self.watches.lists.iter_mut().for_each(|list| list.end = list.start);
        self.garbage = 0;
        Self { words: std::mem::take(&mut self.words), ..Self::default() }
    }
}
