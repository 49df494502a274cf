//! The top level of a file.

use chumsky::prelude::*;

use super::{Grammar, Rule, after, recovering};
use crate::syntax::Token;
use crate::syntax::ast::{Body, Definition, Expr, Item, Macro};

impl<'a> Grammar<'a> {
    pub fn file(self) -> Rule<'a, Vec<Item>> {
        let starts_line = move |at: &SimpleSpan| self.tokens.starts_line(at.start);
        let resume = choice((
            one_of([Token::Module, Token::Type]).ignored(),
            (one_of(Token::NAMES).to_span().filter(starts_line))
                .then(just(Token::Becomes))
                .ignored(),
        ));
        let skip = any().then(any().and_is(resume.not()).repeated());
        recovering(self.item(), skip.ignored().boxed())
    }

    pub fn item(self) -> Rule<'a, Item> {
        let expr = self.expr();
        let constant = after(Token::Const, self.name()).then(after(Token::Eq, expr.clone()));
        let ty = after(Token::Type, self.name()).then(after(Token::Colon, self.ty(&expr)));
        let heading = self.name().then(self.parameters()).boxed();
        let leaf = after(Token::Module, heading.clone()).then(self.leaf(&expr).map(Body::Leaf));
        let composed = heading.then(after(Token::Becomes, self.module_expr()).map(Body::Composed));
        let definition = (leaf.or(composed)).map(|((name, parameters), body)| {
            Item::Definition(Definition { name, parameters, body }.into())
        });
        let item = choice([
            after(Token::Import, self.text()).map(Item::Import).boxed(),
            constant.map(|(name, value)| Item::Const(name, value)).boxed(),
            self.macro_definition(&expr).map(|definition| Item::Macro(definition.into())).boxed(),
            ty.map(|(name, ty)| Item::Type(name, ty)).boxed(),
            self.lemma(&expr).map(|lemma| Item::Lemma(lemma.into())).boxed(),
            definition.boxed(),
        ]);
        // An item that stops short, as before a broken renaming, has the error of what follows.
        let symbols = [Token::OpenSquare, Token::Open, Token::Parallel];
        item.then_ignore(none_of(symbols).ignored().or(end()).rewind()).boxed()
    }

    pub(super) fn macro_definition(self, expr: &Rule<'a, Expr>) -> Rule<'a, Macro> {
        (after(Token::Def, self.name()).then(self.parameters()))
            .then(after(Token::Eq, expr.clone()))
            .map(|((name, parameters), body)| Macro { name, parameters, body })
            .boxed()
    }
}
