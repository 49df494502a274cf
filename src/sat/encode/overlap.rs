//! Which guards of an atom can be true together. Where none can, the atom has no choice to make.

use refine_lang::model::Expr;

use super::source::{Builder, FreeValues};
use crate::sat::aig::{Aig, Lit};
use crate::sat::solver::Solver;
use crate::schedule::{Monitor, Stop, tuning};
use crate::system::blast::Blaster;

pub struct Overlap {
    /// For each guard, whether it may be true together with a later one.
    pub with_later: Vec<bool>,
    /// Whether all guards may be false.
    pub has_gap: bool,
}

impl Overlap {
    /// Looks at the guards alone, whatever the values, so the cost does not depend on the module.
    pub fn of(guards: &[&Expr], monitor: &Monitor) -> Result<Self, Stop> {
        let mut free = FreeValues::new(monitor);
        let mut builder = Builder(&mut free);
        let mut blaster = Blaster::new(&mut builder);
        let guards = guards.iter().map(|g| blaster.truth(g)).collect::<Result<Vec<_>, _>>()?;
        let mut aig = free.aig;
        let mut solver = None;
        let mut is_possible = |aig: &Aig, lit: Lit| -> Result<bool, Stop> {
            if aig.gate(lit.node()).is_none() {
                return Ok(lit != Lit::FALSE);
            }
            let solver = solver.get_or_insert_with(|| Solver::new(monitor));
            Ok(solver.work() > tuning::OVERLAP_WORK
                || solver.solve_within(aig, &[lit], tuning::OVERLAP_CONFLICTS)? != Some(false))
        };
        let mut with_later = vec![false; guards.len()];
        let mut later = Lit::FALSE;
        for (overlaps, &guard) in with_later.iter_mut().zip(&guards).rev() {
            let both = aig.and(guard, later);
            *overlaps = is_possible(&aig, both)?;
            later = aig.or(guard, later);
        }
        Ok(Self { with_later, has_gap: is_possible(&aig, !later)? })
    }
}
