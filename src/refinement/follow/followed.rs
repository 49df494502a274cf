//! How far Spec can follow a run.

use crate::interpret::State;

/// Enough states to explain why none of them can go on.
pub const MOST_SAMPLES: usize = 16;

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
