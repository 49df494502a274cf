//! Expressions.

use chumsky::prelude::*;

use super::types::starts_type;
use super::{Grammar, Rule, after, conditional, indices, list, parens};
use crate::model::BinaryOp;
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind, Link, Mark, Operator, Quantifier, Selector, Type};
use crate::syntax::{Token, Tokens};

fn operator(token: Token) -> Operator {
    Operator::Binary(match token {
        Token::Times => return Operator::Times,
        Token::Divide => return Operator::Divide,
        Token::Remainder => return Operator::Remainder,
        Token::In => return Operator::In,
        Token::Implies => BinaryOp::Implies,
        Token::Iff => BinaryOp::Iff,
        Token::And => BinaryOp::And,
        Token::Or => BinaryOp::Or,
        Token::Xor => BinaryOp::Xor,
        Token::Eq => BinaryOp::Eq,
        Token::Ne => BinaryOp::Ne,
        Token::Lt => BinaryOp::Lt,
        Token::Le => BinaryOp::Le,
        Token::Gt => BinaryOp::Gt,
        Token::Ge => BinaryOp::Ge,
        Token::Plus => BinaryOp::Add,
        _ => BinaryOp::Sub,
    })
}

fn among<'a>(tokens: &'static [Token]) -> Rule<'a, Operator> {
    one_of(tokens).map(operator).boxed()
}

impl<'a> Grammar<'a> {
    pub fn expr(self) -> Rule<'a, Expr> {
        recursive(|expr| {
            let comparison = self.comparison(&expr.boxed());
            let logic = self.chain(comparison, among(&[Token::And, Token::Or, Token::Xor]));
            self.chain(logic, among(&[Token::Implies, Token::Iff]))
        })
        .boxed()
    }

    /// An expression with no Boolean operator outside brackets, but for a leading `~`.
    pub fn comparison(self, expr: &Rule<'a, Expr>) -> Rule<'a, Expr> {
        recursive(|comparison| {
            let operand = recursive(|operand| {
                let not =
                    after(Token::Not, comparison.boxed().map(Box::new).boxed()).map(ExprKind::Not);
                let negate = after(Token::Minus, operand.boxed());
                let negate = negate.map(Box::new).map(ExprKind::Negate);
                self.nested(self.located(choice((self.primary(expr), not, negate)).boxed()))
            });
            let order = among(&[Token::Lt, Token::Le, Token::Gt, Token::Ge, Token::In]);
            let order = order.or(self.word("is").to(Operator::Is)).boxed();
            self.chain(self.chain(self.sum(operand.boxed()), order), among(&[Token::Eq, Token::Ne]))
        })
        .boxed()
    }

    fn sum(self, operand: Rule<'a, Expr>) -> Rule<'a, Expr> {
        let product = self.chain(operand, among(&[Token::Times, Token::Divide, Token::Remainder]));
        self.chain(product, among(&[Token::Plus, Token::Minus]))
    }

    /// The size in a type. It has no comparison, since an initial value may follow.
    pub(super) fn size(self, expr: &Rule<'a, Expr>) -> Rule<'a, Expr> {
        let call = self.name().then(parens(list(expr.clone())));
        let operand = choice([
            call.map(|(name, arguments)| ExprKind::Call(name, arguments)).boxed(),
            self.name().map(|name| name.as_expr().kind).boxed(),
            self.number(),
            parens(expr.clone()).map(|inner| ExprKind::Parens(inner.into())).boxed(),
            Self::conditional(expr),
        ]);
        let operand = self.located(operand.boxed());
        let negated = after(Token::Minus, operand.clone()).map(|it| ExprKind::Negate(it.into()));
        self.sum(operand.or(self.located(negated.boxed())).boxed())
    }

    fn number(self) -> Rule<'a, ExprKind> {
        (just(Token::Number).to_span())
            .map(move |at: SimpleSpan| ExprKind::Number(self.tokens.text(at.start).parse().ok()))
            .boxed()
    }

    fn conditional(expr: &Rule<'a, Expr>) -> Rule<'a, ExprKind> {
        conditional(expr, expr)
            .map(|(condition, then, otherwise)| ExprKind::If { condition, then, otherwise })
            .boxed()
    }

    fn located(self, kind: Rule<'a, ExprKind>) -> Rule<'a, Expr> {
        kind.map_with(move |kind, extra| Expr { kind, span: self.span(extra.span()) }).boxed()
    }

    fn chain(self, operand: Rule<'a, Expr>, operator: Rule<'a, Operator>) -> Rule<'a, Expr> {
        let link = (self.spanned(operator.clone()).then(operand.clone()))
            .map(|((operator, span), operand)| Link { operator, span, operand });
        let join = |(first, links): (Expr, Vec<Link>)| match links.last() {
            None => first,
            Some(last) => Expr {
                span: first.span.to(last.operand.span),
                kind: ExprKind::Chain(first.into(), links),
            },
        };
        // An operator whose operand has an error must not be left to the `~` or quantifier around,
        // which would try it again.
        operand.then(link.repeated().collect()).then_ignore(operator.not()).map(join).boxed()
    }

    fn primary(self, expr: &Rule<'a, Expr>) -> Rule<'a, ExprKind> {
        let ty = self.ty(expr);
        let truth = one_of([Token::True, Token::False]).map(|t| ExprKind::Truth(t == Token::True));
        let is_count = |tokens: &Tokens, at: usize| {
            tokens.is_word(at, "count") && tokens.kinds().get(at + 2) == Some(&Token::In)
        };
        let quantifier = choice((
            just(Token::Forall).to(Quantifier::Forall),
            just(Token::Exists).to(Quantifier::Exists),
            self.only_where(is_count, any().to(Quantifier::Count).boxed()),
        ));
        let quantified = (quantifier.then(self.binder(expr, &ty)).then(expr.clone().map(Box::new)))
            .map(|((quantifier, binder), body)| ExprKind::Quantified { quantifier, binder, body });
        let bracket = parens(expr.clone().then(after(Token::Colon, ty.clone()).or_not()).boxed());
        let bracket = bracket.map(|(inner, ty)| match ty {
            Some(ty) => ExprKind::Typed(inner.into(), ty.into()),
            None => ExprKind::Parens(inner.into()),
        });
        let call = self.name().then(self.arguments(expr, &ty));
        let call = call.map(|(name, arguments)| ExprKind::Call(name, arguments));
        let closed = self.located(choice((call, bracket, Self::conditional(expr))).boxed());
        let elements = expr.clone().separated_by(just(Token::Comma)).collect();
        let collection = elements.delimited_by(just(Token::OpenCurly), just(Token::CloseCurly));
        choice([
            quantified.boxed(),
            closed.then(self.selectors(expr)).map(selected).boxed(),
            self.located(self.named(expr)).then(self.fields(expr)).map(selected).boxed(),
            self.number().or(truth).boxed(),
            collection.map(ExprKind::Collection).boxed(),
        ])
        .boxed()
    }

    /// A name with its mark and indices. `?` may also follow the indices.
    fn named(self, expr: &Rule<'a, Expr>) -> Rule<'a, ExprKind> {
        let mark = just(Token::Prime).to(Mark::Prime).or(just(Token::Query).to(Mark::Query));
        let unmarked = (indices(expr).then(just(Token::Query).or_not()))
            .map(|(indices, query)| (query.map_or(Mark::None, |_| Mark::Query), indices));
        (self.name().then(mark.then(indices(expr)).or(unmarked)))
            .map(|(name, (mark, indices))| ExprKind::Name { name, mark, indices })
            .boxed()
    }

    /// `(a, b)`. An argument may be a type, or have a label.
    pub(super) fn arguments(
        self,
        expr: &Rule<'a, Expr>,
        ty: &Rule<'a, Type>,
    ) -> Rule<'a, Vec<Expr>> {
        let ty = self.only_where(starts_type, ty.clone()).map(|ty| ExprKind::Type(ty.into()));
        let value = self.only_where(|tokens, at| !starts_type(tokens, at), expr.clone());
        let label = self.name().then_ignore(just(Token::Colon)).or_not();
        let labelled = label.then(value).map(|(label, value)| match label {
            None => value,
            Some(label) => Expr {
                span: label.span.to(value.span),
                kind: ExprKind::Labelled(label, value.into()),
            },
        });
        parens(list(self.located(ty.boxed()).or(labelled).boxed()))
    }
}

fn selected((whole, selectors): (Expr, Vec<(Selector, Span)>)) -> ExprKind {
    let select = |whole: Expr, (selector, end): (Selector, Span)| Expr {
        span: whole.span.to(end),
        kind: ExprKind::Selected(whole.into(), selector.into()),
    };
    selectors.into_iter().fold(whole, select).kind
}
