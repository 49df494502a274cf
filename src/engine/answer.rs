//! What an engine comes back with.

use refine_lang::model::VarId;

use crate::mdd::Diagram;
use crate::system::Violation;

#[derive(Clone, Debug)]
pub enum Answer {
    Holds(Invariant),
    Fails(Violation),
    /// The engine does not suit the problem.
    GaveUp,
}

/// Why no run fails. A state is the values after some round.
#[derive(Clone, Debug)]
pub enum Invariant {
    /// One set: it has the states after round 0, no round leads out of it, and none from it fails.
    States(Diagram),
    /// One set, which together with all that internal steps lead to is such a set.
    UpToInternalSteps(Diagram),
    /// The states in none of these cubes are closed likewise. From any of them, `depth` rounds that
    /// do not fail are followed by one that does not, and none of the rounds 0 to `depth` fails.
    Clauses {
        /// Each literal is a scalar, one of its bits, and the value of that.
        excluded: Vec<Vec<(VarId, usize, bool)>>,
        depth: usize,
    },
    /// Two sets. In the first are Impl's reachable states, and in the second the pairs of such a
    /// state and a private state of Spec from which Spec can answer for ever.
    Simulation(Diagram),
    /// Sets in pairs: states of Impl, and private states that Spec can be in with any of them.
    /// Every run of Impl leaves Spec with a superset of one such set, and none is empty.
    Antichain(Diagram),
    /// Every state was met, one by one, and none has been kept.
    Listed,
}
