//! What stands between `process P` and `endprocess`.

use chumsky::prelude::*;

use super::{Grammar, Rule, indices, list, parens, recovering};
use crate::model::Strength;
use crate::syntax::ast::{Block, Decl, Expr, Handler, Macro, Procedure, Process, ProcessAction};
use crate::syntax::{Token, Tokens};

enum Member {
    Decls(Vec<Decl>),
    Macro(Macro),
    Procedure(Procedure),
    Action(ProcessAction),
    Handler(Handler),
}

fn ends_process(tokens: &Tokens, at: usize) -> bool {
    tokens.is_word(at, "endprocess")
        || matches!(tokens.kinds()[at], Token::Module | Token::EndModule)
        || tokens.is_word(at, "process") && tokens.starts_line(at)
}

fn starts_member(tokens: &Tokens, at: usize) -> bool {
    use Token::*;
    let is_word = |word: &str| tokens.is_word(at, word);
    matches!(tokens.kinds()[at], Private | Interface | External)
        || (tokens.kinds()[at] == Def
            || ["shared", "proc", "fair", "strong", "action", "on"].into_iter().any(is_word))
            && tokens.kinds().get(at + 1).is_some_and(|next| Token::NAMES.contains(next))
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
            |tokens: &Tokens, at| ends_process(tokens, at) || starts_member(tokens, at);
        let token = any().ignored().boxed();
        // A member that stops short has the error of what follows.
        let boundary = self.only_where(is_boundary, empty().boxed());
        let member = member.then_ignore(boundary.or(end()));
        let skip = (self.only_where(|tokens, at| !ends_process(tokens, at), token.clone()))
            .then_ignore(
                self.only_where(move |tokens, at| !is_boundary(tokens, at), token).repeated(),
            );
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
            .then_ignore(self.word("endprocess"))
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
