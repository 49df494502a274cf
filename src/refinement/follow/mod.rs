//! Whether Spec can follow one given run, decided exactly.

mod explicit;
mod followed;
mod questions;
mod symbolic;

pub use explicit::Explicit;
pub use followed::{Followed, MOST_SAMPLES};
pub use symbolic::Follower;

use super::{Pair, Relation, Semantics};
use crate::engine::Strategy;
use crate::error::Abort;
use crate::interpret::State;
use crate::schedule::{Contender, Monitor, Share, tuning};

/// How far Spec can follow the states of a run of Impl. Listing its states on the interpreter
/// mostly tells at once. Where they are too many, the back ends that the strategy allows step in.
pub fn follow(
    pair: &Pair,
    run: &[State],
    semantics: Semantics,
    strategy: Strategy,
    monitor: &Monitor,
) -> Result<Followed, Abort> {
    let (relation, share) = (semantics.relation(), tuning::FOLLOWING_SYMBOLICALLY);
    let listing = || Ok(Some(Explicit::new(pair, semantics, monitor).follow(run)?));
    let mut contenders = vec![Contender::new("", Share::WHOLE, listing)];
    if strategy.allows_diagrams() {
        let tracking = || Ok(Some(Follower::new(pair, relation, monitor)?.follow(run)?));
        contenders.push(Contender::new("diagrams", share, tracking));
    }
    if strategy.allows_solver() {
        let stutters = relation == Relation::Stutter;
        let asking = move || questions::follow(pair, run, stutters, monitor).map(Some);
        contenders.push(Contender::new("solver", share, asking));
    }
    let set_up = tuning::INTERPRETING_PER_COMMAND * (pair.spec.vars.len() * run.len());
    let followed = monitor.aside("confirmation", || monitor.race(&contenders, set_up))?;
    followed.ok_or_else(|| Abort::fault("no way to follow a run came to an end"))
}
