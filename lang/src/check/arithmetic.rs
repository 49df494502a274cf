//! One binary operator on typed operands: which sorts it takes, and its value on constants.

use super::Checked;
use super::wrapping::{Exact, Typed};
use crate::diagnostic::{Diagnostic, codes};
use crate::model::BinaryOp::{self, *};
use crate::model::{Expr, Sort};
use crate::source::Span;

pub(super) fn check_operator(op: BinaryOp, symbol: &str, sort: &Sort, span: Span) -> Checked<()> {
    let takes = match (op, sort) {
        (Eq | Ne, _) | (_, Sort::Word { .. }) => return Ok(()),
        (And | Or | Xor | Implies | Iff, Sort::Bool) => return Ok(()),
        (And | Or | Xor | Implies | Iff, _) => "`bool` and bitvectors",
        (_, Sort::Range { .. }) => return Ok(()),
        _ => "ranges and bitvectors",
    };
    Err(Diagnostic::error(codes::TYPE_MISMATCH, format!("`{symbol}` does not apply to `{sort}`"))
        .label(span, "in this expression")
        .help(format!("`{symbol}` takes {takes}")))
}

/// The result before it is reduced into its sort.
pub(super) fn evaluate(op: BinaryOp, left: i128, right: i128) -> Option<i128> {
    Some(match op {
        And => left & right,
        Or => left | right,
        Xor => left ^ right,
        Implies => !left | right,
        Iff => !(left ^ right),
        Eq => (left == right).into(),
        Ne => (left != right).into(),
        Lt => (left < right).into(),
        Le => (left <= right).into(),
        Gt => (left > right).into(),
        Ge => (left >= right).into(),
        Add => left.checked_add(right)?,
        Sub => left.checked_sub(right)?,
        Mul => left.checked_mul(right)?,
        Div => left.checked_div(right)?,
        Rem => left.checked_rem_euclid(right)?,
    })
}

/// The operator on operands of one sort.
pub(super) fn apply(op: BinaryOp, left: Typed, right: Typed, span: Span) -> Checked<Typed> {
    check_operator(op, op.symbol(), left.expr.sort(), span)?;
    let expr = folded(op, left.expr.clone(), right.expr.clone());
    Ok(Typed { exact: Exact::binary(op, &left, &right, &expr, span), expr })
}

/// It folds only what constants settle, so that the rest reads as it is written.
fn folded(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    if left.value().is_some() && right.value().is_some() {
        return Expr::apply(op, &left, &right);
    }
    let truth = |expr: &Expr| expr.value().filter(|_| *expr.sort() == Sort::Bool);
    match (op, truth(&left), truth(&right)) {
        (And | Implies, Some(1), _) | (Or, Some(0), _) => right,
        (And, _, Some(1)) | (Or, _, Some(0)) => left,
        (Implies, Some(0), _) | (Or, Some(1), _) | (Or, _, Some(1)) => Expr::truth(true),
        (And, Some(0), _) | (And, _, Some(0)) => Expr::truth(false),
        _ => Expr::binary(op, left, right),
    }
}

pub(super) fn overflow(span: Span) -> Diagnostic {
    Diagnostic::error(codes::ARITHMETIC, "this number is too large")
        .label(span, "here")
        .help("a literal has at most 64 bits, and a computed constant 127")
}
