//! Expressions and types.

use chumsky::prelude::*;

use super::{Grammar, Rule, after, conditional, indices, list, parens, squares};
use crate::model::BinaryOp;
use crate::syntax::Token;
use crate::syntax::ast::{
    Binder, Expr, ExprKind, Link, Mark, Operator, Quantifier, Type, TypeKind,
};

fn operator(token: Token) -> Operator {
    Operator::Binary(match token {
        Token::Times => return Operator::Times,
        Token::Divide => return Operator::Divide,
        Token::Remainder => return Operator::Remainder,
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

impl<'a> Grammar<'a> {
    pub fn expr(self) -> Rule<'a, Expr> {
        recursive(|expr| {
            let comparison = self.comparison(&expr.boxed());
            let logic = self.chain(comparison, &[Token::And, Token::Or, Token::Xor]);
            self.chain(logic, &[Token::Implies, Token::Iff])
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
            let product = &[Token::Times, Token::Divide, Token::Remainder];
            let product = self.chain(operand.boxed(), product);
            let sum = self.chain(product, &[Token::Plus, Token::Minus]);
            let order = self.chain(sum, &[Token::Lt, Token::Le, Token::Gt, Token::Ge]);
            self.chain(order, &[Token::Eq, Token::Ne])
        })
        .boxed()
    }

    fn located(self, kind: Rule<'a, ExprKind>) -> Rule<'a, Expr> {
        kind.map_with(move |kind, extra| Expr { kind, span: self.span(extra.span()) }).boxed()
    }

    fn chain(self, operand: Rule<'a, Expr>, operators: &'static [Token]) -> Rule<'a, Expr> {
        let link = (one_of(operators)
            .map_with(move |token, extra| (token, self.span(extra.span()))))
        .then(operand.clone())
        .map(|((token, span), operand)| Link { operator: operator(token), span, operand });
        let join = |(first, links): (Expr, Vec<Link>)| match links.last() {
            None => first,
            Some(last) => Expr {
                span: first.span.to(last.operand.span),
                kind: ExprKind::Chain(first.into(), links),
            },
        };
        // An operator whose operand has an error must not be left to the `~` or quantifier around,
        // which would try it again.
        operand
            .then(link.repeated().collect())
            .then_ignore(one_of(operators).not())
            .map(join)
            .boxed()
    }

    fn primary(self, expr: &Rule<'a, Expr>) -> Rule<'a, ExprKind> {
        let ty = self.ty(expr);
        let number = (just(Token::Number).to_span())
            .map(move |at: SimpleSpan| ExprKind::Number(self.tokens.text(at.start).parse().ok()));
        let truth = one_of([Token::True, Token::False]).map(|t| ExprKind::Truth(t == Token::True));
        let choose = conditional(expr, expr).map(|(condition, then, otherwise)| ExprKind::If {
            condition,
            then,
            otherwise,
        });
        let quantified = (one_of([Token::Forall, Token::Exists]))
            .map(
                |token| {
                    if token == Token::Forall { Quantifier::Forall } else { Quantifier::Exists }
                },
            )
            .then(self.binder(&ty))
            .then(expr.clone().map(Box::new))
            .map(|((quantifier, binder), body)| ExprKind::Quantified { quantifier, binder, body });
        let bracket = parens(expr.clone().then(after(Token::Colon, ty).or_not()).boxed());
        let bracket = bracket.map(|(inner, ty)| match ty {
            Some(ty) => ExprKind::Typed(inner.into(), ty.into()),
            None => ExprKind::Parens(inner.into()),
        });
        let indexable = self.located(bracket.or(choose).boxed());
        let indexed = indexable.then(squares(expr.clone()).or_not()).map(|(word, bit)| match bit {
            Some(bit) => ExprKind::Bit(word.into(), bit.into()),
            None => word.kind,
        });
        choice([quantified.boxed(), self.named(expr), number.or(truth).boxed(), indexed.boxed()])
            .boxed()
    }

    /// A call, or a name with its mark and indices. `?` may also follow the indices.
    fn named(self, expr: &Rule<'a, Expr>) -> Rule<'a, ExprKind> {
        let call = self.name().then(parens(list(expr.clone())));
        let mark = just(Token::Prime).to(Mark::Prime).or(just(Token::Query).to(Mark::Query));
        let unmarked = (indices(expr).then(just(Token::Query).or_not()))
            .map(|(indices, query)| (query.map_or(Mark::None, |_| Mark::Query), indices));
        let variable = (self.name().then(mark.then(indices(expr)).or(unmarked)))
            .map(|(name, (mark, indices))| ExprKind::Name { name, mark, indices });
        call.map(|(name, arguments)| ExprKind::Call(name, arguments)).or(variable).boxed()
    }

    /// `name in domain :`.
    pub fn binder(self, ty: &Rule<'a, Type>) -> Rule<'a, Box<Binder>> {
        (self.name().then(after(Token::In, ty.clone())).then_ignore(just(Token::Colon)))
            .map(|(name, domain)| Box::new(Binder { name, domain }))
            .boxed()
    }

    pub fn ty(self, expr: &Rule<'a, Expr>) -> Rule<'a, Type> {
        recursive(|ty| {
            let ty = ty.map(Box::new).boxed();
            let expr = expr.clone().map(Box::new).boxed();
            let members = list(self.name());
            let members = members.delimited_by(just(Token::OpenCurly), just(Token::CloseCurly));
            let range = parens(expr.clone().then(after(Token::Dots, expr.clone())).boxed());
            let array = after(Token::Array, ty.clone()).then(after(Token::Of, ty));
            let kind = choice([
                just(Token::Bool).to(TypeKind::Bool).boxed(),
                just(Token::Event).to(TypeKind::Event).boxed(),
                self.name().map(TypeKind::Named).boxed(),
                members.map(TypeKind::Enum).boxed(),
                range.map(|(low, high)| TypeKind::Range(low, high)).boxed(),
                after(Token::Bitvector, expr).map(TypeKind::Bitvector).boxed(),
                array.map(|(index, element)| TypeKind::Array { index, element }).boxed(),
            ]);
            self.nested(self.spanned(kind.boxed()).map(|(kind, span)| Type { kind, span }).boxed())
        })
        .boxed()
    }
}
