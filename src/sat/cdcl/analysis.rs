//! What a conflict teaches: a clause, or the assumptions that cannot all be true.

use super::clauses::{ClauseId, ClauseStore, Retention};
use super::order::DecisionOrder;
use super::trail::{DECIDED, Trail};
use crate::sat::aig::Lit;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Seen {
    Not,
    /// It is in the clause, or follows from what is.
    Implied,
    Independent,
}

#[derive(Default)]
pub struct ConflictAnalysis {
    /// By variable.
    seen: Vec<Seen>,
    touched: Vec<usize>,
    pub learnt: Vec<Lit>,
    pub conflicts: u64,
}

impl ConflictAnalysis {
    /// Beyond this many reasons in a row, a literal stays in the clause.
    const DEEPEST: usize = 30;

    pub fn grow(&mut self, variables: usize) {
        self.seen.resize(variables, Seen::Not);
    }

    fn mark(&mut self, var: usize, seen: Seen) {
        self.seen[var] = seen;
        self.touched.push(var);
    }

    pub fn forget(&mut self) {
        self.touched.drain(..).for_each(|var| self.seen[var] = Seen::Not);
    }

    /// Learns the clause at the first unique implication point, with that first and the next latest
    /// literal second, and returns the level at which it is unit.
    pub fn learn(
        &mut self,
        mut clause: ClauseId,
        trail: &mut Trail,
        store: &mut ClauseStore,
        order: &mut DecisionOrder,
    ) -> usize {
        self.conflicts += 1;
        let mut learnt = std::mem::take(&mut self.learnt);
        learnt.clear();
        learnt.push(Lit::FALSE);
        let (mut open, mut at) = (0, trail.lits.len());
        loop {
            if store.retention(clause) != Retention::Given {
                store.set_retention(clause, Retention::Learnt(self.conflicts as u32));
            }
            for &lit in store.lits(clause) {
                let level = trail.causes[lit.node()].level as usize;
                if self.seen[lit.node()] == Seen::Not && level > 0 {
                    self.mark(lit.node(), Seen::Implied);
                    order.bump(lit.node());
                    if level == trail.levels.len() { open += 1 } else { learnt.push(lit) }
                }
            }
            let is_seen = |lit: &Lit| self.seen[lit.node()] == Seen::Implied;
            at = trail.lits[..at].iter().rposition(is_seen).expect("a literal is open");
            open -= 1;
            if open == 0 {
                break;
            }
            clause = trail.causes[trail.lits[at].node()].reason;
        }
        learnt[0] = !trail.lits[at];
        let level = |lit: &Lit| trail.causes[lit.node()].level;
        let levels = learnt.iter().fold(0, |bits, lit| bits | 1 << (level(lit) % 64));
        let first = learnt[0];
        learnt.retain(|&lit| lit == first || !self.follows(lit.node(), levels, 0, trail, store));
        let latest = (1..learnt.len()).max_by_key(|&at| level(&learnt[at]));
        let unit_at = latest.map_or(0, |latest| {
            learnt.swap(1, latest);
            level(&learnt[1])
        });
        trail.ticks += 12 * self.touched.len() as u64;
        self.learnt = learnt;
        self.forget();
        order.decay();
        unit_at as usize
    }

    /// Whether the rest of the clause implies this variable's value. `levels` hashes the clause's.
    fn follows(
        &mut self,
        var: usize,
        levels: u64,
        depth: usize,
        trail: &Trail,
        store: &ClauseStore,
    ) -> bool {
        let cause = trail.causes[var];
        if cause.reason == DECIDED || levels >> (cause.level % 64) & 1 == 0 || depth > Self::DEEPEST
        {
            return false;
        }
        let others = store.lits(cause.reason).iter().map(|lit| lit.node());
        others.filter(|&it| it != var && trail.causes[it].level > 0).all(|other| {
            if self.seen[other] == Seen::Not {
                let follows = self.follows(other, levels, depth + 1, trail, store);
                self.mark(other, if follows { Seen::Implied } else { Seen::Independent });
            }
            self.seen[other] == Seen::Implied
        })
    }

    /// Finds the decisions that have made these literals false.
    pub fn blame(&mut self, lits: &[Lit], trail: &Trail, store: &ClauseStore) {
        let visit = |this: &mut Self, lits: &[Lit]| {
            for var in lits.iter().map(|lit| lit.node()) {
                if this.seen[var] == Seen::Not && trail.causes[var].level > 0 {
                    this.mark(var, Seen::Implied);
                }
            }
        };
        visit(self, lits);
        let mut done = 0;
        while let Some(&var) = self.touched.get(done) {
            if trail.causes[var].reason != DECIDED {
                visit(self, store.lits(trail.causes[var].reason));
            }
            done += 1;
        }
    }

    pub fn is_blamed(&self, var: usize) -> bool {
        self.seen[var] == Seen::Implied
    }
}
