//! The program under test, as the tester sees it.

use std::time::Duration;

use refine_lang::Diagnostic;
use refine_lang::model::{Phase, VarId};

use crate::interpret::Partial;
use crate::schedule::Stop;
use crate::traces::LogEntry;

/// What is under test.
pub trait Program {
    /// Gives it inputs, from the start again if it is [`Phase::Init`], and tells all that was seen.
    fn play(
        &mut self,
        phase: Phase,
        inputs: &Partial,
        time: Option<Duration>,
    ) -> Result<LogEntry, Halt>;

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
