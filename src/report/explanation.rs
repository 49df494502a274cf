//! Why Spec cannot match the last round of a run: what Impl did, and what Spec allows instead.

use std::collections::BTreeSet;

use refine_lang::model::{Command, Expr, ExprKind, Guard, Module, Rhs, Time, Value, VarId};
use refine_lang::source::Span;
use rustc_hash::FxHashSet;

use super::obstacle::{Matcher, Obstacle, disputed};
use super::{Fact, Move, Origin, Signals, Trace};
use crate::Error;
use crate::concrete::{Choice, Effect, State, Turn, atom_name, eval};

#[derive(Debug)]
pub struct Explanation {
    /// The scalars of Impl whose values Spec objects to.
    pub disputed: BTreeSet<VarId>,
    /// Those values, and the commands of Impl that gave them.
    pub did: Vec<Move>,
    /// One from each of Spec's states before a second from any.
    pub objections: Vec<Objection>,
    /// How many states Spec is known to be able to be in before the round.
    pub spec_states: usize,
    /// Whether those are all.
    pub all_spec_states: bool,
    /// From some state, Spec has too many private choices to tell which atom fails.
    pub partial: bool,
}

/// An atom of Spec that cannot give the values that Impl gave.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Objection {
    pub atom: String,
    pub span: Span,
    /// The values before the round that bear on it.
    pub before: Vec<Fact>,
    /// The values of this round that bear on it.
    pub awaited: Vec<Fact>,
    /// Everything that it can do with the disputed variables.
    pub allowed: Vec<Move>,
    /// Commands that would give Impl's values, were they enabled.
    pub disabled: Vec<Origin>,
}

/// When a command is enabled, the disabled ones are of interest only if they are this few.
const FEW_DISABLED: usize = 2;

/// The last round of a run of Impl, set against Spec.
#[derive(Clone, Copy)]
pub(super) struct LastRound<'a> {
    pub trace: &'a Trace,
    pub spec: &'a Module,
    /// For each scalar of Spec, the scalar of Impl that it is.
    pub observables: &'a [Option<VarId>],
}

impl LastRound<'_> {
    /// Explains from each of `states`, which Spec can be in before the round.
    pub fn explain(self, states: &[State], all_spec_states: bool) -> Result<Explanation, Error> {
        let round = self.trace.last_round();
        let value = |var: &Option<VarId>| var.map(|var| self.trace.state(round)[var.index()]);
        let shown: Vec<Option<Value>> = self.observables.iter().map(value).collect();
        let matcher = Matcher::new(self.spec, &shown);
        let signals = Signals::new(self.spec);
        let mut new: State = shown.iter().map(|value| value.unwrap_or(0)).collect();
        let starts: Vec<Option<&[Value]>> = match round {
            0 => vec![None],
            _ => states.iter().map(|state| Some(state.as_slice())).collect(),
        };
        let (mut ranked, mut at_issue, mut partial) = (Vec::new(), BTreeSet::new(), false);
        for old in starts {
            let obstacles = matcher.obstacles(old);
            if obstacles.found.is_empty() && !obstacles.partial {
                let spec = &self.spec.name;
                return Err(Error::Fault(format!("{spec} can match round {round} of the failure")));
            }
            partial |= obstacles.found.is_empty();
            for (rank, obstacle) in obstacles.found.iter().enumerate() {
                for (var, &value) in &obstacle.awaited {
                    new[var.index()] = value;
                }
                let turn =
                    Turn { module: self.spec, atom: &self.spec[obstacle.atom], old, new: &new };
                let dispute = Dispute { obstacle, turn, shown: &shown, signals: &signals };
                let vars = dispute.vars();
                at_issue.extend(vars.iter().filter_map(|var| self.observables[var.index()]));
                ranked.push((rank, dispute.objection(&vars)));
            }
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        Ok(Explanation {
            did: self.trace.moves(round, at_issue.iter().copied()),
            disputed: at_issue,
            objections: distinct(ranked.into_iter().map(|(_, objection)| objection)),
            spec_states: states.len(),
            all_spec_states,
            partial,
        })
    }
}

/// An obstacle, with what it takes to put it in words.
struct Dispute<'a> {
    obstacle: &'a Obstacle,
    turn: Turn<'a>,
    shown: &'a [Option<Value>],
    signals: &'a Signals,
}

impl Dispute<'_> {
    /// The observables that some choice of the atom gets wrong.
    fn vars(&self) -> BTreeSet<VarId> {
        let controls = &self.turn.atom.controls;
        let choices = self.obstacle.choices.iter();
        choices.flat_map(|(_, effects)| disputed(controls, effects, self.shown)).collect()
    }

    fn objection(&self, vars: &BTreeSet<VarId>) -> Objection {
        let Self { obstacle, turn, signals, .. } = *self;
        let allow = |(choice, effects): &(Choice, Vec<Effect>)| {
            let effect = |var: VarId| Some(effects[turn.atom.controls.binary_search(&var).ok()?]);
            let facts = signals.facts(vars.iter().copied(), effect);
            Move { facts, origin: Origin::new(turn, *choice) }
        };
        let enabled: BTreeSet<usize> = (obstacle.choices.iter())
            .filter_map(|(choice, _)| match choice {
                Choice::Command(position) => Some(*position),
                Choice::NoGuard | Choice::Sleep => None,
            })
            .collect();
        let mut disabled: Vec<usize> = (0..turn.commands().len())
            .filter(|position| !enabled.contains(position) && self.would_match(*position))
            .collect();
        if !enabled.is_empty() && disabled.len() > FEW_DISABLED {
            disabled.clear();
        }
        let (before, awaited) = self.circumstances(enabled.iter().chain(&disabled).copied());
        Objection {
            atom: atom_name(turn.module, obstacle.atom),
            span: turn.atom.span,
            before,
            awaited,
            allowed: distinct(obstacle.choices.iter().map(allow)),
            disabled: disabled.iter().map(|&at| Origin::new(turn, Choice::Command(at))).collect(),
        }
    }

    fn would_match(&self, position: usize) -> bool {
        let effects = self.turn.effects(Choice::Command(position));
        disputed(&self.turn.atom.controls, &effects, self.shown).next().is_none()
    }

    /// The old and the new values that the quoted commands depend on. If none has a guard to show
    /// why, the guards of all commands count.
    fn circumstances(&self, quoted: impl Iterator<Item = usize>) -> (Vec<Fact>, Vec<Fact>) {
        let commands = self.turn.commands();
        let quoted: Vec<&Command> = quoted.map(|position| &commands[position]).collect();
        let mut exprs: Vec<&Expr> = quoted.iter().copied().filter_map(written_guard).collect();
        if exprs.is_empty() || exprs.len() < quoted.len() {
            exprs.extend(commands.iter().filter_map(written_guard));
        }
        for assign in quoted.iter().flat_map(|command| &command.assigns) {
            let is_shown = assign.targets.iter().any(|var| self.shown[var.index()].is_some());
            if let (Rhs::Expr(expr), true) = (&assign.value, is_shown) {
                exprs.push(expr);
            }
        }
        let (mut read, mut awaited) = (Vec::new(), Vec::new());
        for expr in exprs {
            self.collect_operands(expr, &mut |var, time| match time {
                Time::Old => read.push(var),
                Time::New => awaited.push(var),
            });
        }
        let old = |var: VarId| Some(Effect::Is(self.turn.old?[var.index()]));
        let new = |var: VarId| self.obstacle.awaited.get(&var).copied().map(Effect::Is);
        (self.signals.facts(read, old), self.signals.facts(awaited, new))
    }

    /// The scalars of `expr`, leaving out the array elements that a known index passes over.
    fn collect_operands(&self, expr: &Expr, visit: &mut impl FnMut(VarId, Time)) {
        match expr.kind() {
            ExprKind::Select { index, options } if self.is_known(index) => {
                let position = eval(index, self.turn.old.unwrap_or_default(), self.turn.new);
                self.collect_operands(index, visit);
                self.collect_operands(&options[position as usize], visit);
            }
            ExprKind::Var(..) | ExprKind::Word(..) => expr.for_each_var(visit),
            _ => expr.operands().into_iter().for_each(|inner| self.collect_operands(inner, visit)),
        }
    }

    fn is_known(&self, expr: &Expr) -> bool {
        let mut known = true;
        expr.for_each_var(&mut |var, time| {
            known &= time == Time::Old || self.obstacle.awaited.contains_key(&var);
        });
        known
    }
}

fn written_guard(command: &Command) -> Option<&Expr> {
    match &command.guard {
        Guard::When(guard) => Some(guard),
        Guard::Default => None,
    }
}

/// The items in their order, without repeats.
fn distinct<T: Clone + Eq + std::hash::Hash>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = FxHashSet::default();
    items.filter(|item| seen.insert(item.clone())).collect()
}
