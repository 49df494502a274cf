//! How far each line of a statement is indented.

use crate::sketch::{Piece, Statement, StatementKind};
use crate::syntax::Token;

const STEP: usize = 2;
pub const SECTIONS: usize = 2 * STEP;
pub const COMMANDS: usize = 3 * STEP;
/// The further lines of a command start one step within its guard.
const COMMAND_HANG: usize = "[] ".len() + STEP;
/// Deeper nesting is indented no further, so that the output stays in proportion to the input.
const DEEPEST: usize = 60;

#[derive(Clone, Copy, Debug, Default)]
pub struct Indent {
    pub code: usize,
    /// For the comments above the line.
    pub comments: usize,
}

struct Bracket {
    closer: Token,
    /// Of the lines within it.
    inner: usize,
    /// Of a line that starts with its closer, `then` or `else`.
    outer: usize,
}

/// Follows the brackets of one statement, `if`, `hide` and `for` among them.
pub struct Indenter {
    kind: StatementKind,
    base: usize,
    /// The indentation of the current line, unless it is the first.
    continued: Option<usize>,
    open: Vec<Bracket>,
}

impl Indenter {
    /// `commands` is the column of the commands of the current section.
    pub fn new(statement: &Statement, commands: usize) -> Self {
        let base = match statement.kind {
            StatementKind::Command => commands,
            StatementKind::Section => SECTIONS,
            StatementKind::EndModule => 0,
            _ => usize::from(statement.is_in_module) * STEP,
        };
        Self { kind: statement.kind, base, continued: None, open: Vec::new() }
    }

    pub fn first_line(&self) -> Indent {
        let within = match self.kind {
            StatementKind::EndAtom => 2 * STEP,
            StatementKind::EndModule => STEP,
            _ => 0,
        };
        Indent { code: self.base, comments: self.base + within }
    }

    /// Starts a further line of the statement with a token.
    pub fn next_line(&mut self, first: Token) -> Indent {
        use Token::*;
        let inner = match (self.open.last(), self.kind, first) {
            (Some(bracket), ..) => bracket.inner,
            (None, StatementKind::Atom, Controls | Reads | Awaits) => self.base + STEP,
            (None, StatementKind::Atom | StatementKind::Section, Atom | Update) => self.base,
            (None, ..) => self.hanging(),
        };
        let token = if matches!(first, Then | Else) { Fi } else { first };
        let code = self.open.last().filter(|it| it.closer == token).map_or(inner, |it| it.outer);
        self.continued = Some(code);
        Indent { code, comments: if matches!(first, Then | Else) { code } else { inner } }
    }

    fn hanging(&self) -> usize {
        self.base
            + match self.kind {
                StatementKind::Command => COMMAND_HANG,
                StatementKind::Atom => 2 * STEP,
                _ => STEP,
            }
    }

    /// Passes the first of the statement's remaining pieces.
    pub fn pass(&mut self, rest: &[Piece<'_>]) {
        use Token::*;
        let closer = match rest {
            [piece, ..] if self.open.last().is_some_and(|it| it.closer == piece.kind) => {
                self.open.pop();
                return;
            }
            [Piece { kind: Open, .. }, ..] => Close,
            [Piece { kind: OpenSquare, .. }, ..] => CloseSquare,
            [Piece { kind: OpenCurly, .. }, ..] => CloseCurly,
            [Piece { kind: If, .. }, ..] => Fi,
            [Piece { kind: Hide, .. }, ..] => EndHide,
            [Piece { kind: For, .. }, _, Piece { kind: In, .. }, ..] => EndFor,
            _ => return,
        };
        let hangs = self.kind == StatementKind::Command;
        let (outer, inner) = match self.continued {
            Some(line) => (line, (line + STEP).min(DEEPEST)),
            None if closer == Fi => (self.hanging(), self.hanging() + STEP),
            None => (if hangs { self.hanging() } else { self.base }, self.hanging()),
        };
        self.open.push(Bracket { closer, inner, outer });
    }
}
