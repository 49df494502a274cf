//! The value of an expression.

use refine_lang::model::{BinaryOp, Expr, ExprKind, Time, Value, VarId};

/// `old` and `new` hold every scalar before and after the round, by `VarId::index`.
pub fn evaluate(expr: &Expr, old: &[Value], new: &[Value]) -> Value {
    let of = |operand: &Expr| evaluate(operand, old, new);
    let scalar = |var: VarId, time: Time| match time {
        Time::Old => old[var.index()],
        Time::New => new[var.index()],
    };
    match expr.kind() {
        ExprKind::Const(value) => *value,
        ExprKind::Var(var, time) => scalar(*var, *time),
        ExprKind::Word(bits, time) => {
            bits.iter().rev().fold(0, |word, &bit| word * 2 + scalar(bit, *time))
        }
        ExprKind::Bit(word, bit) => (of(word) >> bit) & 1,
        ExprKind::Not(operand) => expr.sort().max() - of(operand),
        ExprKind::Convert(operand) => apply(BinaryOp::Add, of(operand), 0, expr.sort().max()),
        ExprKind::Binary(op, left, right) => apply(*op, of(left), of(right), left.sort().max()),
        ExprKind::If { condition, then, otherwise } => {
            of(if of(condition) == 1 { then } else { otherwise })
        }
        ExprKind::Select { index, options } => of(&options[of(index) as usize]),
    }
}

/// `max` is the largest value of the operands' sort.
fn apply(op: BinaryOp, left: Value, right: Value, max: Value) -> Value {
    let wrapped = |number: i128| number.rem_euclid(i128::from(max) + 1) as Value;
    match op {
        BinaryOp::And => left & right,
        BinaryOp::Or => left | right,
        BinaryOp::Xor => left ^ right,
        BinaryOp::Implies => (max - left) | right,
        BinaryOp::Iff => max - (left ^ right),
        BinaryOp::Eq => (left == right).into(),
        BinaryOp::Ne => (left != right).into(),
        BinaryOp::Lt => (left < right).into(),
        BinaryOp::Le => (left <= right).into(),
        BinaryOp::Gt => (left > right).into(),
        BinaryOp::Ge => (left >= right).into(),
        BinaryOp::Add => wrapped(i128::from(left) + i128::from(right)),
        BinaryOp::Sub => wrapped(i128::from(left) - i128::from(right)),
        BinaryOp::Mul => (u128::from(left) * u128::from(right) % (u128::from(max) + 1)) as Value,
        BinaryOp::Div => left.checked_div(right).unwrap_or(max),
        BinaryOp::Rem => left.checked_rem(right).unwrap_or(left),
    }
}
