//! The typing of expressions.

use super::arithmetic::{check_operator, overflow};
use super::literal::value_of;
use super::operators::no_sort;
use super::term::{Term, TermKind, choose};
use super::wrapping::{Role, Typed};
use super::{Binding, Checked, Checker, Constant, Env, Frame, Key};
use crate::diagnostic::{Diagnostic, codes};
use crate::limits;
use crate::model::{BinaryOp, Expr, Sort, Type};
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind, Mark, Quantifier};

impl Checker<'_> {
    /// An expression that must have the given sort.
    pub fn typed(&mut self, expr: &ast::Expr, sort: &Sort, env: Env<'_>) -> Checked<Expr> {
        let term = self.term(expr, Some(sort), env)?;
        Ok(self.coerce(term, sort, Role::Assigned)?.expr)
    }

    pub fn constant(&mut self, expr: &ast::Expr, env: Env<'_>) -> Checked<Constant> {
        let term = self.term(expr, None, env)?;
        term.constant().ok_or_else(|| not_constant(expr.span, "a constant"))
    }

    pub fn arguments(&mut self, exprs: &[ast::Expr], env: Env<'_>) -> Checked<Vec<Constant>> {
        exprs.iter().map(|expr| self.constant(expr, env)).collect()
    }

    pub fn number(&mut self, expr: &ast::Expr, env: Env<'_>) -> Checked<i128> {
        match self.constant(expr, env)? {
            Constant::Number(number) => Ok(number),
            _ => Err(not_constant(expr.span, "a constant number")),
        }
    }

    pub fn truth(&mut self, expr: &ast::Expr, env: Env<'_>) -> Checked<bool> {
        let value = value_of(&self.typed(expr, &Sort::Bool, env)?);
        value.map(|value| value != 0).ok_or_else(|| not_constant(expr.span, "a constant"))
    }

    /// The index of an element that is named on its own, as in `hide p[i + 1]`.
    pub fn key(&mut self, expr: &ast::Expr, env: Env<'_>) -> Checked<Key> {
        match self.constant(expr, env)? {
            Constant::Member(name) => Ok(Key::Member(name)),
            Constant::Number(number) if number >= 0 => {
                Ok(Key::Number(number.try_into().map_err(|_| overflow(expr.span))?))
            }
            other => Err(Diagnostic::error(codes::BAD_INDEX, format!("`{other}` is no index"))
                .label(expr.span, "here")
                .help(
                    "an index is a name or a number from 0; to wrap around, write `(i - 1) % N`",
                )),
        }
    }

    /// The same, but a name that stands for nothing is a value of an enumeration without a name.
    pub fn loose_key(&mut self, expr: &ast::Expr, env: Env<'_>) -> Checked<Key> {
        if let ExprKind::Name { name, mark: Mark::None, indices } = &expr.kind
            && indices.is_empty()
            && env.binding(&name.text).is_none()
            && env.find_macro(&name.text).is_none()
            && env.scope.constants.get(&name.text).is_none()
        {
            return Ok(Key::Member(name.text.clone()));
        }
        self.key(expr, env)
    }

    /// The indices of a place, each read by `key`.
    pub fn keys(
        &mut self,
        place: &ast::Place,
        key: fn(&mut Self, &ast::Expr, Env<'_>) -> Checked<Key>,
        env: Env<'_>,
    ) -> Checked<Vec<Key>> {
        self.context.terms.charge(1, place.span)?;
        limits::DIMENSIONS.check(place.indices.len(), place.span)?;
        place.indices.iter().map(|index| key(self, index, env)).collect()
    }

    pub(super) fn deeper<T>(
        &mut self,
        levels: usize,
        span: Span,
        run: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        limits::NESTING.check(self.depth + levels, span)?;
        self.depth += levels;
        let result = run(self);
        self.depth -= levels;
        result
    }

    /// `hint` only settles a name that is both a variable and a value of an enumeration.
    pub(super) fn term(
        &mut self,
        expr: &ast::Expr,
        hint: Option<&Sort>,
        env: Env<'_>,
    ) -> Checked<Term> {
        let mut inner = expr;
        while let ExprKind::Parens(within) = &inner.kind {
            self.context.terms.charge(1, expr.span)?;
            inner = within;
        }
        self.context.terms.charge(1, expr.span)?;
        let term = self.deeper(1, expr.span, |checker| checker.dispatch(inner, hint, env))?;
        Ok(Term { span: expr.span, ..term })
    }

    fn dispatch(&mut self, expr: &ast::Expr, hint: Option<&Sort>, env: Env<'_>) -> Checked<Term> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Number(number) => {
                Ok(Term::of(Constant::Number(number.ok_or_else(|| overflow(span))?.into()), span))
            }
            ExprKind::Truth(truth) => Ok(Term::of(Constant::Truth(*truth), span)),
            ExprKind::Name { name, mark, indices } => {
                let indices: Vec<_> = indices.iter().map(|index| (index, env)).collect();
                self.named(name, *mark, &indices, hint, span, env)
            }
            ExprKind::Call(name, arguments) => self.call(name, arguments, hint, env),
            ExprKind::Bit(word, index) => {
                let word = self.term(word, None, env)?;
                self.bits(word, &[(index, env)])
            }
            ExprKind::Parens(inner) => self.term(inner, hint, env),
            ExprKind::Typed(inner, ty) => Ok(Term::typed(self.ascribed(inner, ty, env)?, span)),
            ExprKind::Not(inner) => {
                let inner = self.term(inner, None, env)?;
                let TermKind::Typed(Typed { expr: inner, .. }) = &inner.kind else {
                    return Ok(Term { kind: TermKind::Not(inner.into()), span });
                };
                check_operator(BinaryOp::And, "~", inner.sort(), span)?;
                Ok(Term::typed(inner.negated(), span))
            }
            ExprKind::Negate(inner) => {
                let inner = self.term(inner, None, env)?;
                self.binary(BinaryOp::Sub, Term::of(Constant::Number(0), span), inner)
            }
            ExprKind::Chain(first, links) => self.chain(first, links, hint, env),
            ExprKind::If { condition, then, otherwise } => {
                self.conditional(condition, [then, otherwise], hint, env)
            }
            ExprKind::Quantified { quantifier, binder, body } => {
                let mut terms = Vec::new();
                for value in self.domain(&binder.domain, env)? {
                    let bindings = [(&*binder.name.text, Binding::Constant(value))];
                    let frame = Frame { bindings: &bindings, outer: env.frame };
                    terms.push(Term::typed(self.typed(body, &Sort::Bool, env.with(&frame))?, span));
                }
                let op =
                    if *quantifier == Quantifier::Forall { BinaryOp::And } else { BinaryOp::Or };
                self.balanced(op, terms, span)
            }
        }
    }

    fn ascribed(&mut self, inner: &ast::Expr, ty: &ast::Type, env: Env<'_>) -> Checked<Typed> {
        let sort = match self.ty(ty, env)? {
            Type::Plain(sort) if sort != Sort::Event => sort,
            other => {
                return Err(Diagnostic::error(codes::BAD_TYPE, format!("no value is `{other}`"))
                    .label(ty.span, "here")
                    .help("write `bool`, an enumeration, a range or a bitvector"));
            }
        };
        // This is the way to name a value that a variable of its own type hides.
        if let (ExprKind::Name { name, mark: Mark::None, indices }, Sort::Enum(names)) =
            (&inner.kind, &sort)
            && indices.is_empty()
            && env.binding(&name.text).is_none()
            && env.top_level(name).is_none()
            && names.iter().any(|member| *member == *name.text)
        {
            let member = Term::of(Constant::Member(name.text.clone()), inner.span);
            return self.coerce(member, &sort, Role::Assigned);
        }
        let term = self.term(inner, Some(&sort), env)?;
        let Typed { expr, exact } = self.coerce(term, &sort, Role::Ascribed)?;
        Ok(Typed { exact: exact.wrapped(&expr), expr })
    }

    fn conditional(
        &mut self,
        condition: &ast::Expr,
        [then, otherwise]: [&ast::Expr; 2],
        hint: Option<&Sort>,
        env: Env<'_>,
    ) -> Checked<Term> {
        let (span, static_uses) = (condition.span, self.static_uses);
        let condition = self.typed(condition, &Sort::Bool, env)?;
        // A condition on constants ends a recursion, so the other branch is not even checked.
        // Mocha has no such names, and in its files both branches decide the type.
        if let Some(value) = value_of(&condition)
            && (self.static_uses > static_uses || self.variables.is_none())
        {
            return self.term(if value != 0 { then } else { otherwise }, hint, env);
        }
        let value = value_of(&condition);
        let then = self.moot_if(value == Some(0), |it| it.term(then, hint, env))?;
        let hint = then.sort().or(hint);
        let otherwise = self.moot_if(value == Some(1), |it| it.term(otherwise, hint, env))?;
        let Some(sort) = then.shared_sort(&otherwise) else {
            return Ok(Term { kind: TermKind::If(condition, then.into(), otherwise.into()), span });
        };
        let (then, otherwise) = (self.in_sort(then, &sort)?, self.in_sort(otherwise, &sort)?);
        Ok(Term::typed(choose(condition, then, otherwise), span))
    }

    /// The term as an expression of its own sort.
    pub(super) fn settled(term: Term) -> Checked<Expr> {
        match term.kind {
            TermKind::Typed(value) => Ok(value.expr),
            _ => Err(no_sort(term.span)),
        }
    }
}

pub(super) fn not_constant(span: Span, wanted: &str) -> Diagnostic {
    Diagnostic::error(codes::NOT_CONSTANT, format!("expected {wanted}"))
        .label(span, "this must be known before the model runs")
        .help("use literals, constants and parameters; `forall i a'[i] := …` sets any element")
}
