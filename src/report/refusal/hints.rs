//! The values that a pick is likeliest to need, from what Impl has shown.

use refine_lang::model::{Module, Sort, Type, Value, VarId, cells_of};
use rustc_hash::FxHashSet;

use crate::classes::distinct;
use crate::traces::number;

/// A type with more values is not gone through whole.
const MOST_VALUES: u128 = 1 << 10;
const MOST_HINTS: usize = 64;

/// The parts of the values that are news, and the indices at which they stand.
pub struct Hints(Vec<(Type, Vec<Value>)>);

impl Hints {
    /// `news` are the first scalars of what changes or occurs between the two states.
    pub fn new(module: &Module, news: &[VarId], old: &[Value], new: &[Value]) -> Self {
        let mut hints = Vec::new();
        for &first in news.iter().take(MOST_HINTS) {
            let (decl, unit) = (&module[module[first].decl], module.unit_of(first));
            let parts = |state: &[Value]| {
                let cells = cells_of(decl.ty.unit(), unit).into_iter();
                let (cells, mut all) =
                    (Vec::from_iter(cells.map(|(_, it)| number(it, state))), Vec::new());
                add_parts(decl.ty.unit(), &cells, &mut all);
                all
            };
            let before = parts(old).into_iter().filter(|_| !module[first].is_event());
            let before: FxHashSet<(Type, Vec<Value>)> = before.collect();
            hints.extend(parts(new).into_iter().filter(|it| !before.contains(it)).take(MOST_HINTS));
            let (mut ty, mut at) =
                (&decl.ty, decl.vars.iter().take_while(|&&it| it != first).count());
            while let Type::Array { index, element } = ty {
                let size = element.scalar_count() as usize;
                hints.push((index.clone().into(), vec![(at / size) as Value]));
                (ty, at) = (element, at % size);
            }
        }
        Self(hints)
    }

    /// The values of a type to try, the likeliest first, and whether those are all.
    pub fn values(&self, ty: &Type) -> (Vec<Vec<Value>>, bool) {
        let fitting = self.0.iter().filter_map(|(own, cells)| match (own, ty) {
            _ if own.is_like(ty) => Some(cells.clone()),
            (Type::Plain(Sort::Enum(_)), _) | (_, Type::Plain(Sort::Enum(_))) => None,
            (Type::Plain(own), Type::Plain(sort)) => {
                Some(vec![sort.value_of_number(own.number(cells[0]))?])
            }
            _ => None,
        });
        let are_all = ty.value_count() <= MOST_VALUES;
        let others = match ty {
            _ if are_all => ty.values(),
            Type::Plain(_) => (0..MOST_VALUES as Value).map(|value| vec![value]).collect(),
            _ => vec![vec![0; ty.cell_count()]],
        };
        (distinct(fitting.chain(others)), are_all)
    }

    /// Whether an option of a pick is likely. Those over a type are in the order of its values.
    pub fn favours(&self, position: usize) -> bool {
        self.0.iter().any(|(_, cells)| *cells == [position as Value])
    }
}

fn add_parts(ty: &Type, cells: &[Value], parts: &mut Vec<(Type, Vec<Value>)>) {
    parts.push((ty.clone(), cells.to_vec()));
    match ty {
        Type::Plain(_) => {}
        Type::Event(carried) => add_parts(carried, &cells[1..], parts),
        Type::Array { element, .. } => {
            cells.chunks(element.cell_count()).for_each(|it| add_parts(element, it, parts));
        }
        Type::Variants(it) => {
            for field in it.slots[cells[0] as usize].iter().map(|slot| &it.fields[slot.field]) {
                add_parts(&field.ty, &cells[field.cells.clone()], parts);
            }
        }
        Type::Collection(it) => {
            it.elements_of(cells)
                .into_iter()
                .for_each(|cells| add_parts(&it.element, cells, parts));
        }
    }
}
