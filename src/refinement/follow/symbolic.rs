//! Following runs with the states of Spec as a diagram.

use refine_lang::model::Value;

use super::Followed;
use crate::interpret::Partial;
use crate::refinement::{Impasse, Pair, Relation, Tracker};
use crate::schedule::{Monitor, Stop};

/// It remembers steps from one run to the next.
pub struct Follower<'a> {
    pair: &'a Pair<'a>,
    tracker: Tracker<'a>,
}

impl<'a> Follower<'a> {
    pub fn new(pair: &'a Pair, relation: Relation, monitor: &Monitor) -> Result<Self, Stop> {
        Ok(Self { pair, tracker: Tracker::new(pair.spec, relation, Vec::new(), monitor)? })
    }

    pub fn follow(
        &mut self,
        run: impl IntoIterator<Item = impl AsRef<[Value]>>,
    ) -> Result<Followed, Stop> {
        let mut macrostate = self.tracker.start();
        for (round, state) in run.into_iter().enumerate() {
            let (observables, state) = (self.pair.observables.iter(), state.as_ref());
            let seen: Partial = observables.map(|var| var.map(|var| state[var.index()])).collect();
            let Some(next) = self.tracker.advance(&macrostate, &seen)? else {
                let Impasse { states, all_states } = self.tracker.impasse(&macrostate)?;
                return Ok(Followed::Until { round, states, all_states });
            };
            macrostate = next;
        }
        Ok(Followed::ToTheEnd)
    }
}
