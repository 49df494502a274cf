//! Where statements start, told from their first few pieces.

use std::ops::Range;

use super::{FileKind, Piece};
use crate::syntax::Token;

/// What starts a line of its own in a tidy file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatementKind {
    Import,
    Const,
    Type,
    Def,
    /// `Name := …`.
    Composition,
    Lemma,
    /// Or a fairness condition.
    Property,
    /// The heading of a module.
    Module,
    Declarations,
    /// The heading of an atom, with its lists.
    Atom,
    /// `init`, `update`, or both.
    Section,
    Command,
    EndAtom,
    EndModule,
    /// Text outside all of these.
    Stray,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    /// Positions in [`super::Sketch::code`]; never empty.
    pub code: Range<usize>,
    /// Whether it follows a module's heading, up to its `endmodule`.
    pub is_in_module: bool,
}

pub(super) fn statements(code: &[Piece<'_>], file: FileKind) -> Vec<Statement> {
    use StatementKind::*;
    let mut statements: Vec<Statement> = Vec::new();
    let mut open_squares = 0_usize;
    for (at, piece) in code.iter().enumerate() {
        let last = statements.last();
        let is_in_module =
            last.is_some_and(|it| it.kind == Module || it.is_in_module && it.kind != EndModule);
        let before = &code[last.map_or(0, |it| it.code.start)..at];
        let started = match file {
            FileKind::Properties => in_properties(before, piece),
            FileKind::Model => by_keyword(before, &code[at..])
                .or_else(|| by_shape(&code[at..]).filter(|_| !is_in_module && open_squares == 0)),
        };
        let follows_the_end = last.is_none_or(|it| matches!(it.kind, EndAtom | EndModule));
        match (started.or(follows_the_end.then_some(Stray)), statements.last_mut()) {
            (None, Some(last)) => last.code.end = at + 1,
            (kind, _) => {
                let kind = kind.unwrap_or(Stray);
                let is_in_module = is_in_module && !matches!(kind, Module | Type | Import);
                statements.push(Statement { kind, code: at..at + 1, is_in_module });
                open_squares = 0;
            }
        }
        match piece.kind {
            Token::OpenSquare => open_squares += 1,
            Token::CloseSquare => open_squares = open_squares.saturating_sub(1),
            _ => {}
        }
    }
    statements
}

fn in_properties(before: &[Piece<'_>], piece: &Piece<'_>) -> Option<StatementKind> {
    use Token::*;
    // A definition needs no `;`. It ends where a word follows a whole expression or type.
    let is_definition = before.first().is_some_and(|it| matches!(it.kind, Const | Type | Def));
    let may_end = is_definition && matches!(piece.kind, Name | Const | Type | Def);
    let has_ended = before.last().is_none_or(|last| match last.kind {
        Semicolon => true,
        Name | Number | True | False | Prime | Query | Bool | Event => may_end,
        Close | CloseSquare | CloseCurly | Fi => may_end,
        _ => false,
    });
    has_ended.then_some(match piece.kind {
        Const => StatementKind::Const,
        Type => StatementKind::Type,
        Def => StatementKind::Def,
        _ => StatementKind::Property,
    })
}

/// `before` is the statement so far.
fn by_keyword(before: &[Piece<'_>], rest: &[Piece<'_>]) -> Option<StatementKind> {
    use Token::*;
    let kind = |at: usize| rest.get(at).map(|piece| piece.kind);
    let names = rest.get(1).is_some_and(Piece::is_name);
    let follows_just = |tokens: &[Token]| matches!(before, [only] if tokens.contains(&only.kind));
    let is_a_type = before.last().is_some_and(|last| matches!(last.kind, Colon | Of));
    Some(match rest[0].kind {
        Module => StatementKind::Module,
        EndModule => StatementKind::EndModule,
        Type => StatementKind::Type,
        Private | Interface | External => StatementKind::Declarations,
        Lazy => StatementKind::Atom,
        Event if kind(1) == Some(Atom) && !is_a_type => StatementKind::Atom,
        Atom if !follows_just(&[Lazy, Event]) => StatementKind::Atom,
        Init => StatementKind::Section,
        Update if !follows_just(&[Init]) => StatementKind::Section,
        Box => StatementKind::Command,
        EndAtom => StatementKind::EndAtom,
        Import if kind(1) == Some(Text) => StatementKind::Import,
        Const if names && kind(2) == Some(Eq) => StatementKind::Const,
        Def if names && matches!(kind(2), Some(Eq | Open)) => StatementKind::Def,
        _ => return None,
    })
}

/// The items that start with no reserved word.
fn by_shape(rest: &[Piece<'_>]) -> Option<StatementKind> {
    if rest[0].text == "lemma" && after_heading(&rest[1..]) == Some(Token::Colon) {
        return Some(StatementKind::Lemma);
    }
    (after_heading(rest) == Some(Token::Becomes)).then_some(StatementKind::Composition)
}

/// What follows a name and its parameters, if the pieces start with those.
fn after_heading(pieces: &[Piece<'_>]) -> Option<Token> {
    let mut rest = pieces.split_first().filter(|(name, _)| name.is_name())?.1.iter();
    match rest.next()?.kind {
        Token::Open => {
            let close = rest.find(|piece| !piece.is_name() && piece.kind != Token::Comma)?;
            rest.next().filter(|_| close.kind == Token::Close).map(|piece| piece.kind)
        }
        other => Some(other),
    }
}
