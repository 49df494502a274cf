//! What is seen of a run, and under which terms it is judged.

use std::time::Duration;

use refine_lang::model::{Class, Expr, Module, Phase, Value, VarId};

use crate::interpret::Partial;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObservationKind {
    /// All of one round.
    Round,
    /// An input, whose round may also have some of the outputs that follow.
    Input,
    /// An output, which may share its round.
    Output,
    /// Nothing has happened up to this time.
    Pause,
}

#[derive(Clone, Debug)]
pub struct Observation {
    pub kind: ObservationKind,
    /// Those that are not as in [`Setup::quiet`].
    pub values: Vec<(VarId, Option<Value>)>,
    pub time: Duration,
    /// The number of its round or its frame.
    pub place: usize,
}

#[derive(Clone, Debug)]
pub struct Setup {
    /// What is known of a round in which nothing is seen.
    pub quiet: Partial,
    /// Whether the specification may take rounds in which nothing is seen.
    pub stutters: bool,
    /// Whether all that is observable stays as it is in those, even what `quiet` leaves unknown.
    pub sees_all: bool,
    /// How long an answer may take, and so by how much messages may cross.
    pub window: Duration,
    /// Whether the observations have times. Until then no timer is judged.
    pub is_timed: bool,
    /// Whether to note the requirements that runs obey.
    pub notes_requirements: bool,
    /// Conditions on a round, of which it is noted whether a run meets them.
    pub probes: Vec<(Phase, Expr)>,
}

impl Setup {
    /// For whole rounds without times, as logs and implementations have them.
    pub fn of_rounds(spec: &Module, stutters: bool) -> Self {
        let is_event = |var: VarId| {
            spec[var].is_event() && spec[var].class != Class::Private && !spec.is_scratch(var)
        };
        Self {
            quiet: spec.var_ids().map(|var| is_event(var).then_some(0)).collect(),
            stutters,
            sees_all: true,
            window: Duration::ZERO,
            is_timed: false,
            notes_requirements: false,
            probes: Vec::new(),
        }
    }
}
