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
    /// The heading of a module or a process.
    Module,
    Declarations,
    /// The heading of an atom, with its lists.
    Atom,
    /// `init`, `update`, or both.
    Section,
    Command,
    EndAtom,
    /// These three hold their blocks.
    Action,
    Handler,
    Procedure,
    /// Or `endprocess`.
    EndModule,
    /// Text outside all of these.
    Stray,
}

impl StatementKind {
    pub fn has_block(self) -> bool {
        matches!(self, Self::Action | Self::Handler | Self::Procedure)
    }
}

/// The heading that a statement follows, up to and with its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Enclosure {
    File,
    Module,
    Atom,
    Process,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    /// Positions in [`super::Sketch::code`]; never empty.
    pub code: Range<usize>,
    pub within: Enclosure,
}

impl Statement {
    /// That of what follows it.
    pub fn leaves_open(&self, code: &[Piece<'_>]) -> Enclosure {
        match self.kind {
            StatementKind::Module if code[self.code.start].kind == Token::Module => {
                Enclosure::Module
            }
            StatementKind::Module => Enclosure::Process,
            StatementKind::EndModule => Enclosure::File,
            StatementKind::Atom if self.within != Enclosure::File => Enclosure::Atom,
            StatementKind::EndAtom if self.within == Enclosure::Atom => Enclosure::Module,
            _ => self.within,
        }
    }
}

pub(super) fn statements(code: &[Piece<'_>], file: FileKind) -> Vec<Statement> {
    use StatementKind::*;
    let mut statements: Vec<Statement> = Vec::new();
    let mut open_squares = 0_usize;
    for (at, piece) in code.iter().enumerate() {
        let last = statements.last();
        let within = last.map_or(Enclosure::File, |it| it.leaves_open(code));
        let (before, rest) = (&code[last.map_or(0, |it| it.code.start)..at], &code[at..]);
        let started = match (file, last) {
            (FileKind::Properties, _) => in_properties(before, rest),
            _ if starts_process(before, rest) => Some(Module),
            (_, Some(last)) if within == Enclosure::Process => in_process(last.kind, before, rest),
            _ => by_keyword(before, rest).or_else(|| {
                by_shape(rest).filter(|_| within == Enclosure::File && open_squares == 0)
            }),
        };
        let follows_the_end = last.is_none_or(|it| matches!(it.kind, EndAtom | EndModule));
        match (started.or(follows_the_end.then_some(Stray)), statements.last_mut()) {
            (None, Some(last)) => last.code.end = at + 1,
            (kind, _) => {
                let kind = kind.unwrap_or(Stray);
                let within =
                    if matches!(kind, Module | Type | Import) { Enclosure::File } else { within };
                statements.push(Statement { kind, code: at..at + 1, within });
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

/// Whether the pieces lack nothing at their end, so that a name behind them starts something new.
fn is_whole(pieces: &[Piece<'_>]) -> bool {
    use Token::*;
    let [.., last] = pieces else { return true };
    let is_operator = last.text == "is" || last.kind == In;
    match last.kind {
        Bool | Event | Text | Semicolon | EndModule => true,
        _ if is_operator => !pieces[..pieces.len() - 1].last().is_some_and(Piece::ends_operand),
        _ => last.ends_operand(),
    }
}

fn starts_process(before: &[Piece<'_>], rest: &[Piece<'_>]) -> bool {
    let [first, name, ..] = rest else { return false };
    first.text == "process"
        && name.is_name()
        && !["in", "is", "when", "where", "after", "under", "by"].contains(&name.text)
        && is_whole(before)
        && after_heading(&rest[1..]) != Some(Token::Becomes)
}

/// Two names in a row start a member even where a block is left open, as it is while typing.
fn in_process(
    last: StatementKind,
    before: &[Piece<'_>],
    rest: &[Piece<'_>],
) -> Option<StatementKind> {
    use StatementKind::*;
    let kind = match rest[0].text {
        "endprocess" => return Some(EndModule),
        "action" | "fair" | "strong" => Action,
        "on" => Handler,
        "proc" => Procedure,
        "shared" => Declarations,
        _ => {
            let is_known =
                |it: &StatementKind| matches!(it, Declarations | Def | Module | EndModule);
            return by_keyword(before, rest).filter(is_known);
        }
    };
    let name = rest.get(1).filter(|it| it.is_name())?;
    let starts = match last {
        Action
            if before.len() <= 2
                && before.iter().all(|it| matches!(it.text, "strong" | "fair")) =>
        {
            false
        }
        _ if !last.has_block() => is_whole(before),
        _ if before.last().is_some_and(|it| it.kind == Token::CloseCurly) => true,
        _ => !["in", "is", "when", "where", "after"].contains(&name.text),
    };
    starts.then_some(kind)
}

fn in_properties(before: &[Piece<'_>], rest: &[Piece<'_>]) -> Option<StatementKind> {
    use Token::*;
    let (piece, next) = (&rest[0], rest.get(1).map(|it| it.kind));
    let goes_on = piece.text == "is"
        || before.last().is_some_and(|last| match last.text {
            "is" => !is_whole(before),
            "count" => next == Some(In),
            "list" | "bag" | "symmetric" => before[0].kind == Type || next == Some(Of),
            _ => false,
        });
    // A definition needs no `;`. It ends where a word follows a whole expression or type.
    let is_definition = before.first().is_some_and(|it| matches!(it.kind, Const | Type | Def));
    let may_end = is_definition && !goes_on && matches!(piece.kind, Name | Const | Type | Def);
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
    let is_listed = before.last().is_some_and(|last| matches!(last.kind, Open | Comma));
    Some(match rest[0].kind {
        Module => StatementKind::Module,
        EndModule => StatementKind::EndModule,
        Type if !is_listed => StatementKind::Type,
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
            let close = rest.find(|piece| {
                !piece.is_name() && !matches!(piece.kind, Token::Comma | Token::Type)
            })?;
            rest.next().filter(|_| close.kind == Token::Close).map(|piece| piece.kind)
        }
        other => Some(other),
    }
}
