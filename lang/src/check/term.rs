//! Expressions whose sort may still depend on their context, as that of a literal does.

use std::sync::Arc;

use super::operators::apply;
use super::{Checked, Checker, Constant};
use crate::Dialect;
use crate::diagnostic::{Diagnostic, Severity, codes};
use crate::limits;
use crate::model::{BinaryOp, Expr, ExprKind, Sort, Value};
use crate::source::Span;

pub struct Term {
    pub kind: TermKind,
    pub span: Span,
}

pub enum TermKind {
    Typed(Expr),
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

/// What a term is used for, which decides what becomes of a number outside its sort.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Operand,
    Equated,
    Ordered,
    Assigned,
    Index,
}

pub fn constant(sort: &Sort, value: Value) -> Expr {
    Expr::new(sort.clone(), ExprKind::Const(value))
}

pub fn value_of(expr: &Expr) -> Option<Value> {
    match expr.kind() {
        ExprKind::Const(value) => Some(*value),
        _ => None,
    }
}

/// Equality that does not go through a large enumeration at each use of one of its values.
pub fn is_same_sort(left: &Sort, right: &Sort) -> bool {
    matches!((left, right), (Sort::Enum(a), Sort::Enum(b)) if Arc::ptr_eq(a, b)) || left == right
}

pub fn choose(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    match value_of(&condition) {
        Some(0) => otherwise,
        Some(_) => then,
        None => Expr::new(then.sort().clone(), ExprKind::If { condition, then, otherwise }),
    }
}

pub fn mismatch(span: Span, wanted: &Sort, found: &str) -> Diagnostic {
    Diagnostic::error(codes::TYPE_MISMATCH, format!("expected `{wanted}`, found {found}"))
        .label(span, format!("this is not of type `{wanted}`"))
}

impl Term {
    pub fn typed(expr: Expr, span: Span) -> Self {
        Self { kind: TermKind::Typed(expr), span }
    }

    pub fn of(constant: Constant, span: Span) -> Self {
        let kind = match constant {
            Constant::Number(number) => TermKind::Literal(number),
            Constant::Truth(truth) => TermKind::Typed(Expr::truth(truth)),
            Constant::Member(name) => TermKind::Member(name),
        };
        Self { kind, span }
    }

    pub fn sort(&self) -> Option<&Sort> {
        match &self.kind {
            TermKind::Typed(expr) => Some(expr.sort()),
            _ => None,
        }
    }

    pub fn number(&self) -> Option<i128> {
        match self.kind {
            TermKind::Literal(number) | TermKind::Computed(number) => Some(number),
            _ => None,
        }
    }

    pub fn constant(&self) -> Option<Constant> {
        match &self.kind {
            TermKind::Member(name) => Some(Constant::Member(name.clone())),
            TermKind::Typed(expr) => value_of(expr).map(|value| match expr.sort() {
                Sort::Bool | Sort::Event => Constant::Truth(value != 0),
                Sort::Enum(names) => Constant::Member(names[value as usize].as_str().into()),
                Sort::Range { .. } | Sort::Word { .. } => Constant::Number(value.into()),
            }),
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
    pub(super) fn coerce(&mut self, term: Term, sort: &Sort, role: Role) -> Checked<Expr> {
        let span = term.span;
        match term.kind {
            TermKind::Typed(expr) if is_same_sort(expr.sort(), sort) => Ok(expr),
            TermKind::Typed(expr) => match (expr.sort(), sort, value_of(&expr)) {
                (Sort::Range { .. }, Sort::Range { .. } | Sort::Word { .. }, Some(index)) => {
                    self.coerce(Term::of(Constant::Number(index.into()), span), sort, role)
                }
                (found, ..) => Err(mismatch(span, sort, &format!("`{found}`")).help(match sort {
                    Sort::Bool => "compare it with a value, as in `x = …`",
                    _ => "types do not mix: give both one type, or convert with `if`",
                })),
            },
            TermKind::Literal(number) => {
                // In a range of one value, as a family's smallest member has, even `+ 1` wraps.
                if role == Role::Operand && sort.max() > 0 && number > sort.max().into() {
                    self.context.remarks.warn_with(|| wrapped(number, sort, span));
                }
                self.reduce(number, sort, role, span)
            }
            TermKind::Computed(number) => {
                if role == Role::Ordered && !(0..=sort.max().into()).contains(&number) {
                    self.context.log.warn_with(|| wrapped(number, sort, span));
                }
                self.reduce(number, sort, Role::Operand, span)
            }
            TermKind::Member(name) => {
                let names: &[String] = if let Sort::Enum(names) = sort { names } else { &[] };
                match names.binary_search_by(|known| known.as_str().cmp(&name)) {
                    Ok(at) => Ok(constant(sort, at as Value)),
                    Err(_) => Err(mismatch(span, sort, &format!("`{name}`")).suggesting(
                        &name,
                        names.iter().map(String::as_str),
                        format!("`{name}` is a value of another enumeration"),
                    )),
                }
            }
            TermKind::Not(inner) => {
                super::operators::check_operator(BinaryOp::And, "~", sort, span)?;
                Ok(self.coerce(*inner, sort, Role::Operand)?.negated())
            }
            TermKind::Binary(op, left, right) => {
                let left = self.coerce(*left, sort, Role::Operand)?;
                apply(op, left, self.coerce(*right, sort, Role::Operand)?, span)
            }
            TermKind::If(condition, then, otherwise) => {
                let then = self.coerce(*then, sort, role)?;
                Ok(choose(condition, then, self.coerce(*otherwise, sort, role)?))
            }
        }
    }

    fn reduce(&mut self, number: i128, sort: &Sort, role: Role, span: Span) -> Checked<Expr> {
        let reduced = number.rem_euclid(i128::from(sort.max()) + 1);
        match sort {
            Sort::Enum(_) => {
                return Err(mismatch(span, sort, "a number").help("write one of its names"));
            }
            _ if reduced == number => {}
            Sort::Bool | Sort::Event => {
                return Err(mismatch(span, sort, &format!("the number {number}"))
                    .help("only 0 and 1 serve as `false` and `true`"));
            }
            _ if role == Role::Operand => {}
            _ if matches!(role, Role::Assigned | Role::Index) => {
                self.context.log.warn_with(|| wrapped(number, sort, span));
            }
            _ => {
                let message = format!("{number} is outside `{sort}`, which it is compared with");
                let error = Diagnostic::error(codes::OUT_OF_RANGE, message)
                    .label(span, format!("Mocha reads this as {reduced}"));
                self.surprise(error, "widen the type, or compare with a value within it")?;
            }
        }
        Ok(constant(sort, reduced as Value))
    }

    /// Refuses what Mocha reads in a surprising way, unless its reading is asked for.
    pub(super) fn surprise(&mut self, error: Diagnostic, way_out: &str) -> Checked<()> {
        match self.context.dialect {
            Dialect::Strict => {
                Err(error.help(format!("{way_out}; `--mocha` takes Mocha's reading")))
            }
            Dialect::Mocha => {
                let warning = Diagnostic { severity: Severity::Warning, ..error };
                self.context.log.add(warning.help(way_out));
                Ok(())
            }
        }
    }
}

fn wrapped(number: i128, sort: &Sort, span: Span) -> Diagnostic {
    let reduced = number.rem_euclid(i128::from(sort.max()) + 1);
    Diagnostic::warning(codes::WRAPPED, format!("{number} is outside `{sort}`, and wraps around"))
        .label(span, format!("this is taken as {reduced}"))
        .help("widen the type, or write a value within it")
}
