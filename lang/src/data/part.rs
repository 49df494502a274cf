//! Reading and replacing the parts of a value.

use std::ops::Range;

use super::integer::Integer;
use crate::model::BinaryOp::{Eq, Ge};
use crate::model::{Cause, Datum, Expr, Sort, Type};

/// From a value to one of its parts, which is taken to exist.
#[derive(Clone, Debug)]
pub enum Step {
    /// Of an array, a list or a word, by its position.
    Element(Expr),
    /// A position among the fields of the type.
    Field(usize),
}

/// `options[index]`, for data of one type.
pub fn selection(index: &Expr, options: &[Datum]) -> Datum {
    let cell = |cell: usize| index.select(|at| options[at].cells[cell].clone());
    Datum::new(options[0].ty.clone(), (0..options[0].cells.len()).map(cell))
}

/// The type of the elements of an array or a list, and the cell where the first starts.
fn elements(ty: &Type) -> (&Type, usize) {
    match ty {
        Type::Array { element, .. } => (element, 0),
        Type::Collection(list) => (&list.element, 1),
        _ => unreachable!("the checks give an index only to what takes one"),
    }
}

impl Datum {
    pub(crate) fn slice(&self, ty: &Type, cells: Range<usize>) -> Datum {
        Datum::new(ty.clone(), self.cells[cells].iter().cloned())
    }

    /// The element of an array or the place of a list.
    pub(crate) fn element(&self, at: usize) -> Datum {
        let (ty, first) = elements(&self.ty);
        let size = ty.cell_count();
        self.slice(ty, first + at * size..first + (at + 1) * size)
    }

    pub(crate) fn part(&self, step: &Step) -> Datum {
        match (step, &self.ty) {
            (Step::Field(at), Type::Variants(it)) => {
                self.slice(&it.fields[*at].ty, it.fields[*at].cells.clone())
            }
            (Step::Field(_), _) => unreachable!("only variants have fields"),
            (Step::Element(index), Type::Plain(_)) => {
                index.select(|at| self.cells[0].bit(at as u32)).into()
            }
            (Step::Element(index), whole) => {
                let (ty, first) = elements(whole);
                let size = ty.cell_count();
                let cell =
                    |cell: usize| index.select(|at| self.cells[first + at * size + cell].clone());
                Datum::new(ty.clone(), (0..size).map(cell))
            }
        }
    }

    /// When the part that the step leads to is missing, with the breakdown that this is.
    pub(crate) fn lacks(&self, step: &Step) -> Option<(Expr, Cause, Datum)> {
        match (step, &self.ty) {
            (Step::Field(at), Type::Variants(it)) => {
                let has = Expr::any(it.having(*at).map(|tag| self.cells[0].with(Eq, tag)));
                Some((
                    has.negated(),
                    Cause::NoField(it.fields[*at].name.as_str().into()),
                    self.clone(),
                ))
            }
            (Step::Element(index), Type::Collection(_)) => {
                let (index, size) = (Integer::of_size(index), Integer::of_size(&self.cells[0]));
                Some((index.compare(Ge, &size), Cause::NoElement, index.datum()))
            }
            _ => None,
        }
    }

    /// Itself, but with `value` as the part that the steps lead to.
    pub(crate) fn with_part(&self, steps: &[Step], value: &Datum) -> Datum {
        let Some((step, rest)) = steps.split_first() else { return value.clone() };
        let mut cells = self.cells.to_vec();
        match (step, &self.ty) {
            (Step::Field(at), Type::Variants(it)) => {
                let field = self.part(step).with_part(rest, value);
                cells[it.fields[*at].cells.clone()].clone_from_slice(&field.cells);
            }
            (Step::Field(_), _) => unreachable!("only variants have fields"),
            (Step::Element(index), Type::Plain(word)) => {
                cells[0] = with_bit(&cells[0], word, index, &value.cells[0]);
            }
            (Step::Element(index), whole) => {
                let (ty, first) = elements(whole);
                let size = ty.cell_count();
                for at in 0..=index.sort().max() as usize {
                    let is_meant = index.with(Eq, at as u64);
                    if !is_meant.is_false() {
                        let old = self.element(at);
                        let new = old.with_part(rest, value).or_else(&is_meant, &old);
                        cells[first + at * size..][..size].clone_from_slice(&new.cells);
                    }
                }
            }
        }
        Datum::new(self.ty.clone(), cells)
    }
}

fn with_bit(word: &Expr, sort: &Sort, index: &Expr, bit: &Expr) -> Expr {
    let mask = index.select(|at| Expr::constant(sort, 1 << at));
    bit.choose(&word.or(&mask), &word.and(&mask.negated()))
}
