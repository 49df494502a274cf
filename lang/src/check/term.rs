//! Expressions whose sort may still depend on their context, as that of a literal does.

use std::sync::Arc;

use super::arithmetic::{apply, check_operator};
use super::literal::{constant, value_of};
use super::wrapping::{Exact, Role, Typed, reduced};
use super::{Checked, Checker, Constant};
use crate::diagnostic::{Diagnostic, codes};
use crate::limits;
use crate::model::{BinaryOp, Expr, ExprKind, Sort, Value};
use crate::source::Span;

pub struct Term {
    pub kind: TermKind,
    pub span: Span,
}

pub enum TermKind {
    Typed(Typed),
    /// A number as it is written or named.
    Literal(i128),
    /// The exact result of arithmetic on numbers. Reducing it later gives what wrapping at each
    /// step would.
    Computed(i128),
    Member(Arc<str>),
    Not(Box<Term>),
    Binary(BinaryOp, Box<Term>, Box<Term>),
    If(Expr, Box<Term>, Box<Term>),
}

/// Equality that does not go through a large enumeration at each use of one of its values.
pub fn is_same_sort(left: &Sort, right: &Sort) -> bool {
    matches!((left, right), (Sort::Enum(a), Sort::Enum(b)) if Arc::ptr_eq(a, b)) || left == right
}

pub fn choose(condition: Expr, then: Typed, otherwise: Typed) -> Typed {
    let exact = Exact::choice(&condition, then.exact, otherwise.exact);
    let (then, otherwise) = (then.expr, otherwise.expr);
    let expr = match value_of(&condition) {
        Some(0) => otherwise,
        Some(_) => then,
        None => Expr::new(then.sort().clone(), ExprKind::If { condition, then, otherwise }),
    };
    Typed { expr, exact }
}

pub fn mismatch(span: Span, wanted: &Sort, found: &str) -> Diagnostic {
    Diagnostic::error(codes::TYPE_MISMATCH, format!("expected `{wanted}`, found {found}"))
        .label(span, format!("this is not of type `{wanted}`"))
}

impl Term {
    pub fn typed(value: impl Into<Typed>, span: Span) -> Self {
        Self { kind: TermKind::Typed(value.into()), span }
    }

    pub fn of(constant: Constant, span: Span) -> Self {
        let kind = match constant {
            Constant::Number(number) => TermKind::Literal(number),
            Constant::Truth(truth) => TermKind::Typed(Expr::truth(truth).into()),
            Constant::Member(name) => TermKind::Member(name),
        };
        Self { kind, span }
    }

    pub fn sort(&self) -> Option<&Sort> {
        match &self.kind {
            TermKind::Typed(value) => Some(value.expr.sort()),
            _ => None,
        }
    }

    pub fn number(&self) -> Option<i128> {
        match self.kind {
            TermKind::Literal(number) | TermKind::Computed(number) => Some(number),
            _ => None,
        }
    }

    /// A number is given as it is before it wraps.
    pub fn constant(&self) -> Option<Constant> {
        match &self.kind {
            TermKind::Member(name) => Some(Constant::Member(name.clone())),
            TermKind::Typed(Typed { expr, exact }) => {
                value_of(expr).map(|value| match expr.sort() {
                    Sort::Bool | Sort::Event => Constant::Truth(value != 0),
                    Sort::Enum(names) => Constant::Member(names[value as usize].as_str().into()),
                    Sort::Range { .. } | Sort::Word { .. } => {
                        Constant::Number(exact.number().unwrap_or(value.into()))
                    }
                })
            }
            _ => self.number().map(Constant::Number),
        }
    }

    /// The sort that two operands share, if either has one. A constant gives way.
    pub fn shared_sort(&self, other: &Term) -> Option<Sort> {
        let (first, second) = if self.constant().is_some() { (other, self) } else { (self, other) };
        first.sort().or(second.sort()).cloned()
    }

    /// A sort for terms without any, in which no value wraps.
    pub fn default_sort(terms: &[&Term]) -> Option<Sort> {
        let mut members = Vec::new();
        let max = terms.iter().try_fold(0, |max, term| Some(term.bound(&mut members)?.max(max)))?;
        members.sort_unstable();
        members.dedup();
        if !members.is_empty() {
            Some(Sort::Enum(members.into()))
        } else if terms.iter().any(|term| term.is_logical()) {
            Some(Sort::Bool)
        } else {
            (max < limits::RANGE.most as Value).then_some(Sort::Range { max })
        }
    }

    fn is_logical(&self) -> bool {
        match &self.kind {
            TermKind::Not(_) => true,
            TermKind::Binary(op, ..) => !matches!(op, BinaryOp::Add | BinaryOp::Sub),
            TermKind::If(_, then, otherwise) => then.is_logical() || otherwise.is_logical(),
            _ => false,
        }
    }

    /// The largest value, unless it may be negative. Notes the names that it may be.
    fn bound(&self, members: &mut Vec<String>) -> Option<Value> {
        match &self.kind {
            TermKind::Literal(number) | TermKind::Computed(number) => (*number).try_into().ok(),
            TermKind::Member(name) => {
                members.push(name.to_string());
                Some(0)
            }
            TermKind::If(_, a, b) => Some(a.bound(members)?.max(b.bound(members)?)),
            TermKind::Binary(BinaryOp::Add, a, b) => {
                a.bound(members)?.checked_add(b.bound(members)?)
            }
            TermKind::Binary(BinaryOp::Sub, ..) => None,
            TermKind::Typed(_) | TermKind::Not(_) | TermKind::Binary(..) => Some(1),
        }
    }
}

impl Checker<'_> {
    /// Gives a term the sort of its context.
    pub(super) fn coerce(&mut self, term: Term, sort: &Sort, role: Role) -> Checked<Typed> {
        let span = term.span;
        let value = self.in_sort(term, sort)?;
        self.check_wrapping(&value, role, span)?;
        Ok(value)
    }

    /// The same for a branch, which has the role of its whole `if`.
    pub(super) fn in_sort(&mut self, term: Term, sort: &Sort) -> Checked<Typed> {
        let span = term.span;
        match term.kind {
            TermKind::Typed(value) if is_same_sort(value.expr.sort(), sort) => Ok(value),
            TermKind::Typed(Typed { expr, exact }) => {
                match (expr.sort(), sort, value_of(&expr).and(exact.number())) {
                    (Sort::Range { .. }, Sort::Range { .. } | Sort::Word { .. }, Some(number)) => {
                        reduce(number, exact, sort, span)
                    }
                    (found, ..) => {
                        Err(mismatch(span, sort, &format!("`{found}`")).help(match sort {
                            Sort::Bool => "compare it with a value, as in `x = …`",
                            _ => "types do not mix: give both one type, or convert with `if`",
                        }))
                    }
                }
            }
            TermKind::Literal(number) => reduce(number, Exact::written(number), sort, span),
            TermKind::Computed(number) => reduce(number, Exact::computed(number), sort, span),
            TermKind::Member(name) => {
                let names: &[String] = if let Sort::Enum(names) = sort { names } else { &[] };
                match names.binary_search_by(|known| known.as_str().cmp(&name)) {
                    Ok(at) => Ok(constant(sort, at as Value).into()),
                    Err(_) => Err(mismatch(span, sort, &format!("`{name}`")).suggesting(
                        &name,
                        names.iter().map(String::as_str),
                        format!("`{name}` is a value of another enumeration"),
                    )),
                }
            }
            TermKind::Not(inner) => {
                check_operator(BinaryOp::And, "~", sort, span)?;
                Ok(self.coerce(*inner, sort, Role::Operand)?.expr.negated().into())
            }
            TermKind::Binary(op, left, right) => {
                let left = self.coerce(*left, sort, Role::Operand)?;
                apply(op, left, self.coerce(*right, sort, Role::Operand)?, span)
            }
            TermKind::If(condition, then, otherwise) => {
                let then = self.in_sort(*then, sort)?;
                Ok(choose(condition, then, self.in_sort(*otherwise, sort)?))
            }
        }
    }
}

fn reduce(number: i128, exact: Exact, sort: &Sort, span: Span) -> Checked<Typed> {
    let value = reduced(number, sort);
    match sort {
        Sort::Enum(_) => Err(mismatch(span, sort, "a number").help("write one of its names")),
        Sort::Bool | Sort::Event if i128::from(value) != number => {
            Err(mismatch(span, sort, &format!("the number {number}"))
                .help("only 0 and 1 serve as `false` and `true`"))
        }
        _ => Ok(Typed { expr: constant(sort, value), exact: exact.entering(sort, span) }),
    }
}
