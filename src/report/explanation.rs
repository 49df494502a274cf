//! Why Spec cannot match the last round of a run: what Impl did, and what Spec allows instead.

use std::collections::BTreeSet;

use refine_lang::model::{Module, Value, VarId};

use super::objection::{Dispute, distinct};
use super::obstacle::Matcher;
use super::{Move, Objection, Signals, Trace};
use crate::Error;
use crate::concrete::{State, Turn};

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
