//! The parser. Every rule is boxed, which keeps compile times short.

mod composition;
mod expr;
mod failure;
mod items;
mod leaf;
mod lemma;
mod process;
mod slips;
mod statement;
mod types;

use std::cell::{Cell, OnceCell};

use chumsky::prelude::*;
use rustc_hash::FxHashSet;

pub use failure::Failure;

use super::ast::{Expr, Item, Mapping, ModuleExpr, Name, Place, Selector};
use super::{Token, Tokens};
use crate::diagnostic::{Diagnostic, Log, codes};
use crate::limits;
use crate::source::Span;

/// The context is the depth of nesting.
pub type Extra = extra::Full<Failure, (), usize>;
pub type Rule<'a, T> = Boxed<'a, 'a, &'a [Token], T, Extra>;

/// Makes the rules for one text. Other grammars can build on them, through [`parse`].
#[derive(Clone, Copy)]
pub struct Grammar<'a> {
    tokens: &'a Tokens,
    budget: &'a Budget,
}

/// Bounds the backtracking of every grammar, however its alternatives overlap.
struct Budget {
    /// How often a nested rule may still be entered.
    readings: Cell<usize>,
    /// The first limit that was passed. From then on, every nested rule fails at once.
    passed: OnceCell<Diagnostic>,
}

/// Runs a rule on all the tokens. After an error, the result lacks the parts that were skipped.
pub fn parse<T>(
    tokens: &Tokens,
    log: &mut Log,
    rule: impl for<'a> FnOnce(Grammar<'a>) -> Rule<'a, T>,
) -> Option<T> {
    const SHORT_TEXT: usize = 1000;
    let readings = limits::READINGS.most * (tokens.kinds().len() + SHORT_TEXT);
    let budget = Budget { readings: readings.into(), passed: OnceCell::new() };
    let rule = rule(Grammar { tokens, budget: &budget });
    let (output, failures) = rule.parse(tokens.kinds()).into_output_errors();
    if let Some(error) = budget.passed.get() {
        log.add(error.clone());
        return None;
    }
    // A keyword that was taken for a name is one slip, however often the name is used.
    let is_new = |seen: &mut FxHashSet<_>, it: &Failure| {
        it.keyword_as_name(tokens).is_none_or(|keyword| seen.insert(keyword))
    };
    let mut keywords = FxHashSet::default();
    for failure in failures.iter().filter(|it| is_new(&mut keywords, it)) {
        if log.should_stop() {
            break;
        }
        log.add(failure.explain(tokens));
    }
    output
}

pub fn file(tokens: &Tokens, log: &mut Log) -> Option<Vec<Item>> {
    let heading = [Token::Module, Token::Name, Token::Name];
    let mut windows = tokens.kinds().windows(3).enumerate();
    if let Some((at, _)) = windows.find(|(at, w)| *w == heading && tokens.text(at + 2) == "is") {
        log.add(
            Diagnostic::error(codes::JMOCHA, "this file is in the dialect of jMocha")
                .label(tokens.span(at..at + 3), "`module … is` is jMocha's")
                .help(
                    "refine reads Mocha 1.0: drop `is`, and close with `endatom` and `endmodule`",
                ),
        );
        return None;
    }
    parse(tokens, log, |grammar| grammar.file())
}

pub fn expr(tokens: &Tokens, log: &mut Log) -> Option<Expr> {
    parse(tokens, log, |grammar| grammar.expr())
}

pub fn mappings(tokens: &Tokens, log: &mut Log) -> Option<Vec<Mapping>> {
    parse(tokens, log, |grammar| grammar.mappings(&grammar.expr()))
}

pub fn module_expr(tokens: &Tokens, log: &mut Log) -> Option<ModuleExpr> {
    parse(tokens, log, |grammar| grammar.module_expr())
}

impl<'a> Grammar<'a> {
    /// The place of the tokens that a rule has matched.
    pub fn span(self, tokens: SimpleSpan) -> Span {
        self.tokens.span(tokens.into_range())
    }

    pub fn name(self) -> Rule<'a, Name> {
        let name = move |at: SimpleSpan| Name {
            text: self.tokens.text(at.start).into(),
            span: self.span(at),
        };
        one_of(Token::NAMES).to_span().map(name).boxed()
    }

    /// A word that is a keyword only here.
    pub fn word(self, word: &'static str) -> Rule<'a, ()> {
        let check = move |at: SimpleSpan, _| match self.tokens.is_word(at.start, word) {
            true => Ok(()),
            false => Err(Failure::for_word(at.start, word)),
        };
        any().to_span().try_map(check).boxed()
    }

    pub fn after_word<T: 'a>(self, word: &'static str, rule: Rule<'a, T>) -> Rule<'a, T> {
        self.word(word).ignore_then(rule).boxed()
    }

    /// The rule, where `test` is true of the position of its first token. No other is tried.
    fn only_where<T: 'a>(
        self,
        test: impl Fn(&Tokens, usize) -> bool + Clone + 'a,
        rule: Rule<'a, T>,
    ) -> Rule<'a, T> {
        let check = move |at: SimpleSpan, _| match test(self.tokens, at.start) {
            true => Ok(()),
            false => Err(Failure::at(at.start)),
        };
        any().to_span().try_map(check).rewind().ignore_then(rule).boxed()
    }

    /// A text in quotes, without them.
    pub fn text(self) -> Rule<'a, Name> {
        let text = move |at: SimpleSpan| Name {
            text: self.tokens.text(at.start).trim_matches('"').into(),
            span: self.span(at),
        };
        just(Token::Text).to_span().map(text).boxed()
    }

    pub fn spanned<T: 'a>(self, rule: Rule<'a, T>) -> Rule<'a, (T, Span)> {
        rule.map_with(move |value, extra| (value, self.span(extra.span()))).boxed()
    }

    /// The rule, one level deeper. Every recursion of the grammar passes through this.
    pub fn nested<T: 'a>(self, rule: Rule<'a, T>) -> Rule<'a, T> {
        let guard = empty::<&'a [Token], Extra>().try_map_with(move |(), extra| {
            let Budget { readings, passed } = self.budget;
            let limit = match readings.get().checked_sub(1) {
                None => limits::READINGS,
                Some(left) if *extra.ctx() <= limits::NESTING.most && passed.get().is_none() => {
                    readings.set(left);
                    return Ok(());
                }
                Some(_) => limits::NESTING,
            };
            let at: SimpleSpan = extra.span();
            passed.get_or_init(|| limit.exceeded_at(self.span(at)));
            Err(Failure::at(at.start))
        });
        guard.ignore_then(map_ctx::<_, _, _, Extra, Extra, _>(|depth| depth + 1, rule)).boxed()
    }

    fn places(self, expr: &Rule<'a, Expr>) -> Rule<'a, Vec<Place>> {
        list(self.place(indices(expr)))
    }

    fn place(self, indices: Rule<'a, Vec<Expr>>) -> Rule<'a, Place> {
        (self.spanned(self.name().then(indices).boxed()))
            .map(|((name, indices), span)| Place { name, indices, span })
            .boxed()
    }

    /// Fields and indices, each with its place. No type is deeper than they are many.
    fn selectors(self, expr: &Rule<'a, Expr>) -> Rule<'a, Vec<(Selector, Span)>> {
        let field = after(Token::Dot, self.name()).map(Selector::Field);
        let selector = field.or(squares(expr.clone()).map(Selector::Index)).boxed();
        self.spanned(selector).repeated().at_most(2 * limits::TYPE_NESTING.most).collect().boxed()
    }

    /// The same behind a name's own indices, where only a field can come first.
    fn fields(self, expr: &Rule<'a, Expr>) -> Rule<'a, Vec<(Selector, Span)>> {
        let selectors = just(Token::Dot).rewind().ignore_then(self.selectors(expr));
        selectors.or_not().map(Option::unwrap_or_default).boxed()
    }

    fn parameters(self) -> Rule<'a, Vec<Name>> {
        parens(list(self.name())).or_not().map(Option::unwrap_or_default).boxed()
    }
}

/// One or more, with commas between.
pub fn list<'a, T: 'a>(item: Rule<'a, T>) -> Rule<'a, Vec<T>> {
    item.separated_by(just(Token::Comma)).at_least(1).collect().boxed()
}

pub fn parens<'a, T: 'a>(inner: Rule<'a, T>) -> Rule<'a, T> {
    inner.delimited_by(just(Token::Open), just(Token::Close)).boxed()
}

pub fn after<'a, T: 'a>(token: Token, rule: Rule<'a, T>) -> Rule<'a, T> {
    just(token).ignore_then(rule).boxed()
}

fn squares<'a, T: 'a>(inner: Rule<'a, T>) -> Rule<'a, T> {
    inner.delimited_by(just(Token::OpenSquare), just(Token::CloseSquare)).boxed()
}

fn indices<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, Vec<Expr>> {
    squares(expr.clone()).repeated().collect().boxed()
}

/// `if condition then branch else branch fi`.
fn conditional<'a, T: 'a>(
    condition: &Rule<'a, Expr>,
    branch: &Rule<'a, T>,
) -> Rule<'a, (Box<Expr>, Box<T>, Box<T>)> {
    (after(Token::If, condition.clone()))
        .then(after(Token::Then, branch.clone()))
        .then(after(Token::Else, branch.clone()))
        .then_ignore(just(Token::Fi))
        .map(|((condition, then), otherwise)| (condition.into(), then.into(), otherwise.into()))
        .boxed()
}

/// Any number of `item`. After an error in one, `skip` passes over it and parsing goes on.
pub fn recovering<'a, T: 'a>(item: Rule<'a, T>, skip: Rule<'a, ()>) -> Rule<'a, Vec<T>> {
    (item.map(Some).recover_with(via_parser(skip.map(|()| None))))
        .repeated()
        .collect::<Vec<_>>()
        .map(|items| items.into_iter().flatten().collect())
        .boxed()
}
