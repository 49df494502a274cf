//! Expressions that are one value.

use crate::model::{Expr, ExprKind, Sort, Value};

pub fn constant(sort: &Sort, value: Value) -> Expr {
    Expr::new(sort.clone(), ExprKind::Const(value))
}

pub fn value_of(expr: &Expr) -> Option<Value> {
    match expr.kind() {
        ExprKind::Const(value) => Some(*value),
        _ => None,
    }
}
