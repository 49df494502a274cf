//! The logics by their definitions, on explicit states. Nothing here uses `refine`.

use std::collections::BTreeMap;

use refine_lang::model::{AtomId, Guard, Module, Time, Value};

use super::games::can_force;
use super::syntax::{Binary, Fair, Formula, Quantifier, Subject, Unary};
use super::tableau::{Arc, some_run};
use crate::differential::reference::evaluate::evaluate;
use crate::differential::reference::graph::StateGraph;
use crate::differential::reference::round::{Round, State};

/// By state.
pub type Set = Vec<bool>;

pub struct Kripke<'a> {
    pub graph: &'a StateGraph,
    pub arcs: Vec<Arc>,
    variables: BTreeMap<usize, Set>,
}

pub fn connect(op: Binary, a: bool, b: bool) -> Option<bool> {
    match op {
        Binary::And => Some(a && b),
        Binary::Or => Some(a || b),
        Binary::Implies => Some(!a || b),
        Binary::Iff => Some(a == b),
        Binary::Xor => Some(a != b),
        Binary::Until | Binary::WeakUntil | Binary::Release => None,
    }
}

/// A formula without temporal operators, on the values before and after a round.
pub fn is_true(formula: &Formula, old: &[Value], new: &[Value]) -> bool {
    match formula {
        Formula::Constant(value) => *value,
        Formula::Is(var, Time::Old, value) => old[var.index()] == *value,
        Formula::Is(var, Time::New, value) => new[var.index()] == *value,
        Formula::Not(a) => !is_true(a, old, new),
        Formula::Binary(op, a, b) => {
            connect(*op, is_true(a, old, new), is_true(b, old, new)).unwrap()
        }
        _ => panic!("{formula:?} is temporal"),
    }
}

/// For each thing that is to be treated fairly, whether it is enabled in a round, and taken.
fn judged(module: &Module, subject: &Subject, old: &State, new: &State) -> Vec<(bool, bool)> {
    let commands = |atom: AtomId| -> Vec<(bool, bool)> {
        let atom = &module[atom];
        let holds = |guard: &Guard| matches!(guard, Guard::When(it) if evaluate(it, old, new) == 1);
        let by_default = !atom.update.iter().any(|command| holds(&command.guard));
        let judge = |at: usize| {
            let guard = &atom.update[at].guard;
            let is_enabled = holds(guard) || *guard == Guard::Default && by_default;
            (is_enabled, Round::after(module, old).explains(atom, Some(at), new))
        };
        (0..atom.update.len()).map(judge).collect()
    };
    match subject {
        Subject::Commands(atom) => commands(*atom),
        Subject::Atom(atom) => {
            vec![commands(*atom).into_iter().fold((false, false), |a, b| (a.0 | b.0, a.1 | b.1))]
        }
        Subject::Condition { taken, when } => {
            // In fairness an event is one of the round, as in a model.
            let mut old = old.clone();
            for var in module.var_ids().filter(|&var| module[var].is_event()) {
                old[var.index()] = new[var.index()];
            }
            vec![(is_true(when, &old, new), is_true(taken, &old, new))]
        }
    }
}

impl<'a> Kripke<'a> {
    pub fn new(graph: &'a StateGraph, fairness: &[Fair]) -> Self {
        let states = graph.states();
        let mut arcs = Vec::new();
        for from in 0..states.len() {
            for &to in graph.successors(Some(from)) {
                let mut streett_pairs = Vec::new();
                for Fair { is_strong, subject } in fairness {
                    let each = judged(&graph.module, subject, &states[from], &states[to]);
                    streett_pairs.extend(each.into_iter().map(
                        |(enabled, taken)| match is_strong {
                            true => (enabled, taken),
                            false => (true, !enabled || taken),
                        },
                    ));
                }
                arcs.push(Arc { from, to, streett_pairs });
            }
        }
        Self { graph, arcs, variables: BTreeMap::new() }
    }

    pub fn size(&self) -> usize {
        self.graph.states().len()
    }

    /// Whether the formula holds in each initial state that has a fair run; nothing if none has.
    pub fn holds(&mut self, formula: &Formula) -> Option<bool> {
        let fair = some_run(self, &Formula::Constant(true));
        let states = self.states(&Formula::Quantified(Quantifier::All, formula.clone().into()));
        let mut starts = self.graph.initial.iter().filter(|&&state| fair[state]).peekable();
        starts.peek()?;
        Some(starts.all(|&state| states[state]))
    }

    pub fn states(&mut self, formula: &Formula) -> Set {
        match formula {
            Formula::Constant(_) | Formula::Is(..) => {
                self.graph.states().iter().map(|state| is_true(formula, state, state)).collect()
            }
            Formula::Among(states) => states.clone(),
            Formula::Not(a) => not(self.states(a)),
            Formula::Binary(op, a, b) => {
                let pairs = self.states(a).into_iter().zip(self.states(b));
                pairs.map(|(a, b)| connect(*op, a, b).unwrap()).collect()
            }
            Formula::Quantified(Quantifier::Some, path) => some_run(self, path),
            Formula::Quantified(Quantifier::All, path) => {
                not(some_run(self, &Formula::Not(path.clone())))
            }
            Formula::Quantified(Quantifier::CanForce(team), path) => {
                let graph = self.graph;
                self.by_steps(path, |goal| can_force(graph, team, goal))
            }
            Formula::Quantified(Quantifier::CannotAvoid(team), path) => {
                let graph = self.graph;
                self.by_steps(path, |goal| not(can_force(graph, team, &not(goal.clone()))))
            }
            Formula::Variable(id) => self.variables[id].clone(),
            Formula::Fixpoint(is_greatest, id, body) => {
                fixpoint(vec![*is_greatest; self.size()], |states| {
                    self.variables.insert(*id, states.clone());
                    self.states(body)
                })
            }
            Formula::Unary(..) => panic!("{formula:?} is no state formula"),
        }
    }

    /// One temporal operator, as a fixpoint of a one-step operator.
    fn by_steps(&mut self, path: &Formula, step: impl Fn(&Set) -> Set) -> Set {
        let (is_greatest, a, b) = match path {
            Formula::Unary(Unary::Next, a) => return step(&self.states(a)),
            Formula::Unary(op, a) => (*op == Unary::Always, self.states(a), Set::new()),
            Formula::Binary(op, a, b) => (*op != Binary::Until, self.states(a), self.states(b)),
            _ => panic!("{path:?} is no temporal operator"),
        };
        fixpoint(vec![is_greatest; self.size()], |states| {
            let now = |(at, later): (usize, bool)| match path {
                Formula::Unary(Unary::Always, _) => a[at] && later,
                Formula::Unary(..) => a[at] || later,
                Formula::Binary(Binary::Release, ..) => b[at] && (a[at] || later),
                _ => b[at] || a[at] && later,
            };
            step(states).into_iter().enumerate().map(now).collect()
        })
    }
}

pub fn not(set: Set) -> Set {
    set.into_iter().map(|is_in| !is_in).collect()
}

pub fn fixpoint(mut set: Set, mut next: impl FnMut(&Set) -> Set) -> Set {
    loop {
        let after = next(&set);
        if after == set {
            return set;
        }
        set = after;
    }
}
