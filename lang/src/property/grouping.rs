//! From a chain of Boolean operators to a formula.

use super::{Formula, Op};
use crate::check::{Context, Joint};
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::model::BinaryOp;

/// There is one joint between each two operands.
pub fn group(
    operands: Vec<Formula>,
    joints: &[Joint],
    context: &mut Context,
) -> Result<Formula, Diagnostic> {
    let mut operands = operands.into_iter();
    let Some(loosest) = context.constants().loosest(joints)? else {
        return Ok(operands.next().expect("a chain has an operand"));
    };
    let mut sides = Vec::new();
    for inner in joints.split(|&(op, _)| op == loosest) {
        sides.push(group(operands.by_ref().take(inner.len() + 1).collect(), inner, context)?);
    }
    let span = sides[0].span.to(sides[sides.len() - 1].span);
    match loosest {
        BinaryOp::Or => return Ok(Formula::new(Op::Or, sides, span)),
        BinaryOp::And => return Ok(Formula::new(Op::And, sides, span)),
        _ => limits::NESTING.check(sides.len() - 1, span)?,
    }
    let first = sides.remove(0);
    Ok(sides.into_iter().fold(first, |left, right| join(left, loosest, right)))
}

fn join(left: Formula, op: BinaryOp, right: Formula) -> Formula {
    let span = left.span.to(right.span);
    let binary = |op| Formula::new(op, vec![left, right], span);
    match op {
        BinaryOp::Implies => binary(Op::Implies),
        BinaryOp::Iff => binary(Op::Iff),
        _ => binary(Op::Iff).under(Op::Not),
    }
}
