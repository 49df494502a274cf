//! Module expressions.

use chumsky::prelude::*;

use super::{Grammar, Rule, after, conditional, parens, squares};
use crate::syntax::Token;
use crate::syntax::ast::{Expr, ModuleExpr, ModuleExprKind as Kind};

impl<'a> Grammar<'a> {
    pub fn module_expr(self) -> Rule<'a, ModuleExpr> {
        let expr = self.expr();
        recursive(|whole| {
            let places = self.places(&expr);
            let renaming = squares(places.clone().then(after(Token::Becomes, places)).boxed());
            let term = self.spanned(self.module_term(&whole.boxed(), &expr));
            let renamed = term.then(self.spanned(renaming).or_not()).map(|((kind, span), ren)| {
                let inner = ModuleExpr { kind, span };
                let Some(((old, new), end)) = ren else { return inner };
                ModuleExpr {
                    kind: Kind::Rename { inner: inner.into(), old, new },
                    span: span.to(end),
                }
            });
            let parts = self.nested(renamed.boxed()).separated_by(just(Token::Parallel));
            self.spanned(parts.at_least(1).collect().boxed()).map(|(parts, span): (Vec<_>, _)| {
                match <[ModuleExpr; 1]>::try_from(parts) {
                    Ok([only]) => only,
                    Err(parts) => ModuleExpr { kind: Kind::Parallel(parts), span },
                }
            })
        })
        .boxed()
    }

    fn module_term(self, whole: &Rule<'a, ModuleExpr>, expr: &Rule<'a, Expr>) -> Rule<'a, Kind> {
        let (inner, ty) = (whole.clone().map(Box::new).boxed(), self.ty(expr));
        let hide = (after(Token::Hide, self.places(expr)).then(after(Token::In, inner.clone())))
            .then_ignore(just(Token::EndHide));
        let family = (after(Token::For, self.binder(expr, &ty)).then(inner.clone()))
            .then_ignore(just(Token::EndFor));
        // `next(` is never a use: else a fault deep within would be parsed twice at each level.
        let plain = just(Token::Next).then(just(Token::Open)).not();
        let instance = plain.ignore_then(self.name()).then(self.arguments(expr, &ty).or_not());
        choice([
            after(Token::Next, parens(inner.clone())).map(Kind::Next).boxed(),
            family.map(|(binder, body)| Kind::For(binder, body)).boxed(),
            parens(inner).map(Kind::Parens).boxed(),
            hide.map(|(places, body)| Kind::Hide(places, body)).boxed(),
            (conditional(expr, whole))
                .map(|(condition, then, otherwise)| Kind::If { condition, then, otherwise })
                .boxed(),
            instance
                .map(|(name, arguments)| Kind::Use(name, arguments.unwrap_or_default()))
                .boxed(),
        ])
        .boxed()
    }
}
