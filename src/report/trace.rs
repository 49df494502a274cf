//! A confirmed run, together with the module that gives it names.

use std::collections::BTreeMap;
use std::sync::Arc;

use refine_lang::model::{AtomId, Command, Module, Phase, Value, VarId};
use refine_lang::source::Span;

use super::{Fact, Signals};
use crate::interpret::{Choice, Effect, Run, Turn, is_quiet};

#[derive(Debug)]
pub struct Trace {
    pub module: Module,
    pub signals: Signals,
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
    pub(super) fn new(turn: Turn<'_>, choice: Choice) -> Self {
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
    pub fn new(module: Module, run: Run) -> Self {
        Self { signals: Signals::new(&module), controllers: module.controllers(), module, run }
    }

    pub fn last_round(&self) -> usize {
        self.run.rounds.len() - 1
    }

    pub fn state(&self, round: usize) -> &[Value] {
        &self.run.rounds[round].state
    }

    /// Whether `var` changes or occurs in `round`, which is not round 0.
    pub fn moves_in(&self, round: usize, var: VarId) -> bool {
        !is_quiet(&self.module, self.state(round - 1), self.state(round), var)
    }

    /// The values of `vars` after `round`.
    pub fn facts(&self, round: usize, vars: impl IntoIterator<Item = VarId>) -> Vec<Fact> {
        self.signals.facts(vars, |var| Some(Effect::Is(self.state(round)[var.index()])))
    }

    /// The same, by who gave them: first the environment, and then the atoms in await order.
    pub fn moves(&self, round: usize, vars: impl IntoIterator<Item = VarId>) -> Vec<Assignment> {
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
    pub fn command(&self, round: usize, atom: AtomId) -> Option<&Command> {
        let phase = if round == 0 { Phase::Init } else { Phase::Update };
        match self.run.rounds[round].choices[atom.index()] {
            Choice::Command(position) => Some(&self.module[atom].commands(phase)[position]),
            Choice::NoGuard | Choice::Sleep => None,
        }
    }

    pub fn controller(&self, var: VarId) -> Option<AtomId> {
        self.controllers[var.index()]
    }
}
