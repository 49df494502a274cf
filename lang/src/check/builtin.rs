//! Calls of what is no `def`: the built-in functions, and values with fields.

use super::convert::too_wide;
use super::data_operators::SOME_INT;
use super::term::{Term, TermKind};
use super::{Checked, Checker, Env};
use crate::data::{Integer, Members};
use crate::diagnostic::{Diagnostic, codes};
use crate::model::{Cause, CollectionKind, Datum, Sort, Type};
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind, Name};

/// Each with its parameters.
pub const BUILTINS: [(&str, &[&str]); 8] = [
    ("append", &["list", "element"]),
    ("head", &["list"]),
    ("int", &["number"]),
    ("max", &["a", "b"]),
    ("min", &["a", "b"]),
    ("running", &["timer"]),
    ("size", &["collection"]),
    ("tail", &["list"]),
];

fn wrong_argument(name: &str, wanted: &str, found: &Type, span: Span) -> Diagnostic {
    Diagnostic::error(codes::TYPE_MISMATCH, format!("`{name}` takes {wanted}, not `{found}`"))
        .label(span, "here")
        .help(match (name, found) {
            ("head" | "tail", Type::Collection(_)) => {
                "only a list has an order; take any element with `choose`"
            }
            ("append", Type::Collection(_)) => "add to a set or a bag with `c + {x}`",
            ("size", Type::Array { .. }) => {
                "an array has a fixed size; `count i in T : …` counts its elements"
            }
            _ => "the built-in functions are in docs/processes.md",
        })
}

impl Checker<'_> {
    pub(super) fn builtin(
        &mut self,
        name: &Name,
        arguments: &[ast::Expr],
        span: Span,
        env: Env<'_>,
    ) -> Checked<Term> {
        let text = &*name.text;
        let Some((_, parameters)) = BUILTINS.iter().find(|(own, _)| *own == text) else {
            return self.with_fields(name, arguments, span, env);
        };
        if !self.types_with(text, env).is_empty() {
            return self.with_fields(name, arguments, span, env);
        }
        let parameters: Vec<Name> =
            parameters.iter().map(|it| Name { text: (*it).into(), span }).collect();
        Env::check_arity(name, &parameters, arguments.len())?;
        self.read(span, |checker| {
            let first = checker.term(&arguments[0], None, env)?;
            match text {
                "int" => checker.number_of(first),
                "min" | "max" => {
                    let second = checker.term(&arguments[1], None, env)?;
                    checker.extreme(text == "min", first, second)
                }
                "running" => match checker.settle(first, CollectionKind::Set, env)? {
                    timer @ Datum { ty: Type::Plain(Sort::Timer(_)), .. } => {
                        Ok(Term::typed(timer.cells[0].clone(), span))
                    }
                    other => Err(wrong_argument(text, "a timer", &other.ty, span)),
                },
                _ => checker.on_collection(text, first, arguments.get(1), span, env),
            }
        })
    }

    fn with_fields(
        &mut self,
        name: &Name,
        arguments: &[ast::Expr],
        span: Span,
        env: Env<'_>,
    ) -> Checked<Term> {
        let (text, types) = (&*name.text, self.types_with(&name.text, env));
        let Some(Type::Variants(first)) = types.first() else {
            let known = env.names().chain(BUILTINS.map(|(name, _)| name));
            let otherwise = match text {
                "len" | "Len" | "Cardinality" | "length" | "card" => {
                    "the number of elements is `size(c)`"
                }
                _ if text.contains('.') => {
                    "there are no methods: write `size(c)`, `x in c`, `head(l)` or `append(l, x)`"
                }
                _ => "an index stands in square brackets",
            };
            return Err(Diagnostic::error(
                codes::UNKNOWN_NAME,
                format!("there is no `def` called `{text}`"),
            )
            .label(name.span, "called here")
            .suggesting(text, known, otherwise));
        };
        let slots = &first.slots[first.tag.value_of_name(text).unwrap_or_default() as usize];
        let mut given = Vec::new();
        for (position, argument) in arguments.iter().enumerate() {
            let (label, value, field) = match &argument.kind {
                ExprKind::Labelled(label, value) => {
                    (Some(label.clone()), &**value, first.field(&label.text))
                }
                _ => (None, argument, slots.get(position).map(|slot| slot.field)),
            };
            let hint = field.and_then(|at| first.fields[at].ty.enumeration());
            given.push((label, self.term(value, hint, env)?));
        }
        Ok(Term { kind: TermKind::Construct(name.text.clone(), given), span })
    }

    /// `int(term)`.
    pub(super) fn number_of(&mut self, term: Term) -> Checked<Term> {
        let span = term.span;
        let number = match term.expr().filter(|it| it.sort().wraps() || *it.sort() == Sort::Bool) {
            Some(cell) => Integer::of_cell(cell.sort(), cell).ok_or_else(|| too_wide(span))?,
            None => self.integer(term, &SOME_INT)?,
        };
        Ok(Term::data(number.datum(), span))
    }

    fn extreme(&mut self, is_least: bool, first: Term, second: Term) -> Checked<Term> {
        let span = first.span.to(second.span);
        if let Some((a, b)) = first.number().zip(second.number()) {
            return Ok(Term {
                kind: TermKind::Computed(if is_least { a.min(b) } else { a.max(b) }),
                span,
            });
        }
        let (a, b) = (self.integer(first, &SOME_INT)?, self.integer(second, &SOME_INT)?);
        Ok(Term::data(if is_least { a.min(&b) } else { a.max(&b) }.datum(), span))
    }

    fn on_collection(
        &mut self,
        name: &str,
        collection: Term,
        element: Option<&ast::Expr>,
        span: Span,
        env: Env<'_>,
    ) -> Checked<Term> {
        let is_empty = collection.is_empty_collection();
        if let Some(element) = element.filter(|_| is_empty || !collection.elements().is_empty()) {
            let longer = [collection.elements(), &[self.term(element, None, env)?]].concat();
            return Ok(Term { kind: TermKind::Collection(longer), span });
        }
        if is_empty && name == "size" {
            return Ok(Term::data(Integer::constant(0).datum(), span));
        }
        let kind = if name == "size" { CollectionKind::Set } else { CollectionKind::List };
        let whole = self.settle(collection, kind, env)?;
        let wanted = if name == "size" { "a set, a list or a bag" } else { "a list" };
        let members = Members::of(&whole).filter(|it| name == "size" || it.of.kind == kind);
        let members = members.ok_or_else(|| wrong_argument(name, wanted, &whole.ty, span))?;
        if matches!(name, "head" | "tail") {
            self.breaks_down(&members.fills(0).negated(), span, Cause::EmptyList, None);
        }
        let result = match (name, element) {
            (_, Some(element)) => {
                let element = self.term(element, members.of.element.enumeration(), env)?;
                let element = self.datum_of(element, &members.of.element)?;
                self.with(&whole, &element, span)?
            }
            ("head", _) => members.place(0),
            ("tail", _) => members.tail(),
            _ => members.size().datum(),
        };
        let summed = if members.of.universe.is_some() { whole.cells.len() } else { 0 };
        self.context.terms.charge(result.cells.len() + summed, span)?;
        Ok(Term::data(result, span))
    }
}
