//! Operators on words in terms of those on `int`s, which have 63 bits and do not divide by 0.

use rustc_hash::FxHashMap;

use crate::model::BinaryOp::{Add, Div, Eq, Mul, Rem};
use crate::model::{Expr, ExprKind, Value};

/// The product of two numbers of so many bits is an `int`.
const MOST_FACTOR_BITS: usize = 31;

/// Rewrites expressions so that the text of each operator in them is exact.
#[derive(Default)]
pub struct Arithmetic(FxHashMap<Expr, Expr>);

impl Arithmetic {
    pub fn of(&mut self, expr: &Expr) -> Expr {
        if expr.size() == 1 {
            return expr.clone();
        }
        if let Some(done) = self.0.get(expr) {
            return done.clone();
        }
        let done = exact(expr.refolded(|operand| self.of(operand)));
        self.0.insert(expr.clone(), done.clone());
        done
    }
}

fn exact(expr: Expr) -> Expr {
    let sort = expr.sort();
    match expr.kind() {
        ExprKind::Binary(op @ (Div | Rem), left, right) => {
            let by_zero = if *op == Div { &Expr::constant(sort, sort.max()) } else { left };
            right.with(Eq, 0).choose(by_zero, &expr)
        }
        ExprKind::Binary(Mul, left, right) if sort.bits() > MOST_FACTOR_BITS => {
            weighed(left, right)
        }
        ExprKind::Convert(word) if word.sort().max() == Value::MAX => {
            weighed(word, &Expr::constant(sort, sort.max().min(1)))
        }
        _ => expr,
    }
}

/// `word` times `unit`, in the sort of `unit`, by doubling and adding.
fn weighed(word: &Expr, unit: &Expr) -> Expr {
    (0..word.sort().bits() as u32).rev().fold(unit.zero(), |sum, bit| {
        let part = word.bit(bit).choose(unit, &unit.zero());
        Expr::apply(Add, &Expr::apply(Add, &sum, &sum), &part)
    })
}
