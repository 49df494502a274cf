//! What a round passes on its way through the text, for explanations and coverage.

use std::sync::Arc;

use super::{Concrete, Datum, Expr, Type, VarId};
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Mark {
    /// True of the rounds that pass it, if no earlier mark has broken down.
    pub when: Expr,
    pub span: Span,
    pub kind: MarkKind,
}

#[derive(Clone, Debug)]
pub enum MarkKind {
    /// With the value that is at fault.
    Breakdown(Cause, Option<Datum>),
    /// `e!`: the scalars of the event, and what it carries.
    Issue(Arc<[VarId]>, Option<Datum>),
    /// A value that the condition of the next `Test` looks at.
    Read(Datum),
    /// The condition of an `if`, a `when` or an `assert`, with its truth.
    Test(Expr),
    /// The start of a block that a round may or may not enter.
    Block(Entry),
    /// An assignment, `start` or `stop`: the first scalar of each variable or element that it may
    /// change, and the value.
    Assignment(Arc<[VarId]>, Datum),
    /// A requirement is reached.
    Requirement(Level, Arc<str>),
    /// The innermost requirement is left.
    EndOfRequirement,
}

/// What leads into a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Entry {
    Handler,
    Then,
    /// Also where none is written, and for a `may` or a `should` that is passed over.
    Else,
    /// Of `either` and `choose`, and the block of a requirement.
    Option,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Level {
    May,
    Should,
    Must,
}

impl Level {
    pub fn keyword(self) -> &'static str {
        match self {
            Level::May => "may",
            Level::Should => "should",
            Level::Must => "must",
        }
    }
}

/// Why a run breaks down.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// The value does not fit this type.
    Misfit(Type),
    /// The value lacks this field.
    NoField(Arc<str>),
    /// The value is an index that selects nothing.
    NoElement,
    EmptyList,
    /// The event whose value is asked for does not occur.
    NoEvent,
    DivisionByZero,
    Assertion,
    /// In a process no mark has this cause: it takes two `Issue`s.
    IssuedTwice,
}

impl Cause {
    /// In words, with the value that is at fault.
    pub fn describe(&self, value: Option<&Concrete>) -> String {
        let value = value.map_or("the value".to_owned(), Concrete::to_string);
        match self {
            Cause::Misfit(ty @ Type::Plain(_)) => format!("{value} is outside `{ty}`"),
            Cause::Misfit(ty) => format!("{value} does not fit `{ty}`"),
            Cause::NoField(field) => format!("{value} has no field `{field}`"),
            Cause::NoElement => format!("there is no element {value}"),
            Cause::EmptyList => "the list is empty".to_owned(),
            Cause::NoEvent => "the event does not occur, and so has no value".to_owned(),
            Cause::DivisionByZero => "division by zero".to_owned(),
            Cause::Assertion => "the assertion is false".to_owned(),
            Cause::IssuedTwice => "the event is issued twice in one round".to_owned(),
        }
    }
}

impl MarkKind {
    /// The first scalar of each variable or element that it may issue or assign.
    pub fn targets(&self) -> &[VarId] {
        match self {
            MarkKind::Issue(event, _) => &event[..1],
            MarkKind::Assignment(targets, _) => targets,
            _ => &[],
        }
    }
}

impl Mark {
    pub fn map(
        &self,
        rename: &impl Fn(VarId) -> VarId,
        map: &mut impl FnMut(&Expr) -> Expr,
    ) -> Self {
        use MarkKind::*;
        let when = map(&self.when);
        let mut data = |datum: &Datum| datum.map(&mut *map);
        let kind = match &self.kind {
            Breakdown(cause, value) => Breakdown(cause.clone(), value.as_ref().map(data)),
            Issue(vars, value) => {
                Issue(vars.iter().map(|&var| rename(var)).collect(), value.as_ref().map(data))
            }
            Read(value) => Read(data(value)),
            Assignment(targets, value) => {
                Assignment(targets.iter().map(|&var| rename(var)).collect(), data(value))
            }
            Test(truth) => Test(map(truth)),
            Block(_) | Requirement(..) | EndOfRequirement => self.kind.clone(),
        };
        Self { when, span: self.span, kind }
    }

    /// True of the rounds in which one of the marks breaks down.
    pub fn any_breakdown<'a>(marks: impl IntoIterator<Item = &'a Mark>) -> Expr {
        let breakdowns = marks.into_iter().filter(|it| matches!(it.kind, MarkKind::Breakdown(..)));
        Expr::any(breakdowns.map(|mark| mark.when.clone()))
    }
}
