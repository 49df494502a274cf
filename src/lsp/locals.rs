//! The names that types and statements introduce within one statement of a sketch.

use std::ops::Range;

use refine_lang::sketch::{Part, Piece, StatementKind, parts};
use refine_lang::syntax::Token;

use super::role::SymbolRole;

/// A value or a field of an enumeration, or a bound name.
pub struct Local {
    pub role: SymbolRole,
    pub name: Range<usize>,
    pub heading: Range<usize>,
    /// Where a bound name can be used.
    pub scope: Option<Range<usize>>,
}

/// What is bound outside all blocks reaches up to `reach`.
pub fn locals(kind: StatementKind, pieces: &[Piece<'_>], reach: usize) -> Vec<Local> {
    let (parts, mut found) = (parts(kind, pieces), Vec::<Local>::new());
    // For each block that is open, how many names came before it.
    let mut blocks = Vec::new();
    let mut enumerated_up_to = 0;
    for (at, piece) in pieces.iter().enumerate() {
        let next = |offset: usize| pieces.get(at + offset);
        let binds = match (parts[at], piece.kind, piece.text) {
            (Part::BlockOpen, ..) => {
                blocks.push(found.len());
                false
            }
            (Part::BlockClose, ..) => {
                let scopes = found[blocks.pop().unwrap_or_default()..]
                    .iter_mut()
                    .flat_map(|it| &mut it.scope);
                scopes.for_each(|scope| scope.end = scope.end.min(piece.end()));
                false
            }
            (_, _, "{") if at >= enumerated_up_to && opens_a_type(kind, &pieces[..at]) => {
                let start = if kind == StatementKind::Type { pieces[0].start } else { piece.start };
                enumerated_up_to = at + enumeration(&pieces[at..], start, &mut found);
                false
            }
            (_, Token::For | Token::Forall | Token::Exists, _)
            | (Part::Start, _, "let" | "choose") => true,
            (_, _, "count") => next(2).is_some_and(|it| it.kind == Token::In),
            (_, Token::Open | Token::Comma, _) if kind.has_block() && blocks.is_empty() => {
                let is_list = !pieces[..at].iter().any(|it| matches!(it.text, "when" | "{"));
                is_list
                    && (kind != StatementKind::Action
                        || next(2).is_some_and(|it| it.kind == Token::In))
            }
            _ => false,
        };
        if let Some(name) = next(1).filter(|name| binds && name.is_name()) {
            let start = if matches!(piece.kind, Token::Open | Token::Comma) {
                pieces[0].start
            } else {
                piece.start
            };
            let (heading, scope) = (start..name.end(), Some(piece.start..reach));
            found.push(Local { role: SymbolRole::Parameter, name: name.bytes(), heading, scope });
        }
    }
    found
}

/// Whether a brace behind these pieces is that of an enumeration, and not of a collection.
fn opens_a_type(kind: StatementKind, before: &[Piece<'_>]) -> bool {
    use Token::*;
    match before {
        [.., binder, _, Piece { kind: In, .. }] => {
            matches!(binder.kind, For | Forall | Exists) && !kind.has_block()
        }
        [.., last] if matches!(kind, StatementKind::Type | StatementKind::Declarations) => {
            matches!(last.kind, Colon | Of | Array)
        }
        [.., last] => kind == StatementKind::Composition && matches!(last.kind, Open | Comma),
        [] => false,
    }
}

/// Adds the values and fields of the enumeration that the pieces start with, and gives its length.
fn enumeration(pieces: &[Piece<'_>], start: usize, found: &mut Vec<Local>) -> usize {
    use Token::*;
    let (first, mut open, mut length) = (found.len(), Vec::new(), pieces.len());
    for (at, piece) in pieces.iter().enumerate() {
        let follows_a_sign = at > 0 && matches!(pieces[at - 1].kind, OpenCurly | Open | Comma);
        let is_typed = pieces.get(at + 1).is_some_and(|it| it.kind == Colon);
        match piece.kind {
            OpenCurly | Open => open.push(piece.kind),
            CloseCurly | Close => drop(open.pop()),
            _ if piece.is_name()
                && follows_a_sign
                && (is_typed || open.last() == Some(&OpenCurly)) =>
            {
                let role = if is_typed { SymbolRole::Field } else { SymbolRole::Member };
                found.push(Local { role, name: piece.bytes(), heading: start..start, scope: None });
            }
            _ => {}
        }
        if open.is_empty() {
            length = at + 1;
            break;
        }
    }
    found[first..].iter_mut().for_each(|it| it.heading.end = pieces[length - 1].end());
    length
}
