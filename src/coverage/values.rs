//! The values that variables never take.

use std::ops::RangeInclusive;

use refine_lang::model::{
    BinaryOp, Class, Expr, ExprKind, Module, Phase, Sort, Time, Value, VarId,
};

use super::commands::enabling;
use crate::mdd::{Mdd, Space};
use crate::schedule::Stop;
use crate::symbolic::Relations;
use crate::symbolic::image::product;

/// Up to this many values are asked after one by one, all in one pass over the states.
const FEW_VALUES: Value = 256;
/// The most gaps that are listed for one range.
const MOST_GAPS: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Untaken {
    pub var: VarId,
    /// In rising order, and not adjacent.
    pub values: Vec<RangeInclusive<Value>>,
    /// Whether those are all.
    pub is_complete: bool,
}

/// For each scalar that the module controls, the set of its new values in reachable rounds.
pub(super) fn taken(
    module: &Module,
    system: &Relations,
    states: &Mdd,
) -> Result<Vec<(VarId, Mdd)>, Stop> {
    let space = &system.space;
    let (few, many): (Vec<VarId>, Vec<VarId>) = (module.var_ids())
        .filter(|&var| module[var].class != Class::External)
        .partition(|&var| module[var].sort.max() < FEW_VALUES);
    let values = |var: VarId| (0..=module[var].sort.max()).map(move |value| (var, value));
    let mut conditions = Vec::new();
    for (var, value) in few.iter().copied().flat_map(values) {
        conditions.push(if system.is_state(var) {
            space.having(Time::Old, [(var, value)])?
        } else {
            let is = space.having(Time::New, [(var, value)])?;
            enabling(system, &is, Phase::Init)?.or(&enabling(system, &is, Phase::Update)?)?
        });
    }
    let mut met = states.meets_each(&conditions)?.into_iter();
    let mut taken = Vec::new();
    for var in few {
        let found = values(var).filter(|_| met.next() == Some(true));
        let sets = found.map(|value| space.having(Time::New, [value]));
        taken.push((var, space.any(sets.collect::<Result<Vec<_>, _>>()?)?));
    }
    for var in many {
        let sources = system.sources(vec![var], |_| true);
        let of = |parts: Vec<Mdd>| {
            product(space, parts, |level| level.time() == Time::Old || space.var_at(level) != var)
        };
        let later = [system.parts(sources.clone(), Phase::Update)?, vec![states.clone()]].concat();
        taken.push((var, of(system.parts(sources, Phase::Init)?)?.or(&of(later)?)?));
    }
    taken.sort_by_key(|(var, _)| *var);
    Ok(taken)
}

pub(super) fn untaken(
    module: &Module,
    space: &Space,
    taken: &[(VarId, Mdd)],
) -> Result<Vec<Untaken>, Stop> {
    let mut all = Vec::new();
    for (var, taken) in taken {
        let missing = space.valid(&[*var], Time::New)?.minus(taken)?;
        if !missing.is_empty() {
            all.push(gaps(*var, &module[*var].sort, &missing)?);
        }
    }
    Ok(all)
}

/// Halves intervals until each is missing wholly or not at all.
fn gaps(var: VarId, sort: &Sort, missing: &Mdd) -> Result<Untaken, Stop> {
    let is_range = matches!(sort, Sort::Range { .. });
    let mut values: Vec<RangeInclusive<Value>> = Vec::new();
    let mut pending = vec![(0, sort.max())];
    while let Some((low, high)) = pending.pop() {
        let interval = missing.space().satisfying(&between(var, sort, low, high))?;
        if !interval.meets(missing)? {
            continue;
        }
        if !interval.is_within(missing)? {
            let middle = low + (high - low) / 2;
            pending.extend([(middle + 1, high), (low, middle)]);
        } else if let Some(last) = values.last_mut().filter(|last| *last.end() + 1 == low) {
            *last = *last.start()..=high;
        } else if is_range && values.len() == MOST_GAPS {
            return Ok(Untaken { var, values, is_complete: false });
        } else {
            values.push(low..=high);
        }
    }
    Ok(Untaken { var, values, is_complete: true })
}

fn between(var: VarId, sort: &Sort, low: Value, high: Value) -> Expr {
    let value = Expr::var(var, sort, Time::New);
    let bound = |op: BinaryOp, bound: Value| {
        Expr::binary(op, value.clone(), Expr::new(value.sort().clone(), ExprKind::Const(bound)))
    };
    Expr::all([bound(BinaryOp::Ge, low), bound(BinaryOp::Le, high)])
}
