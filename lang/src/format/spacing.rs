//! Whether a space stands between two pieces of a line.

use crate::sketch::{Part, Piece, StatementKind, ends_in_ascription};
use crate::syntax::Token::{self, *};
use crate::syntax::lex;

/// For each piece of a statement, whether a space goes before it.
pub fn spaces(kind: StatementKind, pieces: &[Piece<'_>], parts: &[Part]) -> Vec<bool> {
    let enclosing = enclosing_brackets(pieces);
    let in_range = within_ranges(pieces, &enclosing);
    let ends_operand = |at: usize| parts[at].ends_operand(&pieces[at]);
    let heading_colon = match kind {
        StatementKind::Lemma => pieces.iter().position(|piece| piece.kind == Colon),
        StatementKind::Command => Some(2),
        _ => None,
    };
    // Their words, such as `refines` and `AG`, look like names.
    let has_own_words = matches!(kind, StatementKind::Lemma | StatementKind::Property);
    let is_call = |open: usize| {
        let Some(name) = open.checked_sub(1).filter(|_| pieces[open].kind == Open) else {
            return false;
        };
        let touches = pieces[name].end() == pieces[open].start;
        pieces[name].kind == Name && ends_operand(name) && (touches || !has_own_words)
    };
    let is_type = |brace: usize| {
        pieces[brace].kind == OpenCurly && brace > 0 && matches!(pieces[brace - 1].kind, Colon | Of)
    };
    // As in `Data(n: 3)`, and in `[] for r in D : label: guard`.
    let ends_label = |at: usize| {
        let [.., before, name] = &pieces[..at] else { return false };
        name.is_name()
            && match (before.kind, enclosing[at]) {
                (Open | Comma, Some(open)) => {
                    is_call(open) && !enclosing[open].is_some_and(is_type)
                }
                (Colon, None) => kind == StatementKind::Command,
                _ => false,
            }
    };
    // Between two words, a dot without spaces would make one name of them.
    let selects =
        |dot: usize| dot > 0 && matches!(pieces[dot - 1].kind, Close | CloseSquare | Prime);
    let is_spaced = |at: usize| {
        let (left, right) = (&pieces[at - 1], &pieces[at]);
        let as_written = left.end() != right.start;
        let negates = left.kind == Minus && !(at >= 2 && ends_operand(at - 2));
        let is_wanted = match (left.kind, right.kind) {
            _ if parts[at - 1] == Part::BlockOpen => true,
            _ if matches!(parts[at], Part::BlockOpen | Part::BlockClose) => true,
            (_, Dot) => as_written && !selects(at),
            (Dot, _) => as_written && !selects(at - 1),
            (Bang, Open) => false,
            (_, Comma | Semicolon | Close | CloseSquare | CloseCurly) => false,
            (_, Prime | Query | Bang | Dots) => false,
            (Open | OpenSquare | OpenCurly | Not | Dots, _) => false,
            (Minus, _) if negates => false,
            (Text, Colon) if kind == StatementKind::Command => false,
            (_, Colon) if heading_colon == Some(at) || ends_label(at) => false,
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
            (_, Open) if matches!(left.text, "list" | "bag" | "symmetric") => as_written,
            (_, Open) => !left.is_name() || !ends_operand(at - 1),
            (_, OpenSquare) => !ends_operand(at - 1),
            _ => true,
        };
        is_wanted || as_written && would_merge(left, right)
    };
    (0..pieces.len()).map(|at| at == 0 || is_spaced(at)).collect()
}

fn is_arithmetic(token: Token) -> bool {
    matches!(token, Plus | Minus | Times | Divide | Remainder)
}

/// For each piece, the parenthesis or brace that is open right around it.
fn enclosing_brackets(pieces: &[Piece<'_>]) -> Vec<Option<usize>> {
    let mut open = Vec::new();
    let around = |(at, piece): (usize, &Piece<'_>)| {
        let enclosing = open.last().copied();
        match piece.text {
            "(" | "{" => open.push(at),
            ")" | "}" => drop(open.pop()),
            _ => {}
        }
        enclosing
    };
    pieces.iter().enumerate().map(around).collect()
}

/// For each piece, whether the parentheses right around it hold a range, as in `(0..n-1)`.
fn within_ranges(pieces: &[Piece<'_>], enclosing: &[Option<usize>]) -> Vec<bool> {
    let mut is_range = vec![false; pieces.len()];
    let dots = pieces.iter().zip(enclosing).filter(|(piece, _)| piece.kind == Dots);
    dots.filter_map(|(_, start)| *start).for_each(|start| is_range[start] = true);
    enclosing.iter().map(|start| start.is_some_and(|start| is_range[start])).collect()
}

/// Whether the two would read as something else without a space, as `- -` would.
fn would_merge(left: &Piece<'_>, right: &Piece<'_>) -> bool {
    !lex(&[left.text, right.text].concat()).any(|(_, bytes)| bytes.end == left.text.len())
}
