//! Model-based testing: we choose a program's inputs, and a specification judges its outputs.
//!
//! The inputs first steer towards each command that has not fired. Then they tour what the
//! specification can be believed to be in, trying every input everywhere, since a wrong next state
//! or a reaction to an input that should be ignored shows in no command.

mod campaign;
mod evidence;
mod guide;
mod inputs;
mod shrink;
mod symptom;
mod tour;

use refine_lang::Diagnostic;
use refine_lang::model::{Module, Phase, Value, VarId};

use super::Mismatch;
use crate::coverage::Site;
use crate::interpret::Partial;
use crate::refinement::Relation;
use crate::schedule::{Monitor, Stop};

/// What is under test.
pub trait Program {
    /// Plays one round, from the start again if it is [`Phase::Init`], and tells its outputs.
    fn play(&mut self, phase: Phase, inputs: &Partial) -> Result<Partial, Halt>;

    /// Whether some answer said outright that the event did or did not occur. One that is always
    /// left out counts as not occurring, but the program may just as well not know of it.
    fn has_named(&self, event: VarId) -> bool;
}

/// Why a test cannot go on.
#[derive(Clone, Debug)]
pub enum Halt {
    Stopped(Stop),
    /// The program crashed, hung or broke the protocol.
    Broken(Box<Diagnostic>),
}

impl From<Stop> for Halt {
    fn from(reason: Stop) -> Self {
        Self::Stopped(reason)
    }
}

#[derive(Clone, Debug)]
pub struct TestPlan {
    pub relation: Relation,
    pub seed: u64,
    /// How many to play, besides those that shrinking takes.
    pub rounds: usize,
    /// A run is ended after this many, unless it is on its way somewhere.
    pub depth: usize,
    /// The test ends with this many distinct deviations.
    pub most_deviations: usize,
    /// Values that inputs are not to take. Each input keeps some, and each event `false`.
    pub barred: Vec<(VarId, Value)>,
    /// Outputs that the program need not show.
    pub unobserved: Vec<VarId>,
}

#[derive(Clone, Debug)]
pub struct Deviation {
    /// It has the whole run.
    pub mismatch: Mismatch,
    /// Whether the program did it more than once on these inputs.
    pub is_repeatable: bool,
}

#[derive(Debug)]
pub struct Results {
    pub rounds: usize,
    pub runs: usize,
    pub deviations: Vec<Deviation>,
    pub fired: usize,
    /// The commands that did not fire, without those that are known never to.
    pub unfired: Vec<Site>,
    /// Whether the reachable states were few enough to tell which those are.
    pub knows_reach: bool,
    /// The outputs that the program never gave a value, though it had to.
    pub unshown: Vec<VarId>,
    /// Those that it never gave a value, as the plan allows.
    pub unobserved: Vec<VarId>,
    /// What ended the test early, with the run in hand. Its last round may be unanswered.
    pub halt: Option<(Halt, Vec<Partial>)>,
}

pub fn test(
    spec: &Module,
    plan: &TestPlan,
    program: &mut dyn Program,
    monitor: &Monitor,
) -> Result<Results, Stop> {
    monitor.begin("preparing the test");
    let restricted = inputs::restricted(spec, &plan.barred);
    Ok(campaign::Campaign::new(spec, &restricted, plan, program, monitor)?.run())
}
