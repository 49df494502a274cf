//! Whether Spec can follow one given run, decided exactly by tracking all its private states.

use refine_lang::model::Value;

use super::{Impasse, Pair, Relation, Tracker};
use crate::concrete::State;
use crate::monitor::{Monitor, Stop};
use crate::safety::Partial;

#[derive(Clone, Debug)]
pub enum Followed {
    ToTheEnd,
    /// `round` is the first that Spec cannot match. Before it, Spec can be in `states`, and in
    /// others too unless `all_states`.
    Until {
        round: usize,
        states: Vec<State>,
        all_states: bool,
    },
}

/// How far Spec can follow the states of a run of Impl.
pub fn follow(
    pair: &Pair,
    run: &[State],
    relation: Relation,
    monitor: &Monitor,
) -> Result<Followed, Stop> {
    Follower::new(pair, relation, monitor)?.follow(run)
}

/// The same for many runs.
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
        let mut belief = self.tracker.start();
        for (round, state) in run.into_iter().enumerate() {
            let (observables, state) = (self.pair.observables.iter(), state.as_ref());
            let seen: Partial = observables.map(|var| var.map(|var| state[var.index()])).collect();
            let Some(next) = self.tracker.advance(&belief, &seen)? else {
                let Impasse { states, all_states } = self.tracker.impasse(&belief)?;
                return Ok(Followed::Until { round, states, all_states });
            };
            belief = next;
        }
        Ok(Followed::ToTheEnd)
    }
}
