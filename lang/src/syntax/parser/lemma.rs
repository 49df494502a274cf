//! Lemmas. Their words are no keywords, so they all stay usable as names.

use chumsky::prelude::*;

use super::{Grammar, Rule, after, list, parens};
use crate::syntax::Token;
use crate::syntax::ast::{Citation, Expr, Induction, Lemma, Name, Step};

impl<'a> Grammar<'a> {
    pub(super) fn lemma(self, expr: &Rule<'a, Expr>) -> Rule<'a, Lemma> {
        let module = self.module_expr();
        let step = self.after_word("by", self.step(expr)).or_not();
        (self.after_word("lemma", self.name()))
            .then(after(Token::Colon, module.clone()))
            .then(self.name())
            .then(module)
            .then(self.after_word("under", self.name()).or_not())
            .then(step.map(|step| step.unwrap_or(Step::Check)))
            .map(|(((((name, imp), verb), spec), relation), step)| Lemma {
                name,
                imp,
                verb,
                spec,
                relation,
                step,
            })
            .boxed()
    }

    fn step(self, expr: &Rule<'a, Expr>) -> Rule<'a, Step> {
        let next_item = choice((
            self.after_word("lemma", self.name()).ignored(),
            self.name().then(just(Token::Becomes)).ignored(),
        ));
        let cited = next_item.not().ignore_then(self.name());
        let citation = self.spanned(cited.then(parens(list(expr.clone())).or_not()).boxed());
        let citations = list(
            citation
                .map(|((name, sizes), span)| Citation {
                    name,
                    sizes: sizes.unwrap_or_default(),
                    span,
                })
                .boxed(),
        );
        let induction = (self.after_word("on", list(self.name())))
            .then(self.after_word("invariant", self.module_expr()).or_not())
            .then(self.after_word("from", citations.clone()).or_not())
            .map(|((sizes, invariant), from)| {
                Step::Induction(Induction { sizes, invariant, from: from.unwrap_or_default() })
            });
        let hyphenated = self.name().then(after(Token::Minus, self.name()).or_not());
        let rule = hyphenated.map(|(first, second)| match second {
            Some(second) => Name {
                text: format!("{}-{}", first.text, second.text).into(),
                span: first.span.to(second.span),
            },
            None => first,
        });
        choice([
            self.after_word("check", empty().to(Step::Check).boxed()),
            self.after_word("witness", self.module_expr().map(Step::Witness).boxed()),
            self.after_word("induction", induction.boxed()),
            (rule.then(citations.or_not()))
                .map(|(rule, cited)| Step::From(rule, cited.unwrap_or_default()))
                .boxed(),
        ])
        .boxed()
    }
}
