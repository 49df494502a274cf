//! The operators on integers, collections and other data.

use super::convert::too_wide;
use super::term::{Term, TermKind, misplaced};
use super::{Checked, Checker, Env};
use crate::data::{Fitted, Integer, Members, join};
use crate::diagnostic::{Diagnostic, codes};
use crate::limits;
use crate::model::BinaryOp::{self, *};
use crate::model::{Cause, CollectionKind, Datum, Expr, Sort, Type};
use crate::source::Span;

/// For messages about an operand that should be a number.
pub(super) const SOME_INT: Type = Type::Plain(Sort::Int { low: i64::MIN, high: i64::MAX });

fn does_not_apply(symbol: &str, ty: &Type, span: Span) -> Diagnostic {
    Diagnostic::error(codes::TYPE_MISMATCH, format!("`{symbol}` does not apply to `{ty}`"))
        .label(span, "in this expression")
        .help(match ty {
            Type::Collection(it) if it.kind == CollectionKind::List => {
                "lists have `=`, `+`, `in`, `size`, `head`, `tail`, `append` and indices"
            }
            Type::Collection(_) => "sets and bags have `=`, `+`, `-`, `in` and `size`; for more, use `forall x in c : …`",
            Type::Plain(Sort::Int { .. }) => "an `int` has arithmetic and comparisons",
            Type::Plain(Sort::Timer(_)) => "`running(…)` tells whether a timer runs",
            _ if symbol == "in" => "`in` takes a set, a list or a bag",
            _ => "it has only `=` and `!=`",
        })
}

impl Checker<'_> {
    pub(super) fn on_integers(&mut self, op: BinaryOp, left: Term, right: Term) -> Checked<Term> {
        let span = left.span.to(right.span);
        let wanted = [&left, &right].into_iter().find(|it| it.is_integer()).and_then(Term::datum);
        let wanted = wanted.map_or(SOME_INT, |it| it.ty);
        let (left, right) = (self.integer(left, &wanted)?, self.integer(right, &wanted)?);
        match op {
            _ if op.is_comparison() => Ok(Term::typed(left.compare(op, &right), span)),
            _ if op.is_arithmetic() => {
                Ok(Term::data(self.calculate(op, &left, &right, span)?.datum(), span))
            }
            _ => Err(does_not_apply(op.symbol(), &wanted, span)),
        }
    }

    /// An operator of which some operand [is data](Term::is_data), or that only integers have.
    pub(super) fn data_binary(
        &mut self,
        op: BinaryOp,
        left: Term,
        right: Term,
        env: Env<'_>,
    ) -> Checked<Term> {
        let span = left.span.to(right.span);
        let wrapping =
            [&left, &right].into_iter().find_map(Term::sort).filter(|it| it.wraps()).cloned();
        if let Some(sort) = wrapping.filter(|_| matches!(op, Add | Sub)) {
            let (left, right) = (self.wrapped(left, &sort)?, self.wrapped(right, &sort)?);
            return self.binary(op, left, right, env);
        }
        if matches!(op, Mul | Div | Rem) || left.is_integer() || right.is_integer() {
            return self.on_integers(op, left, right);
        }
        match (op, left.kind, right.kind) {
            (Add, TermKind::Collection(first), TermKind::Collection(second)) => {
                Ok(Term { kind: TermKind::Collection([first, second].concat()), span })
            }
            (_, first, second) => {
                let (left, right) = (Term { kind: first, ..left }, Term { kind: second, ..right });
                let ty = self.common_type(&[&left, &right], CollectionKind::Set, env)?;
                match (op, &ty) {
                    (Eq, _) => Ok(Term::typed(self.are_equal(left, right, &ty)?, span)),
                    (Ne, _) => Ok(Term::typed(self.are_equal(left, right, &ty)?.negated(), span)),
                    (Add | Sub, Type::Collection(it))
                        if op == Add || it.kind != CollectionKind::List =>
                    {
                        Ok(Term::data(self.merged(op, left, right, &ty)?, span))
                    }
                    _ => Err(does_not_apply(op.symbol(), &ty, span)),
                }
            }
        }
    }

    /// An `int` as a value of a range or a word. Any other term stays as it is.
    pub(super) fn wrapped(&mut self, term: Term, sort: &Sort) -> Checked<Term> {
        let span = term.span;
        match term.is_integer() {
            true => Ok(Term::typed(self.integer(term, &SOME_INT)?.wrapped(sort), span)),
            false if term.is_data() => Err(misplaced(&term, &sort.clone().into())),
            false => Ok(term),
        }
    }

    pub(super) fn calculate(
        &mut self,
        op: BinaryOp,
        left: &Integer,
        right: &Integer,
        span: Span,
    ) -> Checked<Integer> {
        if matches!(op, Div | Rem) {
            self.breaks_down(&right.versus(Eq, 0), span, Cause::DivisionByZero, None);
        }
        let result = match op {
            Add => left.plus(right),
            Sub => left.minus(right),
            Mul => left.times(right),
            Div => left.divided_by(right),
            _ => left.remainder(right),
        };
        result.ok_or_else(|| too_wide(span))
    }

    /// What does not fit `ty` is equal to nothing that does.
    fn are_equal(&mut self, left: Term, right: Term, ty: &Type) -> Checked<Expr> {
        self.context.terms.charge(ty.cell_count(), left.span)?;
        let (left, right) = (self.fitted(left, ty)?, self.fitted(right, ty)?);
        Ok(left.datum.equals(&right.datum).and(&left.misfit.or(&right.misfit).negated()))
    }

    /// `+` or `-` on collections that are like `ty`, but for their capacities.
    fn merged(&mut self, op: BinaryOp, left: Term, right: Term, ty: &Type) -> Checked<Datum> {
        let (span, Type::Collection(of)) = (left.span.to(right.span), ty) else {
            unreachable!("the caller has collections")
        };
        if (op, of.kind) == (Add, CollectionKind::Set) {
            // A union has a cell for every value between the elements of its operands.
            for own in [&left, &right].iter().flat_map(|it| it.branches()).filter_map(Term::datum) {
                if let Type::Collection(own) = &own.ty {
                    let both = join(&of.element, &own.element);
                    limits::ARRAY.check(both.map_or(0, |it| it.value_count()), span)?;
                }
            }
        }
        let like = |term: &Term| match term.datum().map(|it| it.ty) {
            _ if of.kind == CollectionKind::Set => ty.clone(),
            Some(Type::Collection(own)) => Type::Collection(of.with_capacity(own.capacity)),
            _ => {
                let sizes = term.branches().into_iter().map(|it| it.elements().len());
                Type::Collection(of.with_capacity(sizes.max().unwrap_or(0)))
            }
        };
        let (left_type, right_type) = (like(&left), like(&right));
        let left = self.datum_of(left, &left_type)?;
        if let (Sub, TermKind::If(condition, then, otherwise)) = (op, &right.kind) {
            let mut less = |holds: Expr, taken: &Term| {
                let left = Term::data(left.clone(), span);
                self.guarded(|| holds, |it| it.merged(op, left, taken.clone(), ty))
            };
            let then = less(condition.clone(), then)?;
            return Ok(then.or_else(condition, &less(condition.negated(), otherwise)?));
        }
        // One by one is cheaper, and what cannot be an element is simply not there to be taken.
        if let TermKind::Collection(elements) = right.kind {
            return elements.into_iter().try_fold(left, |so_far, element| match op {
                Add => {
                    self.datum_of(element, &of.element).and_then(|it| self.with(&so_far, &it, span))
                }
                _ => {
                    let Fitted { datum, misfit } = self.fitted(element, &of.element)?;
                    let members = Members::of(&so_far).expect("it stays a collection");
                    self.context
                        .terms
                        .charge(so_far.cells.len() + members.cost_of_search(&datum), span)?;
                    Ok(members.without(&datum, &misfit.negated()))
                }
            });
        }
        let right = match (op, of.kind) {
            (Sub, CollectionKind::Set) => self.fitted(right, &right_type)?.datum,
            _ => self.datum_of(right, &right_type)?,
        };
        let [left, right] = [&left, &right].map(|it| Members::of(it).expect("it has been fitted"));
        self.context.terms.charge(left.cost_of_merging(right), span)?;
        Ok(if op == Add { left.plus(right) } else { left.minus(right) })
    }

    /// `element in collection`.
    pub(super) fn is_in(&mut self, element: Term, collection: Term, env: Env<'_>) -> Checked<Term> {
        let span = element.span.to(collection.span);
        let truth = match collection.kind {
            TermKind::Member(name) if &*name == "empty" => {
                self.made(element, env).map(|_| Expr::truth(false))?
            }
            TermKind::Collection(listed) => {
                let equations =
                    listed.into_iter().map(|it| self.binary(Eq, element.clone(), it, env));
                let equations = equations.collect::<Checked<Vec<Term>>>()?;
                Expr::any(equations.iter().filter_map(Term::expr).cloned())
            }
            TermKind::If(condition, then, otherwise) => {
                let mut is_in = |holds: Expr, collection: Term| {
                    let check = |it: &mut Self| {
                        Self::settled(it.is_in(element.clone(), collection, env)?)
                    };
                    self.guarded(|| holds, check)
                };
                condition.choose(
                    &is_in(condition.clone(), *then)?,
                    &is_in(condition.negated(), *otherwise)?,
                )
            }
            kind => {
                let collection =
                    self.settle(Term { kind, ..collection }, CollectionKind::Set, env)?;
                let members = Members::of(&collection)
                    .ok_or_else(|| does_not_apply("in", &collection.ty, span))?;
                let Fitted { datum, misfit } = self.fitted(element, &members.of.element)?;
                self.context.terms.charge(members.cost_of_search(&datum), span)?;
                members.contains(&datum).and(&misfit.negated())
            }
        };
        Ok(Term::typed(truth, span))
    }

    /// `if condition then … else … fi`, where a branch is data that has a type.
    pub(super) fn data_choice(
        &mut self,
        condition: Expr,
        then: Term,
        otherwise: Term,
        env: Env<'_>,
    ) -> Checked<Term> {
        let span = then.span.to(otherwise.span);
        let ty = self.common_type(&[&then, &otherwise], CollectionKind::Set, env)?;
        self.context.terms.charge(ty.cell_count(), span)?;
        let then = self.guarded(|| condition.clone(), |it| it.datum_of(then, &ty))?;
        let otherwise = self.guarded(|| condition.negated(), |it| it.datum_of(otherwise, &ty))?;
        Ok(Term::data(then.or_else(&condition, &otherwise), span))
    }
}
