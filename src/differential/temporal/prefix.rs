//! What a finite run shows of a formula, with nothing known of the rounds after it.

use super::explicit::{Set, connect, is_true};
use super::syntax::{Binary, Formula, Quantifier, Unary};
use crate::differential::reference::graph::StateGraph;

pub struct Prefix<'a> {
    pub graph: &'a StateGraph,
    /// By round.
    pub states: &'a [usize],
    /// Parts of the formula, with the states in which they are true.
    pub granted: Vec<(&'a Formula, Set)>,
}

impl Prefix<'_> {
    pub fn shows(&self, formula: &Formula, truth: bool, round: usize) -> bool {
        let Some(&state) = self.states.get(round) else { return false };
        if let Some((_, set)) = self.granted.iter().find(|(part, _)| std::ptr::eq(*part, formula)) {
            return set[state] == truth;
        }
        let now = |operand: &Formula, truth: bool| self.shows(operand, truth, round);
        let later = || self.shows(formula, truth, round + 1);
        match formula {
            Formula::Constant(_) | Formula::Is(..) => {
                let values = &self.graph.states()[state];
                is_true(formula, values, values) == truth
            }
            Formula::Not(a) => now(a, !truth),
            Formula::Unary(Unary::Next, a) => self.shows(a, truth, round + 1),
            Formula::Unary(op, a) => {
                (*op == Unary::Eventually) == truth && (now(a, truth) || later())
            }
            Formula::Binary(op, a, b) if formula.is_temporal() => {
                match (*op == Binary::Release) == truth {
                    true => now(b, truth) && (now(a, truth) || later()),
                    false => now(b, truth) || now(a, truth) && later(),
                }
            }
            Formula::Binary(op, a, b) => {
                let [left, right] = [a, b].map(|side| {
                    [false, true]
                        .into_iter()
                        .filter(|&value| !now(side, !value))
                        .collect::<Vec<_>>()
                });
                left.iter().all(|&a| right.iter().all(|&b| connect(*op, a, b) == Some(truth)))
            }
            Formula::Quantified(Quantifier::Some, a) => truth && now(a, truth),
            Formula::Quantified(Quantifier::All, a) => !truth && now(a, truth),
            _ => false,
        }
    }
}
