//! How a chain of Boolean operators groups: `&`, then `|`, then `=>` and `<=>`.

use super::{Formula, Op};
use crate::Dialect;
use crate::check::Context;
use crate::diagnostic::{Diagnostic, Severity, codes};
use crate::limits;
use crate::source::Span;
use crate::syntax::Token;

pub type Joint = (Token, Span);

/// There is one joint between each two operands.
pub fn group(
    operands: Vec<Formula>,
    joints: &[Joint],
    context: &mut Context,
) -> Result<Formula, Diagnostic> {
    let has = |wanted: &[Token]| joints.iter().any(|(token, _)| wanted.contains(token));
    let loosest: &[Token] = match joints {
        [] => return Ok(operands.into_iter().next().expect("a chain has an operand")),
        _ if has(&[Token::Implies, Token::Iff]) => &[Token::Implies, Token::Iff],
        _ if has(&[Token::Xor]) => &[Token::And, Token::Or, Token::Xor],
        _ if has(&[Token::Or]) => &[Token::Or],
        _ => &[Token::And],
    };
    let is_cut = |(token, _): &Joint| loosest.contains(token);
    let mut operands = operands.into_iter();
    let mut sides = Vec::new();
    for inner in joints.split(is_cut) {
        sides.push(group(operands.by_ref().take(inner.len() + 1).collect(), inner, context)?);
    }
    let span = sides[0].span.to(sides[sides.len() - 1].span);
    match loosest {
        [Token::Or] => return Ok(Formula::new(Op::Or, sides, span)),
        [Token::And] => return Ok(Formula::new(Op::And, sides, span)),
        _ => {}
    }
    let cuts: Vec<Joint> = joints.iter().copied().filter(is_cut).collect();
    limits::NESTING.check(cuts.len(), span)?;
    refuse_ambiguity(&cuts, context)?;
    let first = sides.remove(0);
    Ok(cuts.iter().zip(sides).fold(first, |left, (&(token, _), right)| join(left, token, right)))
}

fn join(left: Formula, token: Token, right: Formula) -> Formula {
    let span = left.span.to(right.span);
    let binary = |op| Formula::new(op, vec![left, right], span);
    match token {
        Token::And => binary(Op::And),
        Token::Or => binary(Op::Or),
        Token::Implies => binary(Op::Implies),
        Token::Iff => binary(Op::Iff),
        _ => binary(Op::Iff).under(Op::Not),
    }
}

fn refuse_ambiguity(cuts: &[Joint], context: &mut Context) -> Result<(), Diagnostic> {
    let is_unclear = |pair: &&[Joint]| match (pair[0].0, pair[1].0) {
        (Token::Implies, Token::Iff) => false,
        (first, second) => first != second || first == Token::Implies,
    };
    let Some(pair) = cuts.windows(2).find(is_unclear) else { return Ok(()) };
    let error = Diagnostic::error(codes::PRECEDENCE, "these operators can be grouped in two ways")
        .label(pair[1].1, "this one first?")
        .label(pair[0].1, "or this one?");
    match context.dialect {
        Dialect::Strict => Err(error.help("add parentheses; `--mocha` groups from the left")),
        Dialect::Mocha => {
            let error = error.help("they are grouped from the left; add parentheses");
            context.log.add(Diagnostic { severity: Severity::Warning, ..error });
            Ok(())
        }
    }
}
