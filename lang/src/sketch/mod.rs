//! The shape of a text as it is written: not preprocessed, with its comments, and perhaps broken.
//!
//! The formatter and editors work on this. It rejects nothing, so it is no judge of what is valid.

mod block;
mod kind;
mod piece;
mod statement;

pub use block::{Part, parts};
pub use kind::FileKind;
pub use piece::Piece;
pub use statement::{Enclosure, Statement, StatementKind};

use crate::syntax::Token;

#[derive(Clone, Debug)]
pub struct Sketch<'a> {
    pub text: &'a str,
    pub kind: FileKind,
    pub code: Vec<Piece<'a>>,
    /// The comments and directives.
    pub asides: Vec<Piece<'a>>,
    /// Each piece of `code` is in one of them.
    pub statements: Vec<Statement>,
}

impl<'a> Sketch<'a> {
    pub fn new(text: &'a str, kind: FileKind) -> Self {
        let is_aside = |piece: &Piece<'_>| matches!(piece.kind, Token::Comment | Token::Directive);
        let (asides, code): (Vec<_>, Vec<_>) = piece::pieces(text).into_iter().partition(is_aside);
        Self { text, kind, statements: statement::statements(&code, kind), code, asides }
    }

    pub fn pieces(&self, statement: &Statement) -> &[Piece<'a>] {
        &self.code[statement.code.clone()]
    }
}

/// Whether the pieces end in the colon of `(value : type)`, and not in that of a binder.
pub fn ends_in_ascription(pieces: &[Piece<'_>]) -> bool {
    use Token::{Close, Colon, Exists, For, Forall, In, Name, Open};
    /// No value that a person gives a type is longer, and this keeps looking back cheap.
    const LONGEST: usize = 1000;
    let [rest @ .., Piece { kind: Colon, .. }] = pieces else { return false };
    let (mut depth, mut colons) = (0, 0);
    for (at, piece) in rest.iter().enumerate().rev().take(LONGEST) {
        let counts = piece.text == "count" && rest.get(at + 2).is_some_and(|it| it.kind == In);
        match (if counts { Exists } else { piece.kind }, piece.text) {
            (Open, _) if depth == 0 => return true,
            (Open, _) => depth -= 1,
            (Close, _) => depth += 1,
            _ if depth > 0 => {}
            (Colon, _) => colons += 1,
            (For | Forall | Exists, _) | (Name, "mu" | "nu") if colons == 0 => return false,
            (For | Forall | Exists, _) => colons -= 1,
            _ => {}
        }
    }
    false
}
