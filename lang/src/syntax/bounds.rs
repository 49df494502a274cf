//! The bounds of `#foreach i = (low..high)`.

use chumsky::prelude::*;

use super::{Token, lex};

type Lexeme = (Token, Option<i64>);
type Integer<'a> = Boxed<'a, 'a, &'a [Lexeme], Option<i64>>;

/// No bound that a person writes is longer, and this keeps the nesting shallow.
const MOST_TOKENS: usize = 1000;

/// The bounds, if the text is a range of integer expressions that have values.
pub fn bounds(text: &str) -> Option<(i64, i64)> {
    let lexemes: Vec<Lexeme> = (lex(text).take(MOST_TOKENS))
        .map(|(token, bytes)| (token, text[bytes].parse().ok()))
        .collect();
    let is = |token: Token| just((token, None));
    let integer = recursive(|integer| {
        let number = select! { (Token::Number, value) => value };
        let atom = number.or(integer.delimited_by(is(Token::Open), is(Token::Close)));
        let signed = is(Token::Minus).repeated().foldr(atom, |_, value| i64::checked_neg(value?));
        let product = level(signed.boxed(), &[Token::Times, Token::Divide, Token::Remainder]);
        level(product, &[Token::Plus, Token::Minus])
    });
    let range = integer.clone().then_ignore(is(Token::Dots)).then(integer);
    let range = range.delimited_by(is(Token::Open), is(Token::Close));
    let (low, high) = range.parse(&lexemes).into_output()?;
    low.zip(high)
}

fn level<'a>(operand: Integer<'a>, operators: &'static [Token]) -> Integer<'a> {
    let operator = any().filter(move |(token, _): &Lexeme| operators.contains(token));
    let apply = |left: Option<i64>, ((operator, _), right): (Lexeme, Option<i64>)| match operator {
        Token::Plus => left?.checked_add(right?),
        Token::Minus => left?.checked_sub(right?),
        Token::Times => left?.checked_mul(right?),
        Token::Divide => left?.checked_div(right?),
        _ => left?.checked_rem(right?),
    };
    operand.clone().foldl(operator.then(operand).repeated(), apply).boxed()
}
