//! Declarations, atoms and commands.

use chumsky::prelude::*;

use super::{Grammar, Rule, after, indices, parens, recovering};
use crate::model::{AtomKind, Class, Level};
use crate::syntax::Token::{self, *};
use crate::syntax::ast::{self, Action, Assign, Command, Decl, Expr, Guard, Leaf, Macro};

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
        let definition = self.macro_definition(expr);
        let decls = before(one_of(CLASSES).rewind().ignore_then(self.decls(expr)).boxed(), follow)
            .map(|decls| (decls, None));
        let decls = decls.or(definition.clone().map(|it| (Vec::new(), Some(it))));
        let skip_atom = (one_of([Lazy, Event]).or_not())
            .then(skip(&[Atom], &[EndAtom, Lazy, Atom, EndModule, Module]))
            .then(just(EndAtom).or_not());
        let atom = self.atom(expr).map(|(atom, macros)| (Some(atom), macros));
        let atom = atom.or(definition.map(|it| (None, vec![it])));
        recovering(decls.boxed(), skip_decls)
            .then(recovering(atom.boxed(), skip_atom.ignored().boxed()))
            .then_ignore(just(EndModule))
            .map(|(heading, body)| {
                let (decls, first): (Vec<_>, Vec<_>) = heading.into_iter().unzip();
                let (atoms, later): (Vec<_>, Vec<_>) = body.into_iter().unzip();
                Leaf {
                    decls: decls.into_iter().flatten().collect(),
                    macros: first
                        .into_iter()
                        .flatten()
                        .chain(later.into_iter().flatten())
                        .collect(),
                    atoms: atoms.into_iter().flatten().collect(),
                }
            })
            .boxed()
    }

    /// Initial values are for processes; elsewhere the checks refuse them.
    pub(super) fn decls(self, expr: &Rule<'a, Expr>) -> Rule<'a, Vec<Decl>> {
        let class = one_of(CLASSES).map(|token| match token {
            Private => (Class::Private, false),
            Interface => (Class::Interface, false),
            _ => (Class::External, false),
        });
        let class = class.or(self.word("shared").to((Class::Interface, true)));
        let initial = after(Eq, self.spanned(Self::value(expr))).or_not();
        let decl = group((self.places(expr), after(Colon, self.ty(expr)), initial));
        let decls = decl.separated_by(just(Semicolon)).at_least(1).allow_trailing();
        (class.then(decls.collect::<Vec<_>>()))
            .map(|((class, is_shared), decls)| {
                let decl = |(names, ty, initial)| Decl { class, is_shared, names, ty, initial };
                decls.into_iter().map(decl).collect()
            })
            .boxed()
    }

    /// An expression, or nothing for `nondet`.
    pub(super) fn value(expr: &Rule<'a, Expr>) -> Rule<'a, Option<Expr>> {
        just(Nondet).to(None).or(expr.clone().map(Some)).boxed()
    }

    /// With the `def`s that stand within it.
    fn atom(self, expr: &Rule<'a, Expr>) -> Rule<'a, (ast::Atom, Vec<Macro>)> {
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
        let macros = self.macro_definition(expr).repeated().collect::<Vec<_>>().boxed();
        let command = self.command(expr).then(macros.clone()).boxed();
        let commands = recovering(
            before(command, &[Box, Update, EndAtom, Wait]),
            skip(&[Box], &[Box, Update, EndAtom, Lazy, Atom, EndModule, Module]),
        );
        let commands = macros.clone().then(commands).map(|(first, commands)| {
            let (commands, later): (Vec<_>, Vec<_>) = commands.into_iter().unzip();
            (commands, first.into_iter().chain(later.into_iter().flatten()).collect::<Vec<_>>())
        });
        let commands = commands.boxed();
        let wait = just(Wait).to_span().map(move |at| self.span(at)).then_ignore(commands.clone());
        let sections =
            group((after(Init, commands.clone()).or_not(), after(Update, commands), wait.or_not()));
        group((heading, lists.boxed(), macros, sections.boxed()))
            .then_ignore(just(EndAtom))
            .map(|(((kind, name), heading), (controls, reads, awaits), first, sections)| {
                let (init, (update, last), wait) = sections;
                let (init, second) = init.unzip();
                let atom =
                    ast::Atom { kind, name, controls, reads, awaits, init, update, wait, heading };
                (atom, [first, second.unwrap_or_default(), last].concat())
            })
            .boxed()
    }

    fn command(self, expr: &Rule<'a, Expr>) -> Rule<'a, Command> {
        let label = self.name().then_ignore(just(Colon)).or_not();
        let binder = after(For, self.binder(expr, &self.ty(expr))).map(|binder| *binder);
        let binders = binder.repeated().collect::<Vec<_>>().boxed();
        let default = just(Default).to_span().map(move |at| Guard::Default(self.span(at)));
        let guard = default.or(expr.clone().map(Guard::When));
        let assigns = self.assign(expr).separated_by(just(Semicolon)).allow_trailing().collect();
        // The label may stand before the binders or behind them.
        let heading = group((label.clone(), binders, label))
            .filter(|(before, _, behind)| before.is_none() || behind.is_none());
        let cited = |level: Level| {
            self.after_word(level.keyword(), self.text()).map(move |text| (level, text))
        };
        // A variable may be called `must`, so only the text tells.
        let requirement = self.only_where(
            |tokens, at| tokens.kinds().get(at + 1) == Some(&Text),
            cited(Level::Must).or(cited(Level::May)).then_ignore(just(Colon)).boxed(),
        );
        let heading = requirement.or_not().then(heading);
        let command = after(Box, group((heading, guard, after(Arrow, assigns.boxed()))).boxed());
        (self.spanned(command))
            .map(|(((requirement, (before, binders, behind)), guard, assigns), span)| Command {
                requirement,
                binders,
                label: before.or(behind),
                guard,
                assigns,
                span,
            })
            .boxed()
    }

    fn assign(self, expr: &Rule<'a, Expr>) -> Rule<'a, Assign> {
        let value = after(Becomes, Self::value(expr));
        let fields = self.fields(expr).map(|all| all.into_iter().map(|(it, _)| it).collect());
        let set = group((
            self.place(after(Prime, indices(expr))),
            fields,
            value.clone().map(Action::Set),
        ));
        let issue = just(Bang).ignore_then(parens(expr.clone()).or_not()).map(Action::Issue);
        let issue = issue.or(after(Query, value).map(Action::IssueIf));
        let issue = self.place(indices(expr)).then(issue).map(|(it, how)| (it, Vec::new(), how));
        (after(Forall, self.name()).repeated().collect())
            .then(set.or(issue))
            .map(|(binders, (target, selectors, action))| Assign {
                binders,
                target,
                selectors,
                action,
            })
            .boxed()
    }
}
