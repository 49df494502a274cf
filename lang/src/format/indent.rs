//! How far each line of a statement is indented.

use crate::sketch::{Enclosure, Part, Piece, Statement, StatementKind};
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
    is_block: bool,
}

/// Follows the brackets of one statement, `if`, `hide` and `for` among them.
pub struct Indenter {
    kind: StatementKind,
    base: usize,
    /// The indentation of the current line, unless it is the first.
    continued: Option<usize>,
    /// That of the line on which the current statement of a block starts.
    statement: usize,
    open: Vec<Bracket>,
}

impl Indenter {
    /// `commands` is the column of the commands of the current section.
    pub fn new(statement: &Statement, commands: usize) -> Self {
        let base = match statement.kind {
            StatementKind::Command => commands,
            StatementKind::Section => SECTIONS,
            StatementKind::EndModule => 0,
            StatementKind::Def if statement.within == Enclosure::Atom => SECTIONS,
            _ => usize::from(statement.within != Enclosure::File) * STEP,
        };
        Self { kind: statement.kind, base, continued: None, statement: base, open: Vec::new() }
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
    pub fn next_line(&mut self, first: Token, part: Part) -> Indent {
        use Token::*;
        if matches!(part, Part::Start | Part::BlockClose) {
            self.statement = self.open.last().map_or(self.base, |block| block.inner);
        }
        let inner = match (self.open.last(), self.kind, first) {
            _ if matches!(part, Part::Start | Part::BlockOpen | Part::BlockClose) => self.statement,
            (Some(Bracket { is_block: true, .. }), ..) => self.hanging(),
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
        self.statement
            + match self.kind {
                StatementKind::Command => COMMAND_HANG,
                StatementKind::Atom => 2 * STEP,
                // A heading that goes on stands out from its block.
                kind if kind.has_block() && self.open.is_empty() => 2 * STEP,
                _ => STEP,
            }
    }

    /// Passes the first of the statement's remaining pieces.
    pub fn pass(&mut self, rest: &[Piece<'_>], part: Part) {
        use Token::*;
        let closer = match rest {
            [piece, ..] if self.open.last().is_some_and(|it| it.closer == piece.kind) => {
                let block = self.open.pop().filter(|it| it.is_block);
                self.statement = block.map_or(self.statement, |it| it.outer);
                return;
            }
            _ if part == Part::BlockOpen => {
                let (outer, inner) = (self.statement, (self.statement + STEP).min(DEEPEST));
                return self.open.push(Bracket {
                    closer: CloseCurly,
                    inner,
                    outer,
                    is_block: true,
                });
            }
            [Piece { kind: Open, .. }, ..] => Close,
            [Piece { kind: OpenSquare, .. }, ..] => CloseSquare,
            [Piece { kind: OpenCurly, .. }, ..] => CloseCurly,
            [Piece { kind: If, .. }, ..] if part != Part::Start => Fi,
            [Piece { kind: Hide, .. }, ..] => EndHide,
            [Piece { kind: For, .. }, _, Piece { kind: In, .. }, ..]
                if part != Part::Start && self.kind != StatementKind::Command =>
            {
                EndFor
            }
            _ => return,
        };
        let hangs = self.kind == StatementKind::Command;
        let (outer, inner) = match self.continued {
            Some(line) => (line, (line + STEP).min(DEEPEST)),
            None if closer == Fi => (self.hanging(), self.hanging() + STEP),
            None => (if hangs { self.hanging() } else { self.base }, self.hanging()),
        };
        self.open.push(Bracket { closer, inner, outer, is_block: false });
    }
}
