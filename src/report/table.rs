//! The rounds of a failure, folded down to what a reader needs.

use refine_lang::model::{Guard, Rhs, Time, VarId};
use rustc_hash::FxHashSet;

use super::{Failure, FailureKind};
use crate::traces::{Assignment, Fact, Trace};

/// A folded table keeps this many rounds at the start and at the end of a long run.
const FIRST_ROUNDS: usize = 8;
const LAST_ROUNDS: usize = 16;
/// Leaving out fewer rounds than this saves nothing.
const SHORTEST_GAP: usize = 16;
/// The most rows of a folded round.
const MOST_MOVES: usize = 8;

/// Whether long runs and lists are shown in full.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Default)]
pub enum Detail {
    #[default]
    Folded,
    Full,
}

#[derive(Debug)]
pub enum Entry {
    Round {
        number: usize,
        /// What changed, and the inputs that made it. In round 0, the values of what changes later.
        moves: Vec<Assignment>,
        /// How many atoms changed something besides.
        other_atoms: usize,
        /// What Spec did to its private variables, in a game.
        answers: Vec<Assignment>,
    },
    /// Rounds that are left out, with the values that they have changed.
    Gap { first: usize, last: usize, reached: Vec<Fact> },
}

#[derive(Debug)]
pub struct Table {
    pub entries: Vec<Entry>,
    /// The variables that never change, and the events that never occur.
    pub quiet: Vec<Fact>,
}

impl Table {
    /// Wherever facts are listed, those that Spec objects to come first, then others that it sees.
    pub fn new(failure: &Failure, detail: Detail) -> Self {
        let trace = &failure.trace;
        let mut vars: Vec<VarId> = trace.module.var_ids().collect();
        vars.sort_by_key(|var| {
            (!failure.explanation.disputed.contains(var), !failure.observed[var.index()])
        });
        let answers = match &failure.evidence {
            FailureKind::LostGame { answers } => Some(&**answers),
            FailureKind::Counterexample { .. } => None,
        };
        Self::of_run(trace, vars, &failure.observed, answers, detail)
    }

    /// `vars` are all scalars, in the order of their importance. A run of one round shows those
    /// that are `observed`.
    pub fn of_run(
        trace: &Trace,
        vars: Vec<VarId>,
        observed: &[bool],
        answers: Option<&Trace>,
        detail: Detail,
    ) -> Self {
        let last = trace.last_round();
        let lively = lively(trace);
        let (quiet, shown): (Vec<VarId>, Vec<VarId>) = vars.into_iter().partition(|var| {
            let is_the_failure = last == 0 && observed[var.index()];
            !lively[var.index()] && !is_the_failure
        });
        let folds = detail == Detail::Folded && last >= FIRST_ROUNDS + SHORTEST_GAP + LAST_ROUNDS;
        let round = |number: usize| round(trace, answers, &shown, number, detail);
        let entries = if folds {
            let gap = gap(trace, &shown, FIRST_ROUNDS, last - LAST_ROUNDS);
            let end = (last + 1 - LAST_ROUNDS..=last).map(round);
            (0..FIRST_ROUNDS).map(round).chain([gap]).chain(end).collect()
        } else {
            (0..=last).map(round).collect()
        };
        Self { entries, quiet: trace.facts(0, quiet) }
    }
}

/// For each scalar, whether it or another bit of its word ever changes or occurs.
fn lively(trace: &Trace) -> Vec<bool> {
    let mut lively = vec![false; trace.module.vars.len()];
    for round in 1..=trace.last_round() {
        // An event that occurs at all differs, the first time, from the round before.
        let pairs = trace.state(round - 1).iter().zip(trace.state(round));
        lively.iter_mut().zip(pairs).for_each(|(lively, (old, new))| *lively |= old != new);
    }
    for signal in trace.signals.all() {
        let any = signal.vars.iter().any(|var| lively[var.index()]);
        signal.vars.iter().for_each(|var| lively[var.index()] = any);
    }
    lively
}

fn is_news(trace: &Trace, round: usize, var: VarId) -> bool {
    if round == 0 { !trace.module[var].is_event() } else { trace.moves_in(round, var) }
}

/// `vars` come in the order of their importance.
fn round(
    trace: &Trace,
    answers: Option<&Trace>,
    vars: &[VarId],
    number: usize,
    detail: Detail,
) -> Entry {
    let (mut kept, mut dropped) = (FxHashSet::default(), FxHashSet::default());
    let heeded = heeded_inputs(trace, number);
    let is_told = |var: &VarId| is_news(trace, number, *var) || heeded.contains(var);
    let news = vars.iter().copied().filter(is_told).filter(|&var| {
        let atom = trace.controller(var);
        let keep = detail == Detail::Full || kept.len() < MOST_MOVES || kept.contains(&atom);
        if keep { &mut kept } else { &mut dropped }.insert(atom);
        keep
    });
    let moves = trace.moves(number, news);
    let answers = match answers {
        Some(answers) if number < trace.last_round() => {
            let private = answers.module.var_ids().filter(|&v| !answers.module[v].is_observable());
            let chosen = chosen_freely(answers, number);
            let is_told = |var: &VarId| is_news(answers, number, *var) || chosen.contains(var);
            answers.moves(number, private.filter(is_told))
        }
        _ => Vec::new(),
    };
    Entry::Round { number, moves, other_atoms: dropped.len(), answers }
}

/// The inputs that the changes of a round depend on. One that repeats its value is no change, but
/// may well be a second request.
fn heeded_inputs(trace: &Trace, round: usize) -> FxHashSet<VarId> {
    let mut heeded = FxHashSet::default();
    for atom in trace.module.atom_ids().rev() {
        let matters = |var: &VarId| heeded.contains(var) || is_news(trace, round, *var);
        let Some(command) = trace.command(round, atom) else { continue };
        if !trace.module[atom].controls.iter().any(matters) {
            continue;
        }
        let mut heed = |var: VarId, time: Time| {
            if time == Time::New && !trace.module[var].is_event() {
                heeded.insert(var);
            }
        };
        if let Guard::When(guard) = &command.guard {
            guard.for_each_var(&mut heed);
        }
        for assign in &command.assigns {
            if let Rhs::Expr(expr) = &assign.value {
                expr.for_each_var(&mut heed);
            }
        }
    }
    heeded.retain(|&var| trace.controller(var).is_none());
    heeded
}

/// What `nondet` was assigned to in a round.
fn chosen_freely(trace: &Trace, round: usize) -> FxHashSet<VarId> {
    let commands = trace.module.atom_ids().filter_map(|atom| trace.command(round, atom));
    let assigns = commands.flat_map(|command| &command.assigns);
    assigns.filter(|assign| assign.value == Rhs::Nondet).flat_map(|it| it.targets.clone()).collect()
}

fn gap(trace: &Trace, vars: &[VarId], first: usize, last: usize) -> Entry {
    let differs = |&var: &VarId| {
        let at = |round: usize| trace.state(round)[var.index()];
        !trace.module[var].is_event() && at(first - 1) != at(last)
    };
    Entry::Gap { first, last, reached: trace.facts(last, vars.iter().copied().filter(differs)) }
}
