//! Declarations, atoms and commands.

use chumsky::prelude::*;

use super::{Grammar, Rule, after, indices, recovering};
use crate::model::{AtomKind, Class};
use crate::syntax::Token::{self, *};
use crate::syntax::ast::{self, Action, Assign, Command, Decl, Expr, Guard, Leaf, Place};

const CLASSES: [Token; 3] = [Private, Interface, External];

/// The rule, if one of the tokens follows it. An error within is then caught by its own recovery.
fn before<'a, T: 'a>(rule: Rule<'a, T>, follow: &'static [Token]) -> Rule<'a, T> {
    rule.then_ignore(one_of(follow).rewind()).boxed()
}

fn skip<'a>(first: &'static [Token], until: &'static [Token]) -> Rule<'a, ()> {
    one_of(first).then(none_of(until).repeated()).ignored().boxed()
}

impl<'a> Grammar<'a> {
    /// What follows a module's heading.
    pub(super) fn leaf(self, expr: &Rule<'a, Expr>) -> Rule<'a, Leaf> {
        let follow = &[Private, Interface, External, Def, Lazy, Event, Atom, EndModule];
        let skip_decls =
            skip(&CLASSES, &[Private, Interface, External, Lazy, Atom, EndModule, Module]);
        let decls = recovering(before(self.decls(expr), follow), skip_decls);
        let skip_atom = (one_of([Lazy, Event]).or_not())
            .then(skip(&[Atom], &[EndAtom, Lazy, Atom, EndModule, Module]))
            .then(just(EndAtom).or_not());
        (decls.then(self.macro_definition(expr).repeated().collect()))
            .then(recovering(self.atom(expr), skip_atom.ignored().boxed()))
            .then_ignore(just(EndModule))
            .map(|((decls, macros), atoms)| Leaf {
                decls: decls.into_iter().flatten().collect(),
                macros,
                atoms,
            })
            .boxed()
    }

    fn decls(self, expr: &Rule<'a, Expr>) -> Rule<'a, Vec<Decl>> {
        let class = one_of(CLASSES).map(|token| match token {
            Private => Class::Private,
            Interface => Class::Interface,
            _ => Class::External,
        });
        let decl = self.places(expr).then(after(Colon, self.ty(expr)));
        let decls = decl.separated_by(just(Semicolon)).at_least(1).allow_trailing();
        (class.then(decls.collect::<Vec<_>>()))
            .map(|(class, decls)| {
                decls.into_iter().map(|(names, ty)| Decl { class, names, ty }).collect()
            })
            .boxed()
    }

    fn atom(self, expr: &Rule<'a, Expr>) -> Rule<'a, ast::Atom> {
        let kind = one_of([Lazy, Event]).or_not().map(|token| match token {
            None => AtomKind::Plain,
            Some(Lazy) => AtomKind::Lazy,
            Some(_) => AtomKind::Event,
        });
        let heading = self.spanned(kind.then(after(Atom, self.name().or_not().boxed())).boxed());
        let places = self.places(expr);
        let optional =
            |token| after(token, places.clone()).or_not().map(Option::unwrap_or_default).boxed();
        let lists = group((after(Controls, places.clone()), optional(Reads), optional(Awaits)));
        let commands = recovering(
            before(self.command(expr), &[Box, Update, EndAtom, Wait]),
            skip(&[Box], &[Box, Update, EndAtom, Lazy, Atom, EndModule, Module]),
        );
        let wait = just(Wait).to_span().map(move |at| self.span(at)).then_ignore(commands.clone());
        let sections =
            group((after(Init, commands.clone()).or_not(), after(Update, commands), wait.or_not()));
        group((heading, lists.boxed(), sections.boxed()))
            .then_ignore(just(EndAtom))
            .map(|(((kind, name), heading), (controls, reads, awaits), (init, update, wait))| {
                ast::Atom { kind, name, controls, reads, awaits, init, update, wait, heading }
            })
            .boxed()
    }

    fn command(self, expr: &Rule<'a, Expr>) -> Rule<'a, Command> {
        let label = self.name().then_ignore(just(Colon)).or_not();
        let default = just(Default).to_span().map(move |at| Guard::Default(self.span(at)));
        let guard = default.or(expr.clone().map(Guard::When));
        let assigns = self.assign(expr).separated_by(just(Semicolon)).allow_trailing().collect();
        let command = after(Box, label.then(guard).then(after(Arrow, assigns.boxed())).boxed());
        (self.spanned(command))
            .map(|(((label, guard), assigns), span)| Command { label, guard, assigns, span })
            .boxed()
    }

    fn assign(self, expr: &Rule<'a, Expr>) -> Rule<'a, Assign> {
        let value = after(Becomes, just(Nondet).to(None).or(expr.clone().map(Some)).boxed());
        let place = |indices: Rule<'a, Vec<Expr>>| {
            (self.spanned(self.name().then(indices).boxed()))
                .map(|((name, indices), span)| Place { name, indices, span })
                .boxed()
        };
        let set = place(after(Prime, indices(expr))).then(value.clone().map(Action::Set));
        let issue = just(Bang).to(Action::Issue).or(after(Query, value).map(Action::IssueIf));
        (after(Forall, self.name()).repeated().collect())
            .then(set.or(place(indices(expr)).then(issue)))
            .map(|(binders, (target, action))| Assign { binders, target, action })
            .boxed()
    }
}
