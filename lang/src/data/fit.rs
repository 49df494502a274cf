//! Between types that differ only in their bounds.

use super::collection::Members;
use super::integer::Integer;
use crate::limits;
use crate::model::BinaryOp::{Eq, Gt, Ne};
use crate::model::{Collection, CollectionKind, Datum, Expr, Sort, Type, Value};

/// A value in another type.
pub struct Fitted {
    /// If it does not fit, each cell is still within its sort.
    pub datum: Datum,
    pub misfit: Expr,
}

impl From<Datum> for Fitted {
    fn from(datum: Datum) -> Self {
        Self { datum, misfit: Expr::truth(false) }
    }
}

impl Fitted {
    /// The value whose cells are those of the parts.
    pub fn of_parts(ty: &Type, parts: impl IntoIterator<Item = Fitted>) -> Self {
        let (mut cells, mut misfits) = (Vec::new(), Vec::new());
        for part in parts {
            cells.extend_from_slice(&part.datum.cells);
            misfits.push(part.misfit);
        }
        Self { datum: Datum::new(ty.clone(), cells), misfit: Expr::any(misfits) }
    }
}

impl Integer {
    /// As a number of a range, a word or an `int`.
    pub fn fitted(&self, sort: &Sort) -> Fitted {
        Fitted {
            datum: Datum::plain(sort.clone(), self.wrapped(sort)),
            misfit: self.is_outside(sort),
        }
    }
}

/// A type that has the values of both. Failing that, a set has the elements of the first.
pub fn join(left: &Type, right: &Type) -> Option<Type> {
    Some(match (left, right) {
        _ if left == right => left.clone(),
        (
            Type::Plain(Sort::Int { low, high }),
            Type::Plain(Sort::Int { low: other, high: top }),
        ) => Sort::Int { low: *low.min(other), high: *high.max(top) }.into(),
        (Type::Array { index, element }, Type::Array { index: other, element: theirs })
            if index == other =>
        {
            Type::Array { index: index.clone(), element: join(element, theirs)?.into() }
        }
        (Type::Collection(a), Type::Collection(b)) if a.kind == b.kind => {
            let (element, capacity) = (join(&a.element, &b.element)?, a.capacity.max(b.capacity));
            Type::Collection(match (a.kind, [b, a].into_iter().find(|it| it.element == element)) {
                (CollectionKind::Set, None)
                    if element.value_count() <= limits::ARRAY.most as u128 =>
                {
                    Collection::new(a.kind, capacity, element)
                }
                (CollectionKind::Set, wider) => wider.unwrap_or(a).clone(),
                (_, None) => Collection::new(a.kind, capacity, element),
                (_, Some(wider)) => wider.with_capacity(capacity),
            })
        }
        _ => return None,
    })
}

/// Nothing if the types do not mix.
pub fn fit(datum: &Datum, ty: &Type) -> Option<Fitted> {
    match (&datum.ty, ty) {
        (own, _) if own == ty => Some(datum.clone().into()),
        (Type::Plain(own @ Sort::Int { .. }), Type::Plain(sort @ Sort::Int { .. })) => {
            Some(Integer::of_cell(own, &datum.cells[0])?.fitted(sort))
        }
        (Type::Array { index: own, .. }, Type::Array { index, element }) if own == index => {
            let elements = (0..=index.max() as usize).map(|at| fit(&datum.element(at), element));
            Some(Fitted::of_parts(ty, elements.collect::<Option<Vec<_>>>()?))
        }
        (Type::Collection(own), Type::Collection(wanted)) if own.kind == wanted.kind => {
            let members = Members::of(datum)?;
            let mut fitted = match (&own.universe, &wanted.universe) {
                (None, None)
                    if own.kind == CollectionKind::Bag
                        && !sort_alike(&own.element, &wanted.element) =>
                {
                    return None;
                }
                (None, None) => Fitted::of_parts(ty, places(members, wanted)?),
                (Some(_), Some(_)) => tallies(members, wanted, ty)?,
                (None, Some(universe)) => counted(members, wanted, universe, ty)?,
                (Some(_), None) => spread(members, wanted, ty)?,
            };
            if own.kind != CollectionKind::Set && own.capacity > wanted.capacity {
                fitted.misfit =
                    fitted.misfit.or(&members.size().versus(Gt, wanted.capacity as i128));
            }
            Some(fitted)
        }
        _ => None,
    }
}

/// The size and the places of a collection, for another.
fn places(members: Members<'_>, wanted: &Collection) -> Option<Vec<Fitted>> {
    let (size, zero) = (wanted.size_sort(), Datum::zero(&wanted.element));
    fit(&Datum::zero(&members.of.element), &wanted.element)?;
    let place = |at: usize| {
        if at >= members.of.capacity {
            return Some(zero.clone().into());
        }
        let Fitted { datum, misfit } = fit(&members.datum.element(at), &wanted.element)?;
        Some(match members.of.element == wanted.element {
            true => datum.into(),
            false => Fitted {
                datum: datum.only_if(&members.fills(at)),
                misfit: misfit.and(&members.fills(at)),
            },
        })
    };
    let size = Datum::plain(size.clone(), members.size().wrapped(&size));
    std::iter::once(Some(size.into())).chain((0..wanted.capacity).map(place)).collect()
}

fn tallies(members: Members<'_>, wanted: &Collection, ty: &Type) -> Option<Fitted> {
    let (own, universe) = (members.of.universe.as_ref()?, wanted.universe.as_ref()?);
    let (mut cells, mut misfits) = (Datum::zero(ty).cells.to_vec(), Vec::new());
    for (value, tally) in own.iter().zip(&*members.datum.cells) {
        let element = fit(&Datum::constant(&members.of.element, value), &wanted.element)?;
        if element.misfit.is_false() {
            let at = universe.binary_search(&element.datum.values()?).ok()?;
            cells[at] = tally.converted(cells[at].sort());
        } else {
            misfits.push(tally.with(Ne, 0));
        }
    }
    Some(Fitted { datum: Datum::new(ty.clone(), cells), misfit: Expr::any(misfits) })
}

/// Whether values have the same order by their cells in both types.
fn sort_alike(left: &Type, right: &Type) -> bool {
    match (left, right) {
        (Type::Array { element: a, .. }, Type::Array { element: b, .. }) => sort_alike(a, b),
        (Type::Collection(a), Type::Collection(b)) => {
            a.universe.is_some() == b.universe.is_some() && sort_alike(&a.element, &b.element)
        }
        _ => true,
    }
}

/// A bag that has places, as one that has tallies.
fn counted(
    members: Members<'_>,
    wanted: &Collection,
    universe: &[Vec<Value>],
    ty: &Type,
) -> Option<Fitted> {
    fit(&Datum::zero(&members.of.element), &wanted.element)?;
    let (mut elements, mut misfits) = (Vec::new(), Vec::new());
    for (element, is_in) in members.candidates() {
        let Fitted { datum, misfit } = fit(&element, &wanted.element)?;
        misfits.push(misfit.and(&is_in));
        elements.push((datum, is_in));
    }
    let tally = |value: &Vec<Value>| {
        let value = Datum::constant(&wanted.element, value);
        let ones =
            elements.iter().map(|(it, is_in)| Integer::of_size(&is_in.and(&it.equals(&value))));
        Some(Integer::sum(&Vec::from_iter(ones))?.wrapped(&wanted.tally_sort()))
    };
    let cells = universe.iter().map(tally).collect::<Option<Vec<Expr>>>()?;
    Some(Fitted { datum: Datum::new(ty.clone(), cells), misfit: Expr::any(misfits) })
}

/// A bag that has tallies, as one that has places.
fn spread(members: Members<'_>, wanted: &Collection, ty: &Type) -> Option<Fitted> {
    let (mut elements, mut misfits) = (Vec::new(), Vec::new());
    for ((element, is_in), tally) in members.candidates().into_iter().zip(&*members.datum.cells) {
        let Fitted { datum, misfit } = fit(&element, &wanted.element)?;
        misfits.push(misfit.and(&is_in));
        elements.push((datum, Integer::of_size(tally)));
    }
    elements.sort_by_key(|(element, _)| element.values());
    // Each value fills the places from the end of those before it up to its own end.
    let mut size = Integer::constant(0);
    for (_, end) in &mut elements {
        size = size.plus(end)?;
        end.clone_from(&size);
    }
    let place = |at: usize| {
        elements.iter().rfold(Datum::zero(&wanted.element), |later, (element, end)| {
            element.or_else(&end.versus(Gt, at as i128), &later)
        })
    };
    let size = Datum::plain(wanted.size_sort(), size.wrapped(&wanted.size_sort()));
    let parts = std::iter::once(size).chain((0..wanted.capacity).map(place)).map(Fitted::from);
    Some(Fitted { misfit: Expr::any(misfits), ..Fitted::of_parts(ty, parts) })
}

/// A true value of the type, from any cells. The cells of a true value give that value.
pub fn canonical(raw: &Datum) -> Datum {
    let whole = |first: &[Expr], parts: &mut dyn Iterator<Item = Datum>| {
        let mut cells = first.to_vec();
        parts.for_each(|part| cells.extend_from_slice(&part.cells));
        Datum::new(raw.ty.clone(), cells)
    };
    let head = &raw.cells[..1];
    match &raw.ty {
        Type::Plain(_) => raw.clone(),
        Type::Array { index, .. } => {
            whole(&[], &mut (0..=index.max() as usize).map(|at| canonical(&raw.element(at))))
        }
        Type::Event(carried) => {
            let value = canonical(&raw.slice(carried, 1..raw.cells.len())).only_if(&head[0]);
            whole(head, &mut std::iter::once(value))
        }
        Type::Variants(it) => whole(
            head,
            &mut it.fields.iter().enumerate().map(|(at, field)| {
                let is_used = Expr::any(it.having(at).map(|tag| head[0].with(Eq, tag)));
                canonical(&raw.slice(&field.ty, field.cells.clone())).only_if(&is_used)
            }),
        ),
        Type::Collection(of) => {
            let members = Members { of, datum: raw };
            match (of.kind, &of.universe) {
                (CollectionKind::Set, _) => raw.clone(),
                (_, Some(_)) => {
                    raw.only_if(&members.size().versus(Gt, of.capacity as i128).negated())
                }
                (kind, None) => {
                    let place = |at: usize| canonical(&raw.element(at)).only_if(&members.fills(at));
                    let tidy = whole(head, &mut (0..of.capacity).map(place));
                    match kind {
                        CollectionKind::List => tidy,
                        _ => tidy.only_if(&Members { of, datum: &tidy }.is_sorted()),
                    }
                }
            }
        }
    }
}
