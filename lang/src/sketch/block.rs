//! The blocks of an action, a handler or a procedure, and the words that are keywords there.

use super::{Piece, StatementKind};
use crate::syntax::Token;

/// What a piece is to the statement that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    BlockOpen,
    BlockClose,
    /// The first piece of a statement in a block, or the `else` or `or` behind a block.
    Start,
    /// `in`, `is`, `when`, `where` or `after`, behind an operand.
    Joint,
    Other,
}

impl Part {
    /// Whether an operand ends with the piece that has this part.
    pub fn ends_operand(self, piece: &Piece<'_>) -> bool {
        match self {
            Self::Start => piece.is_name() && piece.text != "assert",
            Self::Other => piece.ends_operand(),
            Self::BlockOpen | Self::BlockClose | Self::Joint => false,
        }
    }
}

/// One for each piece of a statement, or of its beginning.
pub fn parts(kind: StatementKind, pieces: &[Piece<'_>]) -> Vec<Part> {
    use Token::*;
    let mut parts: Vec<Part> = Vec::with_capacity(pieces.len());
    // For each brace that is open, whether it is that of a block.
    let mut braces = Vec::new();
    for (at, piece) in pieces.iter().enumerate() {
        let before = parts.last().map(|&part| (part, &pieces[at - 1]));
        let follows = |kinds: &[Token]| before.is_some_and(|(_, it)| kinds.contains(&it.kind));
        // A name that a keyword introduces is no operator, even if it is `in`.
        let is_introduced = before.is_some_and(|(part, it)| {
            at == 1
                || it.text == "action"
                || part == Part::Start && matches!(it.text, "let" | "for" | "choose")
        });
        let follows_operand = before.is_some_and(|(part, it)| part.ends_operand(it));
        let part = match piece.text {
            "{" => {
                let is_block =
                    kind.has_block() && (follows_operand || follows(&[Else, Text, Bool]));
                braces.push(is_block);
                if is_block { Part::BlockOpen } else { Part::Other }
            }
            "}" if braces.pop() == Some(true) => Part::BlockClose,
            ";" => Part::Other,
            _ if matches!(before, Some((Part::BlockOpen | Part::BlockClose, _))) => Part::Start,
            _ if kind.has_block() && follows(&[Semicolon]) => Part::Start,
            "if" if matches!(before, Some((Part::Start, Piece { kind: Else, .. }))) => Part::Start,
            _ if is_introduced => Part::Other,
            "in" | "is" if follows_operand && kind != StatementKind::Property => Part::Joint,
            "when" | "where" | "after"
                if kind.has_block() && (follows_operand || follows(&[Bool])) =>
            {
                Part::Joint
            }
            _ => Part::Other,
        };
        parts.push(part);
    }
    parts
}
