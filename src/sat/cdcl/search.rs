//! The search. All assumptions share level 1, so that no backjump or restart has to redo them.

use super::clauses::{ClauseId, Retention};
use super::order::Sorting;
use super::trail::{Assigned, DECIDED};
use super::{ACTIVATION, ConeSolver};
use crate::sat::aig::Lit;
use crate::schedule::{Stop, tuning};

impl ConeSolver {
    pub(super) fn search(
        &mut self,
        has_temporary: bool,
        assumptions: &[Lit],
        conflicts: u64,
    ) -> Result<Option<bool>, Stop> {
        let (mut spent, mut restarts, mut next_restart) = (0, 0, tuning::CONFLICTS_PER_RESTART);
        loop {
            if self.trail.levels.is_empty() && !self.assume(has_temporary, assumptions) {
                return Ok(Some(false));
            }
            let Some(conflict) = self.trail.propagate(&mut self.store) else {
                if spent >= next_restart {
                    restarts += 1;
                    next_restart = spent + tuning::CONFLICTS_PER_RESTART * luby(restarts);
                    self.restart();
                } else if !self.decide() {
                    return Ok(Some(true));
                }
                continue;
            };
            if self.trail.levels.len() == 1 {
                self.analysis.blame(self.store.lits(conflict), &self.trail, &self.store);
                return Ok(Some(false));
            }
            if spent == conflicts {
                return Ok(None);
            }
            spent += 1;
            self.learn(conflict);
            self.report()?;
        }
    }

    /// Opens level 1. False if propagation refutes the assumptions.
    fn assume(&mut self, has_temporary: bool, assumptions: &[Lit]) -> bool {
        self.settle();
        if assumptions.contains(&Lit::FALSE) {
            self.refused = Some(Lit::FALSE);
        }
        if self.is_contradictory || self.refused.is_some() {
            return false;
        }
        self.trail.open_level();
        let proper = assumptions.iter().copied().filter(|&lit| lit != Lit::TRUE);
        for lit in has_temporary.then_some(ACTIVATION).into_iter().chain(proper) {
            match self.trail.value(lit) {
                Assigned::True => continue,
                Assigned::False => {
                    self.refused = Some(lit);
                    self.analysis.blame(&[lit], &self.trail, &self.store);
                    return false;
                }
                _ => self.trail.assign(lit, DECIDED),
            }
            if let Some(conflict) = self.trail.propagate(&mut self.store) {
                self.analysis.blame(self.store.lits(conflict), &self.trail, &self.store);
                return false;
            }
        }
        true
    }

    /// False if all in the domain have a value.
    fn decide(&mut self) -> bool {
        if self.order.sorting == Sorting::None {
            self.queue_domain(Sorting::Buckets);
        }
        while let Some(var) = self.order.pop() {
            if self.trail.value(Lit::of(var)) == Assigned::Open {
                self.trail.open_level();
                self.trail.assign(Lit::of(var) ^ !self.phases[var], DECIDED);
                return true;
            }
        }
        false
    }

    fn queue_domain(&mut self, sorting: Sorting) {
        self.order.switch_to(sorting);
        self.trail.ticks += 3 * self.domain.len() as u64;
        for var in self.domain.iter().map(|&var| var as usize) {
            if self.trail.value(Lit::of(var)) == Assigned::Open {
                self.order.push(var);
            }
        }
    }

    fn learn(&mut self, conflict: ClauseId) {
        let level =
            self.analysis.learn(conflict, &mut self.trail, &mut self.store, &mut self.order);
        self.backtrack(level);
        let learnt = &self.analysis.learnt;
        let mut reason = DECIDED;
        if learnt.len() > 1 {
            reason = self.store.add(learnt, Retention::Learnt(self.analysis.conflicts as u32));
            match learnt.contains(&!ACTIVATION) {
                true => self.temporary.push(reason),
                false => self.learnt_count += 1,
            }
        }
        self.trail.assign(learnt[0], reason);
    }

    fn restart(&mut self) {
        if self.learnt_count + self.temporary.len() > self.learnt_limit {
            self.backtrack(0);
            self.tidy();
        }
        self.backtrack(1);
        if self.order.sorting != Sorting::Heap {
            self.queue_domain(Sorting::Heap);
        }
    }

    pub(super) fn backtrack(&mut self, level: usize) {
        let Some(&kept) = self.trail.levels.get(level) else { return };
        let requeues = self.order.sorting != Sorting::None;
        for at in (kept..self.trail.lits.len()).rev() {
            let lit = self.trail.lits[at];
            self.trail.set_both(lit.node(), Assigned::Open);
            self.phases[lit.node()] = !lit.is_negated();
            if requeues && lit != ACTIVATION {
                self.order.push(lit.node());
            }
        }
        self.trail.lits.truncate(kept);
        self.trail.levels.truncate(level);
        self.trail.propagated = kept;
    }

    /// If there are too many, drops the learnt clauses that have been idle longest for their length,
    /// and what level 0 has settled. That must be propagated.
    pub(super) fn tidy(&mut self) {
        let is_crowded = self.learnt_count + self.temporary.len() > self.learnt_limit;
        if self.is_contradictory || !is_crowded && !self.store.is_mostly_garbage() {
            return;
        }
        let (old, now) = (self.store.take(), self.analysis.conflicts as u32);
        let staleness = |clause: ClauseId| match old.retention(clause) {
            Retention::Learnt(used) if old.lits(clause).len() > 2 => {
                Some(u64::from(now.wrapping_sub(used)) * old.lits(clause).len().isqrt() as u64)
            }
            _ => None,
        };
        let mut all: Vec<u64> = old.ids().filter_map(staleness).collect();
        let middle = all.len() / 2;
        let most = (is_crowded && middle > 0).then(|| *all.select_nth_unstable(middle).1);
        self.temporary.clear();
        self.learnt_count = 0;
        for clause in old.ids() {
            let (lits, retention) = (old.lits(clause), old.retention(clause));
            if retention == Retention::Deleted
                || most.is_some() && staleness(clause) > most
                || lits.iter().any(|&lit| self.trail.value(lit) == Assigned::True)
            {
                continue;
            }
            self.buffer.clear();
            self.buffer
                .extend(lits.iter().filter(|&&lit| self.trail.value(lit) != Assigned::False));
            let kept = self.store.add(&self.buffer, retention);
            match lits.contains(&!ACTIVATION) {
                true => self.temporary.push(kept),
                false => self.learnt_count += usize::from(retention != Retention::Given),
            }
        }
        self.trail.ticks += 4 * old.words.len() as u64;
        if is_crowded {
            let kept = self.learnt_count + self.temporary.len();
            self.learnt_limit =
                self.learnt_limit.max(kept + kept / 2) + tuning::LEARNT_LIMIT_GROWTH;
        }
    }
}

/// 1, 1, 2, 1, 1, 2, 4, and so on, from number 1.
fn luby(number: u64) -> u64 {
    match (number + 1).is_power_of_two() {
        true => number.div_ceil(2),
        false => luby(number + 1 - (1 << number.ilog2())),
    }
}
