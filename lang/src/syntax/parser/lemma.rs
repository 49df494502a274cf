//! Lemmas. Their words are no keywords, so they all stay usable as names.

use chumsky::prelude::*;

use super::{Grammar, Rule, after, list, parens};
use crate::syntax::Token;
use crate::syntax::ast::{Citation, Expr, Induction, Lemma, Mapping, Name, Step};

impl<'a> Grammar<'a> {
    pub(super) fn lemma(self, expr: &Rule<'a, Expr>) -> Rule<'a, Lemma> {
        let module = self.module_expr();
        let step = self.after_word("by", self.step(expr)).or_not();
        let assumed = self
            .after_word("assuming", self.citations(expr))
            .or_not()
            .map(Option::unwrap_or_default);
        let invariant = (self.word("satisfies").rewind().ignore_then(self.name()))
            .then(expr.clone())
            .then(assumed.clone())
            .map(|((verb, condition), assumed)| {
                (verb, None, None, assumed, Step::Invariant(condition))
            });
        let refinement = (self.word("satisfies").not().ignore_then(self.name()))
            .then(module.clone())
            .then(self.after_word("under", self.name()).or_not())
            .then(assumed)
            .then(step.map(|step| step.unwrap_or(Step::Check)))
            .map(|((((verb, spec), relation), assumed), step)| {
                (verb, Some(spec), relation, assumed, step)
            });
        (self.after_word("lemma", self.name()))
            .then(after(Token::Colon, module))
            .then(refinement.or(invariant))
            .map(|((name, imp), (verb, spec, relation, assumed, step))| {
                let spec = spec.unwrap_or_else(|| imp.clone());
                Lemma { name, imp, verb, spec, relation, assumed, step }
            })
            .boxed()
    }

    pub(super) fn mappings(self, expr: &Rule<'a, Expr>) -> Rule<'a, Vec<Mapping>> {
        let mapping = self.name().then(after(Token::Eq, expr.clone()));
        list(mapping.map(|(target, value)| Mapping { target, value }).boxed())
    }

    fn citations(self, expr: &Rule<'a, Expr>) -> Rule<'a, Vec<Citation>> {
        let next_item = choice((
            self.after_word("lemma", self.name()).ignored(),
            self.name().then(just(Token::Becomes)).ignored(),
        ));
        let cited = next_item.not().ignore_then(self.name());
        let citation = self.spanned(cited.then(parens(list(expr.clone())).or_not()).boxed());
        list(
            citation
                .map(|((name, sizes), span)| Citation {
                    name,
                    sizes: sizes.unwrap_or_default(),
                    span,
                })
                .boxed(),
        )
    }

    fn step(self, expr: &Rule<'a, Expr>) -> Rule<'a, Step> {
        let citations = self.citations(expr);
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
            self.after_word("map", self.mappings(expr).map(Step::Map).boxed()),
            self.after_word("induction", induction.boxed()),
            (rule.then(citations.or_not()))
                .map(|(rule, cited)| Step::From(rule, cited.unwrap_or_default()))
                .boxed(),
        ])
        .boxed()
    }
}
