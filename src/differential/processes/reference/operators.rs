//! The operators that stand between two operands.

use refine_lang::model::{BinaryOp, CollectionKind};
use refine_lang::syntax::ast::{Expr, Link, Operator};

use super::evaluate::wrapped;
use super::frame::{Cause, Fallible, Frame};
use super::scope::Scope;
use super::typing::common;
use super::value::{Type, Value};

impl<'a> Frame<'_> {
    pub fn chain(
        &self,
        first: &'a Expr,
        links: &'a [Link],
        scope: &Scope<'a>,
        context: Option<&Type>,
    ) -> Fallible<Value> {
        use BinaryOp::*;
        let Some((last, before)) = links.split_last() else {
            return self.value(first, scope, context);
        };
        let left = |ty: Option<&Type>| self.chain(first, before, scope, ty);
        let right = |ty: Option<&Type>| self.value(&last.operand, scope, ty);
        let left_type = scope.type_of_chain(first, before);
        let operator = match last.operator {
            Operator::Binary(operator) => operator,
            Operator::Times => Mul,
            Operator::Divide => Div,
            Operator::Remainder => Rem,
            Operator::Is => {
                let wanted = &last.operand.bare_name().unwrap().text;
                return Ok(Value::Truth(
                    matches!(left(None)?, Value::Variant(it, _) if it == *wanted),
                ));
            }
            Operator::In => {
                let ty = scope.type_of(&last.operand).unwrap_or_else(|| {
                    let element = left_type.unwrap_or(Type::WHOLE).unbounded();
                    Type::Collection(CollectionKind::List, usize::MAX, element.into())
                });
                let element = left(Some(&ty.element().unbounded()))?;
                return Ok(Value::Truth(right(Some(&ty))?.items().contains(&element)));
            }
        };
        let ty = common(left_type, scope.type_of(&last.operand));
        let compares = matches!(operator, Eq | Ne | Lt | Le | Gt | Ge);
        let ty = ty.as_ref().or(context.filter(|_| !compares));
        // What does not fit a type is equal to nothing that does.
        let wide = ty.filter(|_| compares).map(Type::unbounded);
        let ty = wide.as_ref().or(ty);
        // These take only whole numbers, so it is their result that wraps.
        let result_type = ty;
        let ty = ty.filter(|it| !matches!(operator, Mul | Div | Rem) || it.modulus().is_none());
        let a = left(ty)?;
        let b = match (operator, &a) {
            (And, Value::Truth(false)) | (Or, Value::Truth(true)) => return Ok(a),
            (Implies, Value::Truth(false)) => return Ok(Value::Truth(true)),
            (Sub, Value::Items(_)) => right(ty.map(Type::unbounded).as_ref())?,
            _ => right(ty)?,
        };
        Ok(match (operator, ty) {
            (Eq, _) => Value::Truth(a == b),
            (Ne, _) => Value::Truth(a != b),
            (Lt, _) => Value::Truth(a < b),
            (Le, _) => Value::Truth(a <= b),
            (Gt, _) => Value::Truth(a > b),
            (Ge, _) => Value::Truth(a >= b),
            (Add, Some(Type::Collection(kind, ..))) => {
                Value::collection(*kind, [a.items(), b.items()].concat())
            }
            (Sub, Some(Type::Collection(..))) => difference(a.items(), b.items()),
            (Div | Rem, _) if b.number() == 0 => return Err(Cause::DivisionByZero.at(last.span)),
            _ => {
                let result = arithmetic(operator, a.number(), b.number());
                if let Value::Truth(_) = a {
                    Value::Truth(result & 1 == 1)
                } else {
                    wrapped(result, result_type)
                }
            }
        })
    }
}

fn difference(items: &[Value], taken: &[Value]) -> Value {
    let mut items = items.to_vec();
    for value in taken {
        if let Some(at) = items.iter().position(|it| it == value) {
            items.remove(at);
        }
    }
    Value::Items(items.into())
}

/// The Boolean operators go bit by bit.
fn arithmetic(operator: BinaryOp, a: i64, b: i64) -> i64 {
    match operator {
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Implies => !a | b,
        BinaryOp::Iff => !(a ^ b),
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::Div => a / b,
        BinaryOp::Rem => a.rem_euclid(b),
        _ => unreachable!("{operator:?} compares"),
    }
}
