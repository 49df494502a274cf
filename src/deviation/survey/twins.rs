//! Cells of Spec that have equalled a cell of Impl on every run so far.
//!
//! The shadow reads the cell of Impl in their place, and claims that they stay equal. So no engine
//! has to learn an equality of 32 bits, which would not even hold once a run has ended.

use std::cmp::Reverse;

use refine_lang::model::{Class, Module, Sort, Value, VarId};

use crate::deviation::oracle::Oracle;
use crate::deviation::tracking::Tracking;

const MOST_PAIRS: usize = 1 << 12;

#[derive(Clone, PartialEq)]
pub struct TwinCells {
    pub sort: Sort,
    pub of_spec: Vec<VarId>,
    pub of_impl: Vec<VarId>,
    has_varied: bool,
}

#[derive(Default)]
pub struct Twins(Vec<TwinCells>);

impl Twins {
    /// All that could be, the widest first.
    pub fn new(imp: &Module, oracle: &Oracle) -> Self {
        let latched_cells = |module: &Module| {
            let (is_latched, controllers) = (module.latched(), module.controllers());
            let fits = |sort: &Sort, vars: &[VarId]| {
                let atom = controllers[vars[0].index()];
                sort.max() > 1
                    && atom.is_some()
                    && vars
                        .iter()
                        .all(|it| is_latched[it.index()] && controllers[it.index()] == atom)
            };
            let cells = module.written_decls().flat_map(|it| it.cells());
            Vec::from_iter(cells.filter(|it| fits(&it.0, it.1)).map(|it| (it.0, it.1.to_vec())))
        };
        let (mut own, others) = (latched_cells(&oracle.spec), latched_cells(imp));
        own.retain(|it| oracle.spec[it.1[0]].class == Class::Private);
        own.sort_by_key(|it| Reverse(it.0.max()));
        let pairs = own.iter().flat_map(|(sort, of_spec)| {
            others.iter().filter(move |it| it.0 == *sort).map(move |(_, of_impl)| TwinCells {
                sort: sort.clone(),
                of_spec: of_spec.clone(),
                of_impl: of_impl.clone(),
                has_varied: false,
            })
        });
        Self(pairs.take(MOST_PAIRS).collect())
    }

    /// Drops those that differ after a round, in which Impl has given these values.
    pub fn observe(
        &mut self,
        oracle: &Oracle,
        tracking: &Tracking,
        value: impl Fn(VarId) -> Value,
    ) {
        for state in tracking.obedient().filter_map(|it| it.state.as_ref()) {
            self.0.retain_mut(|TwinCells { of_spec, of_impl, has_varied, .. }| {
                *has_varied |= of_impl.iter().any(|&it| value(it) != 0);
                let own = of_spec.iter().map(|&it| state[oracle.solver.place(it)]);
                own.eq(of_impl.iter().map(|&it| value(it)))
            });
        }
    }

    /// At most one for each cell of Spec.
    pub fn likely(&self) -> Vec<TwinCells> {
        let mut likely = Vec::from_iter(self.0.iter().filter(|it| it.has_varied).cloned());
        likely.dedup_by_key(|it| it.of_spec[0]);
        likely
    }
}
