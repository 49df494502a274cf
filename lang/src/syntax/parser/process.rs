//! What stands between `process P` and `endprocess`.

use chumsky::prelude::*;

use super::{Grammar, Rule, indices, list, parens, recovering};
use crate::model::Strength;
use crate::syntax::ast::{Block, Decl, Expr, Handler, Macro, Procedure, Process, ProcessAction};
use crate::syntax::{Landmark, Token, Tokens};

enum Member {
    Decls(Vec<Decl>),
    Macro(Macro),
    Procedure(Procedure),
    Action(ProcessAction),
    Handler(Handler),
}

/// Whether its end is here, or what can only follow an end that was left out.
fn ends_process(tokens: &Tokens, at: usize) -> bool {
    let is_unclosed = || tokens.landmarks_around(at)[1] != Some(Landmark::End);
    tokens.landmark(at).is_some()
        || tokens.is_at_margin(at) && is_unclosed() && !is_member_word(tokens, at)
}

fn is_member_word(tokens: &Tokens, at: usize) -> bool {
    const WORDS: [&str; 10] = [
        "private",
        "interface",
        "external",
        "shared",
        "def",
        "proc",
        "fair",
        "strong",
        "action",
        "on",
    ];
    WORDS.contains(&tokens.text(at))
}

/// Whether parsing can go on here after an error, which may have left a block open.
fn resumes(tokens: &Tokens, at: usize) -> bool {
    let is_named =
        at + 1 < tokens.kinds().len() && tokens.text(at + 1).starts_with(char::is_alphabetic);
    let is_first = tokens.starts_line(at) || tokens.kinds()[at - 1] == Token::CloseCurly;
    ends_process(tokens, at) || is_member_word(tokens, at) && is_named && is_first
}

impl<'a> Grammar<'a> {
    /// What follows a process's heading.
    pub(super) fn process(self, expr: &Rule<'a, Expr>) -> Rule<'a, Process> {
        let block = self.block(expr);
        let procedure =
            group((self.after_word("proc", self.name()), self.parameters(), block.clone()))
                .map(|(name, parameters, block)| Procedure { name, parameters, block });
        let member = choice([
            self.decls(expr).map(Member::Decls).boxed(),
            self.macro_definition(expr).map(Member::Macro).boxed(),
            procedure.map(Member::Procedure).boxed(),
            self.action(expr, &block).map(Member::Action).boxed(),
            self.handler(expr, &block).map(Member::Handler).boxed(),
        ]);
        let is_boundary =
            |tokens: &Tokens, at| ends_process(tokens, at) || is_member_word(tokens, at);
        let token = any().ignored().boxed();
        // A member that stops short has the error of what follows.
        let boundary = self.only_where(is_boundary, empty().boxed());
        let member = member.then_ignore(boundary.or(end()));
        let skip = (self.only_where(|tokens, at| !ends_process(tokens, at), token.clone()))
            .then_ignore(self.only_where(|tokens, at| !resumes(tokens, at), token).repeated());
        let wrong_end = just(Token::EndModule).or_not().ignored();
        let gather = |mut process: Process, member: Member| {
            match member {
                Member::Decls(decls) => process.decls.extend(decls),
                Member::Macro(it) => process.macros.push(it),
                Member::Procedure(it) => process.procedures.push(it),
                Member::Action(it) => process.actions.push(it),
                Member::Handler(it) => process.handlers.push(it),
            }
            process
        };
        recovering(member.boxed(), skip.boxed())
            .then_ignore(self.word("endprocess").recover_with(via_parser(wrong_end)))
            .map(move |members| members.into_iter().fold(Process::default(), gather))
            .boxed()
    }

    fn action(self, expr: &Rule<'a, Expr>, block: &Rule<'a, Block>) -> Rule<'a, ProcessAction> {
        let strength = self.word("strong").to(Strength::Strong).or(empty().to(Strength::Weak));
        let fairness = strength.then_ignore(self.word("fair")).or_not();
        let parameters = parens(list(self.bare_binder(expr, &self.ty(expr))));
        let heading = group((
            fairness,
            self.after_word("action", self.name()),
            parameters.or_not().map(Option::unwrap_or_default),
        ));
        let after = self.after_word("after", self.place(indices(expr))).or_not();
        let when = self.after_word("when", expr.clone()).or_not();
        group((self.spanned(heading.boxed()), after, when, block.clone()))
            .map(|(((fairness, name, parameters), heading), after, when, block)| ProcessAction {
                fairness,
                name,
                parameters,
                after,
                when,
                block,
                heading,
            })
            .boxed()
    }

    fn handler(self, expr: &Rule<'a, Expr>, block: &Rule<'a, Block>) -> Rule<'a, Handler> {
        let heading =
            self.after_word("on", self.place(indices(expr))).then(parens(self.name()).or_not());
        let when = self.after_word("when", expr.clone()).or_not();
        group((self.spanned(heading.boxed()), when, block.clone()))
            .map(|(((event, value), heading), when, block)| Handler {
                event,
                value,
                when,
                block,
                heading,
            })
            .boxed()
    }
}
