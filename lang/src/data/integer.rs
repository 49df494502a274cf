//! Exact arithmetic. An operation gives nothing if its result could need more than 64 bits.

use crate::model::BinaryOp::{self, *};
use crate::model::{Datum, Expr, Sort, Type, Value};

/// The number `low + cell`, which is at most `high`.
#[derive(Clone, Debug)]
pub struct Integer {
    pub low: i64,
    pub high: i64,
    pub cell: Expr,
}

impl Integer {
    pub fn constant(number: i64) -> Self {
        Self { low: number, high: number, cell: Expr::constant(&Sort::Range { max: 0 }, 0) }
    }

    /// The value of a cell of a sort that is a number. A truth value is 0 or 1.
    pub fn of_cell(sort: &Sort, cell: &Expr) -> Option<Self> {
        if let Some(value) = cell.value() {
            return Some(Self::constant(sort.number(value).try_into().ok()?));
        }
        let (low, high) =
            (sort.number(0).try_into().ok()?, sort.number(sort.max()).try_into().ok()?);
        let own = Sort::Int { low, high }.of_expr();
        let cell = match cell.sort() {
            Sort::Bool => cell.choose(&Expr::constant(&own, 1), &Expr::constant(&own, 0)),
            _ => cell.converted(&own),
        };
        Some(Self { low, high, cell })
    }

    /// For a count or a position, whose sort is small.
    pub fn of_size(cell: &Expr) -> Self {
        Self::of_cell(cell.sort(), cell).expect("sizes are within the limits")
    }

    pub fn sort(&self) -> Sort {
        Sort::Int { low: self.low, high: self.high }
    }

    pub fn datum(&self) -> Datum {
        Datum::new(Type::Plain(self.sort()), [self.cell.clone()])
    }

    /// As a cell of a range, a word or an `int`, modulo the size of that.
    pub fn wrapped(&self, sort: &Sort) -> Expr {
        let own = sort.of_expr();
        let shift = (i128::from(self.low) - sort.number(0)).rem_euclid(i128::from(own.max()) + 1);
        self.cell.converted(&own).with(Add, shift as Value)
    }

    /// True when it is no number of the sort.
    pub fn is_outside(&self, sort: &Sort) -> Expr {
        self.versus(Lt, sort.number(0)).or(&self.versus(Gt, sort.number(sort.max())))
    }

    /// A comparison with a constant.
    pub fn versus(&self, op: BinaryOp, number: i128) -> Expr {
        match self.sort().value_of_number(number) {
            Some(value) => self.cell.with(op, value),
            None => {
                let is_above = Value::from(number < self.low.into());
                Expr::truth(op.on_values(is_above, 1 - is_above, 1) != 0)
            }
        }
    }

    pub fn compare(&self, op: BinaryOp, other: &Self) -> Expr {
        if other.low == other.high {
            return self.versus(op, other.low.into());
        }
        let both = Sort::Int { low: self.low.min(other.low), high: self.high.max(other.high) };
        Expr::apply(op, &self.wrapped(&both), &other.wrapped(&both))
    }

    /// The same, where it is known to lie within these bounds.
    fn within(&self, low: i64, high: i64) -> Self {
        Self { low, high, cell: self.wrapped(&Sort::Int { low, high }) }
    }

    /// `if condition then self else other fi`.
    pub fn or_else(&self, condition: &Expr, other: &Self) -> Self {
        if let Some(value) = condition.value() {
            return if value != 0 { self } else { other }.clone();
        }
        let (low, high) = (self.low.min(other.low), self.high.max(other.high));
        let cell = condition.choose(&self.within(low, high).cell, &other.within(low, high).cell);
        Self { low, high, cell }
    }

    pub fn plus(&self, other: &Self) -> Option<Self> {
        let (low, high) = (self.low.checked_add(other.low)?, self.high.checked_add(other.high)?);
        let sort = Sort::Int { low, high }.of_expr();
        let cell = Expr::apply(Add, &self.cell.converted(&sort), &other.cell.converted(&sort));
        Some(Self { low, high, cell })
    }

    pub fn negated(&self) -> Option<Self> {
        let top = Expr::constant(&self.sort(), self.sort().max());
        let cell = Expr::apply(Sub, &top, &self.cell);
        Some(Self { low: self.high.checked_neg()?, high: self.low.checked_neg()?, cell })
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.plus(&other.negated()?)
    }

    /// A balanced sum.
    pub fn sum(terms: &[Self]) -> Option<Self> {
        match terms {
            [] => Some(Self::constant(0)),
            [only] => Some(only.clone()),
            _ => {
                let (left, right) = terms.split_at(terms.len() / 2);
                Self::sum(left)?.plus(&Self::sum(right)?)
            }
        }
    }

    pub fn min(&self, other: &Self) -> Self {
        let least = self.or_else(&self.compare(Le, other), other);
        least.within(self.low.min(other.low), self.high.min(other.high))
    }

    pub fn max(&self, other: &Self) -> Self {
        let greatest = self.or_else(&self.compare(Ge, other), other);
        greatest.within(self.low.max(other.low), self.high.max(other.high))
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        let mut corners = Vec::new();
        for factor in [self.low, self.high] {
            corners.extend([factor.checked_mul(other.low)?, factor.checked_mul(other.high)?]);
        }
        let (low, high) = (*corners.iter().min()?, *corners.iter().max()?);
        let word = word_for(high.abs_diff(low));
        let product = Expr::apply(Mul, &self.wrapped(&word), &other.wrapped(&word));
        let shifted = product.with(Sub, low as Value & word.max());
        Some(Self { low, high, cell: shifted.converted(&Sort::Int { low, high }.of_expr()) })
    }

    fn is_negative(&self) -> Expr {
        self.versus(Lt, 0)
    }

    fn magnitude(&self) -> Option<Self> {
        let negated = self.negated()?;
        let magnitude = negated.or_else(&self.is_negative(), self);
        Some(magnitude.within(self.low.max(negated.low).max(0), self.high.max(negated.high)))
    }

    /// `Div` or `Rem` of the magnitudes, which is at most `high` unless the divisor is 0.
    fn unsigned(
        &self,
        op: BinaryOp,
        other: &Self,
        high: impl Fn(&Self, &Self) -> i64,
    ) -> Option<Self> {
        let (a, b) = (self.magnitude()?, other.magnitude()?);
        let (word, high) = (word_for(a.high.max(b.high) as Value), high(&a, &b));
        let result = Expr::apply(op, &a.wrapped(&word), &b.wrapped(&word));
        Some(Self { low: 0, high, cell: result.converted(&Sort::Int { low: 0, high }.of_expr()) })
    }

    /// It rounds towards zero. By 0 it is some number.
    pub fn divided_by(&self, other: &Self) -> Option<Self> {
        let quotient = self.unsigned(Div, other, |a, b| a.high / b.low.max(1))?;
        let signs_differ = Expr::apply(Xor, &self.is_negative(), &other.is_negative());
        Some(quotient.negated()?.or_else(&signs_differ, &quotient))
    }

    /// It is never negative. By 0 it is some number.
    pub fn remainder(&self, other: &Self) -> Option<Self> {
        let rest = self.unsigned(Rem, other, |a, b| a.high.min(b.high.max(1) - 1))?;
        let (goes_round, modulus) =
            (self.is_negative().and(&rest.versus(Ne, 0)), other.magnitude()?);
        if goes_round.is_false() {
            return Some(rest);
        }
        Some(modulus.minus(&rest)?.or_else(&goes_round, &rest).within(0, modulus.high.max(1) - 1))
    }
}

fn word_for(max: Value) -> Sort {
    Sort::Word { width: Sort::Range { max }.bits().max(1) as u32 }
}
