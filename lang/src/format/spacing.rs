//! Whether a space stands between two pieces of a line.

use crate::sketch::{Piece, StatementKind, ends_in_ascription};
use crate::syntax::Token::{self, *};
use crate::syntax::lex;

/// For each piece of a statement, whether a space goes before it.
pub fn spaces(kind: StatementKind, pieces: &[Piece<'_>]) -> Vec<bool> {
    let in_range = within_ranges(pieces);
    let heading_colon = match kind {
        StatementKind::Lemma => pieces.iter().position(|piece| piece.kind == Colon),
        StatementKind::Command => Some(2),
        _ => None,
    };
    // Their words, such as `refines` and `AG`, look like names.
    let has_own_words = matches!(kind, StatementKind::Lemma | StatementKind::Property);
    let is_spaced = |at: usize| {
        let (left, right) = (&pieces[at - 1], &pieces[at]);
        let as_written = left.end() != right.start;
        let negates = left.kind == Minus && !(at >= 2 && ends_operand(&pieces[at - 2]));
        let is_wanted = match (left.kind, right.kind) {
            (_, Comma | Semicolon | Close | CloseSquare | CloseCurly) => false,
            (_, Prime | Query | Bang | Dots) => false,
            (Open | OpenSquare | OpenCurly | Not | Dots, _) => false,
            (Minus, _) if negates => false,
            (_, Colon) if heading_colon == Some(at) => false,
            (_, Colon) if kind == StatementKind::Property => {
                as_written || ends_in_ascription(&pieces[..=at])
            }
            (_, Minus) if left.text == "assume" => as_written,
            (Minus, _) if right.text == "guarantee" => as_written,
            _ if in_range[at] && (is_arithmetic(left.kind) || is_arithmetic(right.kind)) => {
                as_written
            }
            (In, Open) => true,
            (_, Open | OpenSquare) if has_own_words && left.is_name() => as_written,
            (_, Open) => !left.is_name(),
            (_, OpenSquare) => !ends_operand(left),
            _ => true,
        };
        is_wanted || as_written && would_merge(left, right)
    };
    (0..pieces.len()).map(|at| at == 0 || is_spaced(at)).collect()
}

fn ends_operand(piece: &Piece<'_>) -> bool {
    piece.is_name()
        || matches!(piece.kind, Number | True | False | Prime | Query)
        || matches!(piece.kind, Close | CloseSquare | Fi | EndHide)
}

fn is_arithmetic(token: Token) -> bool {
    matches!(token, Plus | Minus | Times | Divide | Remainder)
}

/// For each piece, whether the parentheses right around it hold a range, as in `(0..n-1)`.
fn within_ranges(pieces: &[Piece<'_>]) -> Vec<bool> {
    let mut is_range = vec![false; pieces.len()];
    let mut open = Vec::new();
    let mut enclosing = Vec::with_capacity(pieces.len());
    for (at, piece) in pieces.iter().enumerate() {
        enclosing.push(open.last().copied());
        match (piece.kind, open.last()) {
            (Open, _) => open.push(at),
            (Close, _) => drop(open.pop()),
            (Dots, Some(&start)) => is_range[start] = true,
            _ => {}
        }
    }
    enclosing.into_iter().map(|start| start.is_some_and(|start| is_range[start])).collect()
}

/// Whether the two would read as something else without a space, as `- -` would.
fn would_merge(left: &Piece<'_>, right: &Piece<'_>) -> bool {
    !lex(&[left.text, right.text].concat()).any(|(_, bytes)| bytes.end == left.text.len())
}
