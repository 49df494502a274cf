//! A SAT solver for many small queries about one netlist. It decides and propagates only in the
//! cones of the query and of the added clauses, since any values there extend to the other gates.
//!
//! After Su, Yang, Ci, Li, Bu and Huang, "Deeply optimizing the SAT solver for the IC3 algorithm"
//! (CAV 2025). No proof rests on it alone: see [`super::certify`].

mod analysis;
mod clauses;
mod order;
mod search;
#[cfg(test)]
mod tests;
mod trail;

use self::analysis::ConflictAnalysis;
use self::clauses::{ClauseId, ClauseStore, Retention};
use self::order::{DecisionOrder, Sorting};
use self::trail::{Assigned, Cause, DECIDED, Trail};
use super::aig::Lit;
use super::netlist::{Netlist, rules};
use crate::schedule::{Lease, Monitor, Stop, tuning};

/// The number of the last query with the node in its cone, or one of these.
type Stamp = u64;
const UNLOADED: Stamp = 0;
const PINNED: Stamp = Stamp::MAX;

/// Every call must be given the same netlist, which may grow in between. A model or a core can be
/// read until the next clause or query.
pub struct ConeSolver {
    store: ClauseStore,
    trail: Trail,
    order: DecisionOrder,
    analysis: ConflictAnalysis,
    /// By variable: the value that it had last.
    phases: Vec<bool>,
    stamps: Vec<Stamp>,
    query: Stamp,
    /// The cones of the added clauses, and then the rest of the query's.
    domain: Vec<u32>,
    pinned: usize,
    /// The query's own clause, and those learnt from it. Each has the negation of `ACTIVATION`.
    temporary: Vec<ClauseId>,
    /// An assumption that was false when its turn came.
    refused: Option<Lit>,
    is_contradictory: bool,
    learnt_count: usize,
    learnt_limit: usize,
    buffer: Vec<Lit>,
    monitor: Monitor,
    lease: Lease,
}

/// Constants never reach the search, so their node is free to switch on the temporary clauses.
const ACTIVATION: Lit = Lit::TRUE;

impl ConeSolver {
    pub fn new(monitor: &Monitor) -> Self {
        Self {
            store: ClauseStore::default(),
            trail: Trail::default(),
            order: DecisionOrder::new(),
            analysis: ConflictAnalysis::default(),
            phases: Vec::new(),
            stamps: Vec::new(),
            query: UNLOADED,
            domain: Vec::new(),
            pinned: 0,
            temporary: Vec::new(),
            refused: None,
            is_contradictory: false,
            learnt_count: 0,
            learnt_limit: tuning::FIRST_LEARNT_LIMIT,
            buffer: Vec::new(),
            monitor: monitor.clone(),
            lease: monitor.lease(),
        }
    }

    pub fn bytes(&self) -> u64 {
        (self.store.bytes() + 72 * self.stamps.capacity()) as u64
    }

    /// Adds a clause for good.
    pub fn add_clause(&mut self, netlist: &Netlist, clause: impl IntoIterator<Item = Lit> + Clone) {
        self.reset(netlist);
        self.enter_cones(netlist, clause.clone(), PINNED);
        self.pinned = self.domain.len();
        self.insert(clause, None);
    }

    /// Whether the assumptions can all be true.
    pub fn solve(&mut self, netlist: &Netlist, assumptions: &[Lit]) -> Result<bool, Stop> {
        self.solve_outside(netlist, None, assumptions)
    }

    /// The same, while the literals of `cube` are not all true.
    pub fn solve_outside(
        &mut self,
        netlist: &Netlist,
        cube: Option<&[Lit]>,
        assumptions: &[Lit],
    ) -> Result<bool, Stop> {
        let answer = self.solve_within(netlist, cube, assumptions, u64::MAX)?;
        Ok(answer.expect("the conflicts are not limited"))
    }

    /// The same, but `None` if so many conflicts do not settle it.
    pub fn solve_within(
        &mut self,
        netlist: &Netlist,
        cube: Option<&[Lit]>,
        assumptions: &[Lit],
        conflicts: u64,
    ) -> Result<Option<bool>, Stop> {
        self.reset(netlist);
        self.query += 1;
        let roots = assumptions.iter().chain(cube.into_iter().flatten()).copied();
        self.enter_cones(netlist, roots, self.query);
        self.settle();
        self.tidy();
        if let Some(cube) = cube {
            self.insert(cube.iter().map(|&lit| !lit), Some(!ACTIVATION));
        }
        let answer = self.search(cube.is_some(), assumptions, conflicts)?;
        self.report()?;
        Ok(answer)
    }

    /// A literal's value in the last model, if it has one. A leaf without one may have either.
    pub fn known_value(&self, lit: Lit) -> Option<bool> {
        match self.trail.values.get(lit.code()) {
            _ if lit.node() == 0 => Some(lit == Lit::TRUE),
            Some(Assigned::True) => Some(true),
            Some(Assigned::False) => Some(false),
            _ => None,
        }
    }

    /// The same, where a leaf without a value is false.
    pub fn value(&self, lit: Lit) -> bool {
        self.known_value(lit).unwrap_or(lit.is_negated())
    }

    /// Whether the last refutation used this assumption.
    pub fn used(&self, assumption: Lit) -> bool {
        let var = assumption.node();
        self.refused == Some(assumption)
            || var != 0
                && self.analysis.is_blamed(var)
                && self.trail.causes[var].reason == DECIDED
                && self.trail.value(assumption) == Assigned::True
    }

    /// Books the work and the memory.
    fn report(&mut self) -> Result<(), Stop> {
        if self.store.is_full() {
            return Err(Stop::Memory);
        }
        self.lease.hold(self.bytes())?;
        self.monitor.spend(tuning::SAT_PER_TICK * std::mem::take(&mut self.trail.ticks) as usize)
    }

    /// Takes back all that the last query has left.
    fn reset(&mut self, netlist: &Netlist) {
        self.order.switch_to(Sorting::None);
        self.backtrack(0);
        self.analysis.forget();
        self.refused = None;
        self.drop_temporary();
        for var in self.domain.drain(self.pinned..).map(|var| var as usize) {
            if self.trail.value(Lit::of(var)) == Assigned::Open {
                self.trail.set_both(var, Assigned::Outside);
            }
        }
        let count = netlist.node_count();
        if count > self.stamps.len() {
            self.trail.ticks += 8 * (count - self.stamps.len()) as u64;
            self.stamps.resize(count, UNLOADED);
            self.phases.resize(count, false);
            self.trail.values.resize(2 * count, Assigned::Outside);
            self.trail.causes.resize(count, Cause::default());
            self.store.watches.lists.resize(2 * count, Default::default());
            self.order.grow(count);
            self.analysis.grow(count);
            self.stamps[ACTIVATION.node()] = PINNED;
        }
        // Level 0 may have refuted the last query's own clause.
        self.trail.set_both(ACTIVATION.node(), Assigned::Open);
    }

    fn drop_temporary(&mut self) {
        while let Some(clause) = self.temporary.pop() {
            self.store.delete(clause);
        }
    }

    /// Adds the cones of the roots to the domain, and the clauses of those gates that are new.
    fn enter_cones(
        &mut self,
        netlist: &Netlist,
        roots: impl IntoIterator<Item = Lit>,
        stamp: Stamp,
    ) {
        let first = self.domain.len();
        roots.into_iter().for_each(|root| self.enter(netlist, root.node(), stamp));
        let mut done = first;
        while let Some(&node) = self.domain.get(done) {
            for &operand in netlist.operands(node as usize) {
                self.enter(netlist, operand as usize, stamp);
            }
            done += 1;
        }
        self.trail.ticks += 6 * (done - first) as u64;
    }

    #[inline(always)]
    fn enter(&mut self, netlist: &Netlist, node: usize, stamp: Stamp) {
        let before = self.stamps[node];
        if before < stamp {
            self.stamps[node] = stamp;
            self.domain.push(node as u32);
            if self.trail.value(Lit::of(node)) == Assigned::Outside {
                self.trail.set_both(node, Assigned::Open);
            }
            if before == UNLOADED {
                self.load(netlist, node);
            }
        }
    }

    #[cold]
    fn load(&mut self, netlist: &Netlist, node: usize) {
        for (cube, value) in rules(netlist.rules_of(node)) {
            let body = cube.iter().map(|&lit| !lit);
            self.insert([Lit::of(node) ^ !value].into_iter().chain(body), None);
        }
    }

    /// Files a clause at level 0. One with a `guard` is temporary.
    fn insert(&mut self, clause: impl IntoIterator<Item = Lit>, guard: Option<Lit>) {
        self.buffer.clear();
        for lit in clause {
            match self.known_value(lit) {
                Some(true) => return,
                None if self.buffer.contains(&!lit) => return,
                None if !self.buffer.contains(&lit) => self.buffer.push(lit),
                _ => {}
            }
        }
        self.buffer.extend(guard);
        self.trail.ticks += 10 * self.buffer.len() as u64;
        match self.buffer[..] {
            [] => self.is_contradictory = true,
            [_] if guard.is_some() => self.refused = Some(Lit::FALSE),
            [unit] => self.trail.assign(unit, DECIDED),
            _ => {
                let clause = self.store.add(&self.buffer, Retention::Given);
                self.temporary.extend(guard.map(|_| clause));
            }
        }
    }

    /// Propagates at level 0.
    fn settle(&mut self) {
        self.is_contradictory |= self.trail.propagate(&mut self.store).is_some();
    }
}
