//! A library's SAT solver, made to speak of a graph's literals. It learns each cone when it is first
//! asked about. This is the only place that names BatSat.

use std::cell::Cell;

use batsat::{Callbacks, ClauseKind, SolverInterface, SolverOpts, lbool};

use super::aig::{Aig, Lit, Mux};
use crate::schedule::{Fuel, Lease, Monitor, Stop, tuning};

/// Counts conflicts and learnt literals, and tells the solver when to stop. The solver can be
/// paused whenever it asks.
struct Watch {
    monitor: Monitor,
    conflicts_left: u64,
    literals: u64,
    /// The fuel reported so far. Within a call it is an estimate, which is made up afterwards.
    reported: Cell<Fuel>,
}

impl Watch {
    fn report(&self, fuel: Fuel) -> Result<(), Stop> {
        self.reported.set(self.reported.get() + fuel);
        self.monitor.spend(fuel)
    }
}

impl Callbacks for Watch {
    fn on_new_clause(&mut self, clause: &[batsat::Lit], _: ClauseKind) {
        self.conflicts_left = self.conflicts_left.saturating_sub(1);
        self.literals += clause.len() as u64;
    }

    fn on_delete_clause(&mut self, clause: &[batsat::Lit]) {
        self.literals = self.literals.saturating_sub(clause.len() as u64);
    }

    fn stop(&self) -> bool {
        self.conflicts_left == 0 || self.report(tuning::SAT_PER_DECISION).is_err()
    }
}

/// How a gate becomes clauses.
enum Shape {
    Leaf,
    Mux(Mux),
    All(Vec<Lit>),
}

/// Every call must be given the same graph, which may grow in between.
pub struct Solver {
    inner: batsat::Solver<Watch>,
    /// By node: its literal in the solver, or `UNDEF`.
    loaded: Vec<batsat::Lit>,
    buffer: Vec<batsat::Lit>,
    lease: Lease,
}

impl Solver {
    pub fn new(monitor: &Monitor) -> Self {
        // BatSat resets its allowance of learnt clauses at each call, so it must start high enough.
        let options = SolverOpts { min_learnts_lim: 4000, ..SolverOpts::default() };
        let watch = Watch {
            monitor: monitor.clone(),
            conflicts_left: 0,
            literals: 0,
            reported: Cell::default(),
        };
        let mut inner = batsat::Solver::new(options, watch);
        let constant = batsat::Lit::new(inner.new_var_default(), true);
        inner.add_clause_reuse(&mut vec![!constant]);
        let loaded = vec![constant];
        Self { inner, loaded, buffer: Vec::new(), lease: monitor.lease() }
    }

    /// The work done so far, in propagations or their like. Unlike time, it is the same in each run.
    pub fn work(&self) -> u64 {
        self.inner.num_propagations() + 4 * u64::from(self.inner.num_vars())
    }

    /// An estimate from above of the memory in use.
    fn bytes(&self) -> u64 {
        let tables = 4 * self.loaded.len() as u64 + 512 * u64::from(self.inner.num_vars());
        (16 << 10) + tables + 16 * self.inner.cb().literals
    }

    pub fn add_clause(
        &mut self,
        aig: &Aig,
        clause: impl IntoIterator<Item = Lit>,
    ) -> Result<(), Stop> {
        let mut clause = self.load_all(aig, clause)?;
        self.inner.cb_mut().literals += clause.len() as u64;
        self.inner.add_clause_reuse(&mut clause);
        Ok(())
    }

    /// Whether the assumptions can all be true; `None` if so many conflicts do not settle it.
    pub fn solve_within(
        &mut self,
        aig: &Aig,
        assumptions: &[Lit],
        conflicts: u64,
    ) -> Result<Option<bool>, Stop> {
        let assumptions = self.load_all(aig, assumptions.iter().copied())?;
        self.inner.cb_mut().conflicts_left = conflicts;
        let answer = self.inner.solve_limited(&assumptions);
        self.check()?;
        Ok((answer != lbool::UNDEF).then(|| answer == lbool::TRUE))
    }

    /// Whether the assumptions can all be true.
    pub fn solve(&mut self, aig: &Aig, assumptions: &[Lit]) -> Result<bool, Stop> {
        // Between stretches the work and the memory are booked. They grow, since each restarts the
        // solver's own schedules.
        let mut conflicts = tuning::SAT_FIRST_STRETCH;
        loop {
            if let Some(answer) = self.solve_within(aig, assumptions, conflicts)? {
                return Ok(answer);
            }
            conflicts = (conflicts + conflicts / 2).min(tuning::SAT_LONGEST_STRETCH);
        }
    }

    fn check(&mut self) -> Result<(), Stop> {
        self.lease.hold(self.bytes())?;
        let watch = self.inner.cb();
        watch.report(tuning::SAT_PER_PROPAGATION * self.work() as usize - watch.reported.get())
    }

    fn find(&self, lit: Lit) -> Option<batsat::Lit> {
        let found = self.loaded.get(lit.node()).filter(|&&found| found != batsat::Lit::UNDEF)?;
        Some(found.apply_sign(!lit.is_negated()))
    }

    fn variable(&mut self) -> batsat::Lit {
        batsat::Lit::new(self.inner.new_var_default(), true)
    }

    fn emit(&mut self, clause: &[batsat::Lit]) {
        self.buffer.clear();
        self.buffer.extend_from_slice(clause);
        self.inner.add_clause_reuse(&mut self.buffer);
    }

    fn load_all(
        &mut self,
        aig: &Aig,
        lits: impl IntoIterator<Item = Lit>,
    ) -> Result<Vec<batsat::Lit>, Stop> {
        lits.into_iter().map(|lit| self.load(aig, lit)).collect()
    }

    /// The solver's literal for `root`, after adding the clauses of its cone that are missing.
    fn load(&mut self, aig: &Aig, root: Lit) -> Result<batsat::Lit, Stop> {
        if let Some(lit) = self.find(root) {
            return Ok(lit);
        }
        self.loaded.resize(aig.node_count(), batsat::Lit::UNDEF);
        let mut undefined = Vec::new();
        let result = self.name(root, &mut undefined);
        while let Some(node) = undefined.pop() {
            self.check()?;
            let gate = self.loaded[node];
            match self.shape(aig, node) {
                Shape::Leaf => {}
                Shape::Mux(Mux { condition, then, otherwise }) => {
                    let [c, t, e] =
                        [condition, then, otherwise].map(|lit| self.name(lit, &mut undefined));
                    for clause in [[!c, !t, gate], [!c, t, !gate], [c, !e, gate], [c, e, !gate]] {
                        self.emit(&clause);
                    }
                }
                Shape::All(terms) => {
                    let mut long = vec![gate];
                    for term in terms {
                        let term = self.name(term, &mut undefined);
                        self.emit(&[!gate, term]);
                        long.push(!term);
                    }
                    self.emit(&long);
                }
            }
        }
        Ok(result)
    }

    /// The solver's literal for `lit`. If its node is new, that joins `undefined`.
    fn name(&mut self, lit: Lit, undefined: &mut Vec<usize>) -> batsat::Lit {
        self.find(lit).unwrap_or_else(|| {
            self.loaded[lit.node()] = self.variable();
            undefined.push(lit.node());
            self.loaded[lit.node()].apply_sign(!lit.is_negated())
        })
    }

    /// The largest choice or conjunction at `node` that swallows no shared gate.
    fn shape(&self, aig: &Aig, node: usize) -> Shape {
        let Some(operands) = aig.gate(node) else { return Shape::Leaf };
        if let Some(mux) = aig.mux(Lit::of(node)) {
            return Shape::Mux(mux);
        }
        let (mut terms, mut pending) = (Vec::new(), operands.to_vec());
        while let Some(term) = pending.pop() {
            let is_inner = !term.is_negated()
                && !aig.is_shared(term.node())
                && self.find(term).is_none()
                && aig.mux(term).is_none();
            match aig.gate(term.node()).filter(|_| is_inner) {
                Some(operands) => pending.extend(operands),
                None => terms.push(term),
            }
        }
        Shape::All(terms)
    }
}
