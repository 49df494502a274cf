//! The operators on constants, for numbers that may be known only by their bounds.

use itertools::Itertools;

use super::estimate::Estimate;
use crate::check::Constant;
use crate::model::BinaryOp;
use crate::syntax::ast::Operator;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Value {
    Exact(Constant),
    Number(Estimate),
}

impl Value {
    pub fn number(&self) -> Option<Estimate> {
        match self {
            Value::Exact(Constant::Number(number)) => Some(Estimate::between(*number, *number)),
            Value::Exact(_) => None,
            Value::Number(estimate) => Some(estimate.clone()),
        }
    }

    pub fn truth(&self) -> Option<bool> {
        match self {
            Value::Exact(Constant::Truth(truth)) => Some(*truth),
            Value::Exact(Constant::Number(number @ (0 | 1))) => Some(*number == 1),
            _ => None,
        }
    }
}

pub fn truth(truth: bool) -> Value {
    Value::Exact(Constant::Truth(truth))
}

pub fn number(estimate: Estimate) -> Value {
    estimate.exact().map_or(Value::Number(estimate), |exact| Value::Exact(Constant::Number(exact)))
}

/// All that the operator may give, if that can be told.
pub fn apply(operator: Operator, left: &Value, right: &Value) -> Option<Vec<Value>> {
    use BinaryOp::*;
    let arithmetic = |apply: fn(Estimate, Estimate) -> Option<Estimate>| {
        Some(vec![number(apply(left.number()?, right.number()?)?)])
    };
    let logic =
        |apply: fn(bool, bool) -> bool| Some(vec![truth(apply(left.truth()?, right.truth()?))]);
    let comparison = |holds: fn(&i128, &i128) -> bool| {
        let signs = signs(left, right)?.into_iter();
        Some(signs.map(|sign| holds(&sign, &0)).unique().map(truth).collect())
    };
    match operator {
        Operator::In | Operator::Is => None,
        Operator::Times | Operator::Binary(Mul) => {
            arithmetic(|a, b| a.exact().map_or_else(|| a.times(b.exact()?), |a| b.times(a)))
        }
        Operator::Divide | Operator::Binary(Div) => arithmetic(|a, b| a.divided(b.exact()?)),
        Operator::Remainder | Operator::Binary(Rem) => arithmetic(|a, b| a.remainder(b.exact()?)),
        Operator::Binary(Add) => arithmetic(|a, b| a.plus(&b)),
        Operator::Binary(Sub) => arithmetic(|a, b| a.minus(&b)),
        Operator::Binary(And) => logic(|a, b| a && b),
        Operator::Binary(Or) => logic(|a, b| a || b),
        Operator::Binary(Xor) => logic(|a, b| a != b),
        Operator::Binary(Implies) => logic(|a, b| !a || b),
        Operator::Binary(Iff) => logic(|a, b| a == b),
        Operator::Binary(Eq) => comparison(i128::eq),
        Operator::Binary(Ne) => comparison(i128::ne),
        Operator::Binary(Lt) => comparison(i128::lt),
        Operator::Binary(Le) => comparison(i128::le),
        Operator::Binary(Gt) => comparison(i128::gt),
        Operator::Binary(Ge) => comparison(i128::ge),
    }
}

/// The signs that `left - right` may have. Other values than numbers are only equal or not.
fn signs(left: &Value, right: &Value) -> Option<Vec<i128>> {
    if let (Value::Exact(Constant::Member(a)), Value::Exact(Constant::Member(b))) = (left, right) {
        return Some(vec![(a != b).into()]);
    }
    let (Some(a), Some(b)) = (left.number(), right.number()) else {
        return Some(vec![(left.truth()? != right.truth()?).into()]);
    };
    let difference = a.minus(&b)?;
    Some(
        (difference.least().map_or(-1, i128::signum)..=difference.most().map_or(1, i128::signum))
            .collect(),
    )
}
