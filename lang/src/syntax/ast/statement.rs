//! Actions, handlers, procedures and their statements.

use super::{Binder, Expr, Name, Place, Selector};
use crate::model::{Level, Strength};
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct ProcessAction {
    pub fairness: Option<Strength>,
    pub name: Name,
    pub parameters: Vec<Binder>,
    pub after: Option<Place>,
    pub when: Option<Expr>,
    pub block: Block,
    pub heading: Span,
}

/// `on event(value) when condition { … }`.
#[derive(Clone, Debug)]
pub struct Handler {
    pub event: Place,
    pub value: Option<Name>,
    pub when: Option<Expr>,
    pub block: Block,
    pub heading: Span,
}

#[derive(Clone, Debug)]
pub struct Procedure {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub block: Block,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub statements: Vec<Statement>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    /// The selectors follow the indices, from a field on. A value that is absent is `nondet`.
    Assign(Place, Vec<Selector>, Option<Expr>),
    Issue(Place, Option<Expr>),
    Let(Name, Expr),
    Call(Name, Vec<Expr>),
    Return,
    Assert(Expr),
    /// `else if` is a block with one statement.
    If {
        condition: Expr,
        then: Block,
        otherwise: Option<Block>,
    },
    For(Binder, Block),
    Choose {
        binder: Binder,
        condition: Option<Expr>,
        then: Block,
        otherwise: Option<Block>,
    },
    Either(Vec<Block>),
    /// The name holds the text, without its quotes.
    Requirement {
        level: Level,
        text: Name,
        then: Block,
        otherwise: Option<Block>,
    },
    Start(Place),
    Stop(Place),
}

impl Statement {
    /// The blocks directly within it.
    pub fn blocks(&self) -> Vec<&Block> {
        use StatementKind::*;
        match &self.kind {
            If { then, otherwise, .. }
            | Choose { then, otherwise, .. }
            | Requirement { then, otherwise, .. } => {
                std::iter::once(then).chain(otherwise).collect()
            }
            For(_, block) => vec![block],
            Either(blocks) => blocks.iter().collect(),
            _ => Vec::new(),
        }
    }
}
