//! Blocks and statements. Two tokens tell a statement's kind, so its word stays usable as a name.

use chumsky::prelude::*;

use super::{Grammar, Rule, after, indices, list, parens};
use crate::model::Level;
use crate::syntax::ast::{Block, Expr, Statement, StatementKind as Kind};
use crate::syntax::{Token, Tokens};

/// Whether the token at `at` is a name that starts an assignment or an issue.
fn starts_place(tokens: &Tokens, at: usize) -> bool {
    use Token::*;
    matches!(tokens.kinds().get(at + 1), Some(Becomes | Bang | OpenSquare | Dot))
}

impl<'a> Grammar<'a> {
    pub(super) fn block(self, expr: &Rule<'a, Expr>) -> Rule<'a, Block> {
        recursive(|block| {
            let semicolon = just(Token::Semicolon);
            let compound = self.compound(expr, &block.boxed()).then_ignore(semicolon.or_not());
            let end = semicolon.or(just(Token::CloseCurly).rewind());
            let statement = compound.or(self.statement(self.simple(expr)).then_ignore(end));
            let statements = statement.repeated().collect();
            let braced = statements.delimited_by(just(Token::OpenCurly), just(Token::CloseCurly));
            let block = self.spanned(braced.boxed());
            self.nested(block.map(|(statements, span)| Block { statements, span }).boxed())
        })
        .boxed()
    }

    fn statement(self, kind: Rule<'a, Kind>) -> Rule<'a, Statement> {
        self.spanned(kind).map(|(kind, span)| Statement { kind, span }).boxed()
    }

    /// A statement that ends in no block.
    fn simple(self, expr: &Rule<'a, Expr>) -> Rule<'a, Kind> {
        let place = self.place(indices(expr));
        let fields = self.fields(expr).map(|all| all.into_iter().map(|(it, _)| it).collect());
        let assigned = fields.then(after(Token::Becomes, Self::value(expr))).map(Ok);
        let issued = just(Token::Bang).ignore_then(parens(expr.clone()).or_not()).map(Err);
        let change = place.clone().then(assigned.or(issued)).map(|(place, how)| match how {
            Ok((selectors, value)) => Kind::Assign(place, selectors, value),
            Err(value) => Kind::Issue(place, value),
        });
        let binding = self.after_word("let", self.name()).then(after(Token::Eq, expr.clone()));
        let no_arguments = just([Token::Open, Token::Close]).to(Vec::new());
        let arguments = no_arguments.or(parens(list(expr.clone()))).or_not();
        let is_call = |tokens: &Tokens, at: usize| !tokens.is_word(at, "assert");
        let call = self.only_where(is_call, self.name().then(arguments).boxed());
        choice([
            self.only_where(starts_place, change.boxed()),
            binding.map(|(name, value)| Kind::Let(name, value)).boxed(),
            self.word("return").map(|()| Kind::Return).boxed(),
            self.after_word("assert", expr.clone()).map(Kind::Assert).boxed(),
            self.after_word("start", place.clone()).map(Kind::Start).boxed(),
            self.after_word("stop", place).map(Kind::Stop).boxed(),
            call.map(|(name, arguments)| Kind::Call(name, arguments.unwrap_or_default())).boxed(),
        ])
        .boxed()
    }

    fn compound(self, expr: &Rule<'a, Expr>, block: &Rule<'a, Block>) -> Rule<'a, Statement> {
        let otherwise = after(Token::Else, block.clone()).or_not().boxed();
        let conditional = recursive(|conditional| {
            let chained = self.statement(self.nested(conditional.boxed()));
            let chained = chained.map(|it| Block { span: it.span, statements: vec![it] });
            let otherwise = after(Token::Else, block.clone().or(chained).boxed()).or_not();
            group((after(Token::If, expr.clone()), block.clone(), otherwise))
                .map(|(condition, then, otherwise)| Kind::If { condition, then, otherwise })
        });
        let binder = self.bare_binder(expr, &self.ty(expr));
        let condition = self.after_word("where", expr.clone()).or_not();
        let choose = group((
            self.after_word("choose", binder.clone()),
            condition,
            block.clone(),
            otherwise.clone(),
        ));
        let options = block.clone().separated_by(self.word("or")).at_least(1).collect().boxed();
        let requirement = |word: &'static str, level: Level, otherwise: Rule<'a, Option<Block>>| {
            group((self.after_word(word, self.text()), block.clone(), otherwise))
                .map(move |(text, then, otherwise)| Kind::Requirement {
                    level,
                    text,
                    then,
                    otherwise,
                })
                .boxed()
        };
        let nothing = || empty().to(None).boxed();
        let kind = choice([
            conditional.boxed(),
            after(Token::For, binder)
                .then(block.clone())
                .map(|(it, body)| Kind::For(it, body))
                .boxed(),
            choose
                .map(|(binder, condition, then, otherwise)| Kind::Choose {
                    binder,
                    condition,
                    then,
                    otherwise,
                })
                .boxed(),
            self.after_word("either", options).map(Kind::Either).boxed(),
            requirement("must", Level::Must, nothing()),
            requirement("may", Level::May, nothing()),
            requirement("should", Level::Should, otherwise),
        ]);
        self.statement(kind.boxed())
    }
}
