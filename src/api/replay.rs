//! `replay`.

use std::io::Read;

use refine_lang::Dialect;
use refine_lang::model::Module;
use refine_lang::source::Sources;

use super::calls::require_outputs;
use crate::conformance::Replay;
use crate::error::Abort;
use crate::refinement::{Options, Relation, RelationChoice, RequirementLevel, choose_relation};
use crate::report::{Replayed, Unsaid};
use crate::schedule::Monitor;
use crate::traces::{Line, NamedLog, Strangers};

/// How often the line of progress learns how far the log has been read.
const ROUNDS_PER_NOTE: usize = 1 << 12;

/// How [`replay`] reads a log.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReplayOptions {
    /// `None` chooses `Stutter` if the module can idle, and `Trace` if not.
    pub relation: Option<Relation>,
    /// The weakest of the module's requirements that bind.
    pub level: RequirementLevel,
    /// Whether to pass over the names in the log that are no variables of the module.
    pub ignore_unknown: bool,
    /// Under [`Dialect::Mocha`] a module without outputs is taken.
    pub dialect: Dialect,
}

/// Decides whether a log is a run of `module`. The log is JSON Lines with one round on each, an ITF
/// trace, or a report as JSON. It is read as a stream, and goes by `name` in messages.
///
/// # Errors
///
/// [`Abort::Stopped`] at a limit. [`Abort::Failed`] if the module has no outputs, or the log is
/// empty, flawed or about something else. A flawed line is added to `sources`, so that its
/// diagnostic can be rendered.
pub fn replay(
    module: &Module,
    name: &str,
    log: impl Read,
    sources: &mut Sources,
    options: &ReplayOptions,
    monitor: &Monitor,
) -> Result<Replayed, Abort> {
    require_outputs(module, options.dialect)?;
    let module = &*options.level.applied_to(module)?;
    let strangers = if options.ignore_unknown { Strangers::Ignored } else { Strangers::Refused };
    let keep_line = |name: &str, line: &Line| sources.add_line(name, line.number, &line.text);
    let log = NamedLog::new(name.to_owned(), module, Box::new(log), strangers, keep_line);
    let options = Options { relation: options.relation, ..Options::default() };
    replay_log(module, log, choose_relation(module, &options, monitor)?, monitor)
}

pub fn replay_log(
    module: &Module,
    mut log: NamedLog<'_>,
    relation: RelationChoice,
    monitor: &Monitor,
) -> Result<Replayed, Abort> {
    monitor.begin("replaying the log");
    let mut replay = Replay::new(module, relation.relation(), monitor)?;
    let mut failure = None;
    while failure.is_none()
        && let Some(seen) = log.next_round()?
    {
        monitor.check()?;
        failure = replay.take(seen)?.map(|mismatch| (log.line(), mismatch));
        if replay.rounds() % ROUNDS_PER_NOTE == 0 {
            monitor.begin(format!("replaying the log, from round {} on", replay.rounds()));
        }
    }
    log.require_related(monitor)?;
    let unsaid = Unsaid::new(module, log.given());
    let replayed = Replayed::new(module, log.name, relation, replay.rounds(), failure)?;
    Ok(Replayed { unsaid, ..replayed })
}
