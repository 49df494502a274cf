//! Why Spec cannot match the last round of a run: what Impl did, and what Spec allows instead.

use std::collections::BTreeSet;

use refine_lang::model::{AtomId, Module, Value, VarId};
use refine_lang::source::Span;

use super::Objection;
use super::objection::{Dispute, distinct};
use super::obstacle::Matcher;
use crate::Error;
use crate::interpret::{State, Turn, atom_name};
use crate::traces::{Assignment, Signals, Trace};

#[derive(Debug, Default)]
pub struct Explanation {
    /// The scalars of Impl whose values Spec objects to.
    pub disputed: BTreeSet<VarId>,
    /// Those values, and the commands of Impl that gave them.
    pub did: Vec<Assignment>,
    /// One from each of Spec's states before a second from any.
    pub objections: Vec<Objection>,
    /// How many states Spec is known to be able to be in before the round.
    pub spec_states: usize,
    /// Whether those are all.
    pub all_spec_states: bool,
    /// Atoms of which one fails, where they await too many private choices to tell which.
    pub suspects: Vec<(String, Span)>,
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
        let (mut ranked, mut at_issue, mut suspects) =
            (Vec::new(), BTreeSet::new(), BTreeSet::new());
        for old in starts {
            let obstacles = matcher.obstacles(old);
            if obstacles.found.is_empty() && obstacles.passed_over.is_empty() {
                let spec = &self.spec.name;
                return Err(Error::Fault(format!("{spec} can match round {round} of the failure")));
            }
            if obstacles.found.is_empty() {
                suspects.extend(obstacles.passed_over);
            }
            for (rank, obstacle) in obstacles.found.iter().enumerate() {
                for (var, &value) in &obstacle.awaited {
                    new[var.index()] = value;
                }
                let turn =
                    Turn { module: self.spec, atom: &self.spec[obstacle.atom], old, new: &new };
                let dispute = Dispute { obstacle, turn, shown: &shown, signals: &signals };
                let vars = dispute.vars();
                at_issue.extend(self.observed(&vars));
                ranked.push((rank, dispute.objection(&vars)));
            }
        }
        suspects.retain(|&atom| self.observed(&self.spec[atom].controls).next().is_some());
        at_issue.extend(suspects.iter().flat_map(|&atom| self.observed(&self.spec[atom].controls)));
        let suspect = |atom: AtomId| (atom_name(self.spec, atom), self.spec[atom].span);
        ranked.sort_by_key(|(rank, _)| *rank);
        Ok(Explanation {
            did: self.trace.moves(round, at_issue.iter().copied()),
            disputed: at_issue,
            objections: distinct(ranked.into_iter().map(|(_, objection)| objection)),
            spec_states: states.len(),
            all_spec_states,
            suspects: suspects.into_iter().map(suspect).collect(),
        })
    }

    /// The scalars of Impl that are among these of Spec.
    fn observed<'v>(
        self,
        vars: impl IntoIterator<Item = &'v VarId>,
    ) -> impl Iterator<Item = VarId> {
        vars.into_iter().filter_map(move |var| self.observables[var.index()])
    }
}
