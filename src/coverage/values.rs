//! The values that variables never take.

use std::ops::RangeInclusive;

use refine_lang::model::{
    BinaryOp, Class, Concrete, Expr, ExprKind, Module, Phase, Sort, Time, Type, Value, VarId,
};
use rustc_hash::FxHashSet;

use crate::mdd::{Level, Mdd, Space};
use crate::schedule::Stop;
use crate::symbolic::Relations;
use crate::symbolic::image::product;

/// Up to this many values are asked after one by one, all in one pass over the states.
const FEW_VALUES: Value = 256;
/// The most gaps that are listed for one range.
const MOST_GAPS: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Untaken {
    /// The first scalar of what is meant.
    pub var: VarId,
    /// As a property would write it, such as `floor`, `size(queue)` or `send'.number`.
    pub name: String,
    pub lack: Lack,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lack {
    /// The event never occurs.
    Occurrence,
    /// In rising order, and not adjacent.
    Values { gaps: Vec<RangeInclusive<Value>>, is_complete: bool },
    /// What a collection never holds.
    Elements(Vec<Concrete>),
}

/// Of what the module controls, in the order of the declarations.
pub(super) fn untaken(
    module: &Module,
    system: &Relations,
    states: &Mdd,
) -> Result<Vec<Untaken>, Stop> {
    let mut finder = GapFinder { module, space: &system.space, found: Vec::new() };
    let is_own = |var: &VarId| module[*var].class != Class::External;
    let plain = module.written_decls().filter(|decl| decl.ty.leaf().is_some());
    let scalars = plain.flat_map(|decl| &decl.vars).copied().filter(is_own).collect();
    for (var, taken) in taken(module, scalars, system, states)? {
        finder.scalar(module[var].name.clone(), var, &taken)?;
    }
    for decl in module.written_decls().filter(|decl| decl.ty.leaf().is_none()) {
        let units = decl.units().zip(decl.ty.unit_names(&decl.name));
        for (vars, name) in units.filter(|(vars, _)| is_own(&vars[0])) {
            finder.value(&name, decl.ty.unit(), vars, &new_values(vars, system, states)?)?;
        }
    }
    finder.found.sort_by_key(|untaken| untaken.var);
    Ok(finder.found)
}

/// For each of the scalars, the set of its new values in reachable rounds.
fn taken(
    module: &Module,
    scalars: Vec<VarId>,
    system: &Relations,
    states: &Mdd,
) -> Result<Vec<(VarId, Mdd)>, Stop> {
    let space = &system.space;
    let (few, many): (Vec<VarId>, Vec<VarId>) =
        scalars.into_iter().partition(|&var| module[var].sort.max() < FEW_VALUES);
    let values = |var: VarId| (0..=module[var].sort.max()).map(move |value| (var, value));
    let mut conditions = Vec::new();
    for &var in &few {
        let rounds = (!system.is_state(var)).then(|| rounds_of(&[var], system)).transpose()?;
        for (_, value) in values(var) {
            conditions.push(match &rounds {
                None => space.having(Time::Old, [(var, value)])?,
                Some(rounds) => rounds.given(|_, time| (time == Time::New).then_some(value))?,
            });
        }
    }
    let mut met = states.meets_each(&conditions)?.into_iter();
    let mut taken = Vec::new();
    for var in few {
        let found = values(var).filter(|_| met.next() == Some(true));
        let sets = found.map(|value| space.having(Time::New, [value]));
        taken.push((var, space.any(sets.collect::<Result<Vec<_>, _>>()?)?));
    }
    for var in many {
        taken.push((var, new_values(&[var], system, states)?));
    }
    Ok(taken)
}

/// The new values that some scalars have together in reachable rounds.
fn new_values(vars: &[VarId], system: &Relations, states: &Mdd) -> Result<Mdd, Stop> {
    let (space, own): (_, FxHashSet<VarId>) = (&system.space, vars.iter().copied().collect());
    let is_other = |level: Level| !own.contains(&space.var_at(level));
    if vars.iter().all(|&var| system.is_state(var)) {
        return product(space, vec![states.clone()], is_other)?.primed();
    }
    product(space, [rounds_of(vars, system)?, states.clone()], |level| level.time() == Time::Old)
}

/// Each state with the new values that some scalars can have after it, or in round 0.
fn rounds_of(vars: &[VarId], system: &Relations) -> Result<Mdd, Stop> {
    let (space, own): (_, FxHashSet<VarId>) = (&system.space, vars.iter().copied().collect());
    let is_other = |level: Level| level.time() == Time::New && !own.contains(&space.var_at(level));
    let of = |phase: Phase| product(space, system.deciding_parts(vars, None, phase)?, is_other);
    of(Phase::Init)?.or(&of(Phase::Update)?)
}

struct GapFinder<'a> {
    module: &'a Module,
    space: &'a Space,
    found: Vec<Untaken>,
}

impl GapFinder<'_> {
    /// `taken` has new values, of this scalar and perhaps of others.
    fn scalar(&mut self, name: String, var: VarId, taken: &Mdd) -> Result<(), Stop> {
        let (space, sort) = (self.space, &self.module[var].sort);
        let own = product(space, vec![taken.clone()], |level| space.var_at(level) != var)?;
        let missing = space.valid(&[var], Time::New)?.minus(&own)?;
        if !missing.is_empty() {
            let lack =
                if *sort == Sort::Event { Lack::Occurrence } else { gaps(var, sort, &missing)? };
            self.found.push(Untaken { var, name, lack });
        }
        Ok(())
    }

    /// Goes through the parts of a value, each among the values that have it.
    fn value(&mut self, name: &str, ty: &Type, vars: &[VarId], taken: &Mdd) -> Result<(), Stop> {
        if taken.is_empty() {
            return Ok(());
        }
        let space = self.space;
        match ty {
            Type::Plain(_) => (ty.scalars(name).into_iter().zip(vars))
                .try_for_each(|((name, _), &var)| self.scalar(name, var, taken)),
            Type::Array { .. } => {
                let units = vars.chunks(ty.unit().scalar_count() as usize).zip(ty.unit_names(name));
                units.into_iter().try_for_each(|(it, name)| self.value(&name, ty.unit(), it, taken))
            }
            Type::Event(carried) => {
                self.scalar(name.to_owned(), vars[0], taken)?;
                let occurring = taken.and(&space.having(Time::New, [(vars[0], 1)])?)?;
                self.value(&format!("{name}'"), carried, &vars[1..], &occurring)
            }
            Type::Variants(it) => {
                self.scalar(name.to_owned(), vars[0], taken)?;
                let (tag, mut rest) = (Expr::var(vars[0], &it.tag, Time::New), &vars[1..]);
                it.fields.iter().enumerate().try_for_each(|(at, field)| {
                    let own =
                        rest.split_off(..field.ty.scalar_count() as usize).unwrap_or_default();
                    let has_it =
                        Expr::any(it.having(at).map(|value| tag.with(BinaryOp::Eq, value)));
                    let taken = taken.and(&space.satisfying(&has_it)?)?;
                    self.value(&format!("{name}.{}", field.name), &field.ty, own, &taken)
                })
            }
            Type::Collection(it) => {
                let Some(universe) = &it.universe else {
                    return self.scalar(format!("size({name})"), vars[0], taken);
                };
                let mut never = Vec::new();
                for (element, &tally) in universe.iter().zip(vars) {
                    if taken.is_within(&space.having(Time::New, [(tally, 0)])?)? {
                        never.push(it.element.decode(element));
                    }
                }
                let (var, name) = (vars[0], name.to_owned());
                let lack = (!never.is_empty()).then_some(Lack::Elements(never));
                self.found.extend(lack.map(|lack| Untaken { var, name, lack }));
                Ok(())
            }
        }
    }
}

/// Halves intervals until each is missing wholly or not at all.
fn gaps(var: VarId, sort: &Sort, missing: &Mdd) -> Result<Lack, Stop> {
    let is_range = !matches!(sort, Sort::Enum(_));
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
            return Ok(Lack::Values { gaps: values, is_complete: false });
        } else {
            values.push(low..=high);
        }
    }
    Ok(Lack::Values { gaps: values, is_complete: true })
}

fn between(var: VarId, sort: &Sort, low: Value, high: Value) -> Expr {
    let value = Expr::var(var, sort, Time::New);
    let bound = |op: BinaryOp, bound: Value| {
        Expr::binary(op, value.clone(), Expr::new(value.sort().clone(), ExprKind::Const(bound)))
    };
    Expr::all([bound(BinaryOp::Ge, low), bound(BinaryOp::Le, high)])
}
