//! A confirmed run, together with the module that gives it names.

use std::collections::BTreeMap;
use std::sync::Arc;

use refine_lang::model::{AtomId, Command, Module, Phase, Value, VarId};
use refine_lang::source::Span;

use super::{Fact, Signals, number};
use crate::interpret::{Choice, Effect, Run, Turn, is_quiet};

/// A run whose rounds can be read by the names of the variables.
///
/// A name is that of a plain variable, a bitvector or an element of an array: `req`, `regs[2]`, or
/// for a private variable a path such as `Impl/state`. Round 0 is the initial one.
#[derive(Clone, Debug)]
pub struct Trace {
    pub module: Module,
    pub(crate) signals: Signals,
    pub run: Run,
    controllers: Vec<Option<AtomId>>,
}

/// Where values come from. Without a command, the span is the atom's heading.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Input,
    Command {
        label: Option<Arc<str>>,
        span: Span,
    },
    /// The atom has no `init`.
    Uninitialised(Span),
    NoGuard(Span),
    Sleep(Span),
}

/// Values that one atom, or the environment, gives in one round.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Assignment {
    pub facts: Vec<Fact>,
    pub origin: Origin,
}

impl Origin {
    pub fn new(turn: Turn<'_>, choice: Choice) -> Self {
        match choice {
            Choice::Command(position) => {
                let command = &turn.commands()[position];
                Self::Command { label: command.label.clone(), span: command.span }
            }
            Choice::NoGuard if turn.old.is_none() && turn.commands().is_empty() => {
                Self::Uninitialised(turn.atom.span)
            }
            Choice::NoGuard => Self::NoGuard(turn.atom.span),
            Choice::Sleep => Self::Sleep(turn.atom.span),
        }
    }

    pub fn span(&self) -> Option<Span> {
        match *self {
            Self::Input => None,
            Self::Command { span, .. }
            | Self::Uninitialised(span)
            | Self::NoGuard(span)
            | Self::Sleep(span) => Some(span),
        }
    }
}

impl Trace {
    pub(crate) fn new(module: Module, run: Run) -> Self {
        Self { signals: Signals::new(&module), controllers: module.controllers(), module, run }
    }

    pub fn last_round(&self) -> usize {
        self.run.rounds.len() - 1
    }

    /// In the order of their declarations.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.signals.all().iter().map(|signal| signal.name.as_str())
    }

    /// The value after `round` as a number: 1 for `true` and for an event that occurs, and for a
    /// member of an enumeration its position. None if there is no such round or variable.
    pub fn value(&self, round: usize, name: &str) -> Option<Value> {
        Some(number(&self.signals.named(name)?.vars, &self.run.rounds.get(round)?.state))
    }

    /// The same as the model would write it, such as `true`, `3` or `Idle`.
    pub fn text(&self, round: usize, name: &str) -> Option<String> {
        Some(self.signals.named(name)?.sort.show(self.value(round, name)?))
    }

    pub(crate) fn state(&self, round: usize) -> &[Value] {
        &self.run.rounds[round].state
    }

    /// Whether `var` changes or occurs in `round`, which is not round 0.
    pub(crate) fn moves_in(&self, round: usize, var: VarId) -> bool {
        !is_quiet(&self.module, self.state(round - 1), self.state(round), var)
    }

    /// The values of `vars` after `round`.
    pub(crate) fn facts(&self, round: usize, vars: impl IntoIterator<Item = VarId>) -> Vec<Fact> {
        self.signals.facts(vars, |var| Some(Effect::Is(self.state(round)[var.index()])))
    }

    /// The same, by who gave them: first the environment, and then the atoms in await order.
    pub(crate) fn moves(
        &self,
        round: usize,
        vars: impl IntoIterator<Item = VarId>,
    ) -> Vec<Assignment> {
        let mut groups: BTreeMap<Option<AtomId>, Vec<VarId>> = BTreeMap::new();
        for var in vars {
            groups.entry(self.controller(var)).or_default().push(var);
        }
        let (module, new) = (&self.module, self.state(round));
        let old = round.checked_sub(1).map(|before| self.state(before));
        let describe = |(controller, vars): (Option<AtomId>, Vec<VarId>)| {
            let value = |var: VarId| {
                (self.controller(var) == controller).then_some(Effect::Is(new[var.index()]))
            };
            let origin = controller.map_or(Origin::Input, |atom| {
                let choice = self.run.rounds[round].choices[atom.index()];
                Origin::new(Turn { module, atom: &module[atom], old, new }, choice)
            });
            Assignment { facts: self.signals.facts(vars, value), origin }
        };
        groups.into_iter().map(describe).collect()
    }

    /// The command that `atom` took in `round`, if it took one.
    pub(crate) fn command(&self, round: usize, atom: AtomId) -> Option<&Command> {
        let phase = if round == 0 { Phase::Init } else { Phase::Update };
        match self.run.rounds[round].choices[atom.index()] {
            Choice::Command(position) => Some(&self.module[atom].commands(phase)[position]),
            Choice::NoGuard | Choice::Sleep => None,
        }
    }

    pub(crate) fn controller(&self, var: VarId) -> Option<AtomId> {
        self.controllers[var.index()]
    }
}
