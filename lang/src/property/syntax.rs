//! The syntax tree of a property file.

use super::{Logic, Op, Strength};
use crate::model::BinaryOp;
use crate::source::{FileId, Span};
use crate::syntax::ast::{self, Binder, Name, Quantifier};

/// A property file without syntax errors.
#[derive(Clone, Debug)]
pub struct PropertyFile {
    pub(crate) id: FileId,
    pub(crate) name: String,
    /// Its `const`, `type` and `def`.
    pub(crate) definitions: Vec<ast::Item>,
    pub(crate) fairness: Vec<Fair>,
    pub(crate) properties: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub name: String,
    /// Whether the name is the user's, and no number.
    pub is_named: bool,
    pub logic: Logic,
    pub formula: Option<Phrase>,
    pub fairness: Vec<Fair>,
    /// Its first word and its name.
    pub span: Span,
    pub text: Span,
}

#[derive(Clone, Debug)]
pub struct Fair {
    pub strength: Strength,
    pub about: About,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum About {
    /// `atom` or `process`.
    Atoms(Vec<Player>),
    /// `command` or `action`.
    Commands(Vec<Player>),
    Condition {
        taken: ast::Expr,
        when: Option<ast::Expr>,
    },
}

/// A way to name atoms.
#[derive(Clone, Debug)]
pub enum Player {
    /// A module, an atom or a command, with as much of its path as is wanted.
    Named(Name),
    /// `controls x`.
    Controls(ast::Place),
}

/// A formula as it is written.
#[derive(Clone, Debug)]
pub struct Phrase {
    pub kind: PhraseKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum PhraseKind {
    /// An expression of the language, or a fixpoint's variable.
    Condition(ast::Expr),
    Parens(Box<Phrase>),
    /// `~`, or the letters of a word such as `AG`.
    Prefixed(Vec<Op>, Box<Phrase>),
    Game(Brackets, Vec<Player>, Box<Phrase>),
    /// Boolean operators of all levels, kept flat.
    Chain(Box<Phrase>, Vec<Link>),
    /// `U`, `W` or `R`.
    Binary(Op, Box<Phrase>, Box<Phrase>),
    LeadsTo(Box<Phrase>, Box<Phrase>),
    Quantified(Quantifier, Box<Binder>, Box<Phrase>),
    Fixpoint(Op, Name, Box<Phrase>),
}

#[derive(Clone, Copy, Debug)]
pub enum Brackets {
    Angle,
    Square,
}

#[derive(Clone, Debug)]
pub struct Link {
    pub operator: BinaryOp,
    pub span: Span,
    pub operand: Phrase,
}
