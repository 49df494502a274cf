//! Assume-guarantee without an expert: `docs/assume-guarantee.md` gives the rule and its conditions.
//!
//! The rule is that of Alur and Henzinger, "Reactive Modules" (1999).

mod cause;
mod cut;
mod decide;
mod departure;
mod plan;
mod prover;
mod scope;

use std::time::{Duration, Instant};

pub use decide::state_bits;

use super::split::Split;
use super::threads;
use super::tree::Proof;
use crate::Abort;
use crate::concrete::{self, State};
use crate::monitor::Monitor;
use crate::refinement::{
    Counterexample, Followed, Joint, Ladder, Options, Pair, Relation, follow, witnessed,
};
use plan::Plan;
use prover::{Ending, Prover};

pub enum Found {
    Proof(Proof),
    Counterexample(Counterexample),
}

/// The time to spend on a shorter counterexample, when the first has taken since `start`.
pub fn patience(start: Instant) -> Duration {
    (10 * start.elapsed()).max(Duration::from_secs(5))
}

/// Decides the pair from small premises, or gives nothing if only the whole can tell.
pub fn by_parts(
    pair: &Pair,
    relation: Relation,
    options: &Options,
    monitor: &Monitor,
) -> Result<Option<Found>, Abort> {
    let attempt = Attempt { pair, relation, options, start: Instant::now() };
    if let Some(witness) = &options.witness {
        let joint = witnessed(pair, witness)?;
        let is_wanted = matches!(options.ladder, Ladder::Auto | Ladder::Witness);
        if is_wanted && pair.spec_has_private_state() {
            match attempt.on(joint, monitor)? {
                Some(Found::Proof(proof)) => {
                    return Ok(Some(Found::Proof(Proof { by_witness: true, ..proof })));
                }
                None if options.ladder == Ladder::Auto => {}
                found => return Ok(found),
            }
        }
    }
    attempt.on(Joint::new(pair), monitor)
}

struct Attempt<'a> {
    pair: &'a Pair<'a>,
    relation: Relation,
    options: &'a Options,
    start: Instant,
}

impl Attempt<'_> {
    fn on(&self, joint: Joint, monitor: &Monitor) -> Result<Option<Found>, Abort> {
        let split = Split::new(joint, self.pair.spec);
        if split.blocks.len() < 2 {
            return Ok(None);
        }
        // Only private state gives a block a use for silent steps, and `trace` needs no idling.
        let has_state = (0..split.blocks.len()).any(|block| split.has_private_state(block));
        let relation = if has_state { self.relation } else { Relation::Trace };
        let mut prover = Prover::new(Plan::new(split, relation));
        let mut ending = prover.run(relation, None, self.options, monitor)?;
        if let Ending::Restless = ending {
            ending = prover.run(Relation::Trace, None, self.options, monitor)?;
        }
        Ok(match ending {
            Ending::Proved(proof) => Some(Found::Proof(proof)),
            Ending::Broken(states) => match self.refutation(states, monitor)? {
                Some(found) => Some(Found::Counterexample(self.shortened(found, prover, monitor)?)),
                None => None,
            },
            Ending::SafeWithinBound | Ending::Restless | Ending::Undecided => None,
        })
    }

    /// A run of Impl that Spec cannot follow breaks some premise under `trace` no later. So it is
    /// the shortest once no such premise fails any sooner.
    fn shortened(
        &self,
        mut best: Counterexample,
        mut prover: Prover,
        monitor: &Monitor,
    ) -> Result<Counterexample, Abort> {
        let search = |monitor: &Monitor| loop {
            let rounds = best.run.rounds.len();
            let shorter = match prover.run(Relation::Trace, Some(rounds), self.options, monitor)? {
                Ending::SafeWithinBound => return Ok(true),
                Ending::Broken(states) => self.refutation(states, monitor)?,
                Ending::Proved(_) | Ending::Restless | Ending::Undecided => None,
            };
            match shorter.filter(|found| found.run.rounds.len() < rounds) {
                Some(shorter) => best = shorter,
                None => return Ok(false),
            }
        };
        let shortest = match threads::within(patience(self.start), monitor, search) {
            Err(Abort::Stopped(_)) => false,
            result => result?,
        };
        Ok(Counterexample { shortest, ..best })
    }

    /// The run as a counterexample, unless the whole of Spec can follow it.
    fn refutation(
        &self,
        mut states: Vec<State>,
        monitor: &Monitor,
    ) -> Result<Option<Counterexample>, Abort> {
        states.iter_mut().for_each(|state| state.truncate(self.pair.imp.vars.len()));
        let Followed::Until { round, states: spec_states, all_states } =
            follow(self.pair, &states, self.relation, monitor)?
        else {
            return Ok(None);
        };
        states.truncate(round + 1);
        let run = concrete::replay(self.pair.imp, states).map_err(Abort::fault)?;
        Ok(Some(Counterexample { run, shortest: false, spec_states, all_spec_states: all_states }))
    }
}
