//! The top level of a file.

use chumsky::prelude::*;
use itertools::Itertools;

use super::{Grammar, Rule, after, list, parens, recovering};
use crate::syntax::ast::{Body, Definition, Expr, Item, Macro};
use crate::syntax::{Landmark, Token, Tokens};

impl<'a> Grammar<'a> {
    pub fn file(self) -> Rule<'a, Vec<Item>> {
        // Within a module, such a line is an assignment.
        let is_outside = move |at: &SimpleSpan| match self.tokens.landmarks_around(at.start) {
            [_, Some(Landmark::End)] => false,
            [Some(Landmark::Module | Landmark::Process), _] => self.tokens.is_at_margin(at.start),
            _ => self.tokens.starts_line(at.start),
        };
        let opens = |tokens: &Tokens, at| tokens.landmark(at).is_some_and(|it| it != Landmark::End);
        let resume = choice((
            self.only_where(opens, empty().boxed()),
            just(Token::Type).then(self.name()).then(just(Token::Colon)).ignored(),
            (one_of(Token::NAMES).to_span().filter(is_outside))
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
        let parameter = just(Token::Type).or_not().map(|it| it.is_some()).then(self.name());
        let parameters = parens(list(parameter.boxed())).or_not().map(Option::unwrap_or_default);
        let heading = self.name().then(parameters).boxed();
        let no_bracket = none_of([Token::Open, Token::OpenCurly]).ignored().or(end()).rewind();
        let process = self.after_word("process", heading.clone()).then_ignore(no_bracket);
        let process = process.then(self.process(&expr).map(Body::Process));
        let leaf = after(Token::Module, heading.clone()).then(self.leaf(&expr).map(Body::Leaf));
        let composed = heading.then(after(Token::Becomes, self.module_expr()).map(Body::Composed));
        let definition = choice((leaf, process, composed)).map(|((name, written), body)| {
            let type_parameters = written.iter().positions(|(is_type, _)| *is_type).collect();
            let parameters = written.into_iter().map(|(_, name)| name).collect();
            Item::Definition(Definition { name, parameters, type_parameters, body }.into())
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
