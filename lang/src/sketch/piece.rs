//! Tokens, joined where white space between them would change what they mean.

use std::ops::Range;

use crate::syntax::{Token, lex};

/// A token, a whole directive, a name with `$` in it, or an operator that is two tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece<'a> {
    /// For several tokens, that of a token which behaves like them.
    pub kind: Token,
    pub text: &'a str,
    pub start: usize,
}

impl Piece<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn bytes(&self) -> Range<usize> {
        self.start..self.end()
    }

    pub fn is_name(&self) -> bool {
        Token::NAMES.contains(&self.kind)
    }

    pub fn ends_operand(&self) -> bool {
        use Token::*;
        self.is_name()
            || matches!(self.kind, Number | True | False | Prime | Query)
            || matches!(self.kind, Close | CloseSquare | Fi | EndHide)
            || self.text == "}"
    }

    fn is_word(&self) -> bool {
        self.kind == Token::Paste
            || self.text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
    }
}

pub(super) fn pieces(text: &str) -> Vec<Piece<'_>> {
    let piece = |kind, bytes: Range<usize>| Piece { kind, start: bytes.start, text: &text[bytes] };
    let tokens: Vec<Piece<'_>> = lex(text).map(|(kind, bytes)| piece(kind, bytes)).collect();
    let mut pieces = Vec::with_capacity(tokens.len());
    let mut rest = &tokens[..];
    while let Some(first) = rest.first() {
        let (length, kind) = match first.kind {
            Token::Directive => (directive_length(text, rest), Some(Token::Directive)),
            _ if first.is_word() => {
                let length = word_length(rest);
                let is_pasted = rest[..length].iter().any(|token| token.kind == Token::Paste);
                (length, is_pasted.then_some(Token::Name))
            }
            _ => operator(rest).map_or((1, None), |kind| (2, Some(kind))),
        };
        let (run, after) = rest.split_at(length);
        match kind {
            Some(kind) => pieces.push(piece(kind, first.start..run[length - 1].end())),
            None => pieces.extend(run),
        }
        rest = after;
    }
    pieces
}

/// The tokens up to the end of the line, without the comments that end it.
fn directive_length(text: &str, tokens: &[Piece<'_>]) -> usize {
    let stays_on_line =
        |pair: &&[Piece<'_>]| !text[pair[0].end()..pair[1].end()].contains(['\n', '\r']);
    let line = &tokens[..=tokens.windows(2).take_while(stays_on_line).count()];
    line.iter().rposition(|token| token.kind != Token::Comment).map_or(1, |last| last + 1)
}

/// The tokens that may become one name once their `$` is replaced.
fn word_length(tokens: &[Piece<'_>]) -> usize {
    let is_part = |token: &Piece<'_>| token.is_word() || matches!(token.text, "." | "/");
    let touches = |pair: &&[Piece<'_>]| pair[0].end() == pair[1].start && is_part(&pair[1]);
    let run = &tokens[..=tokens.windows(2).take_while(touches).count()];
    run.iter().rposition(Piece::is_word).map_or(1, |last| last + 1)
}

/// The team brackets and the leads-to of properties.
fn operator(tokens: &[Piece<'_>]) -> Option<Token> {
    let [first, second, ..] = tokens else { return None };
    match (first.kind, second.kind) {
        _ if first.end() != second.start => None,
        (Token::Lt, Token::Lt) => Some(Token::OpenCurly),
        (Token::Gt, Token::Gt) => Some(Token::CloseCurly),
        (Token::Not, Token::Gt) => Some(Token::Implies),
        _ => None,
    }
}
