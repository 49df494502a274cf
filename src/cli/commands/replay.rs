//! `refine replay`.

use std::path::PathBuf;

use super::check::{LevelArg, RelationArg};
use crate::Abort;
use crate::api::replay_log;
use crate::cli::options::CommonArgs;
use crate::cli::reference::Reference;
use crate::cli::runs::open_log;
use crate::cli::session::{self, Session};
use crate::refinement::RequirementLevel;
use crate::report::{Conformance, Detail, Finding, Status};
use crate::traces::Strangers;

/// Decide whether a log is a run of a module
#[derive(Debug, clap::Args)]
pub struct ReplayArgs {
    /// FILE or FILE:MODULE
    #[arg(value_parser = Reference::parser())]
    module: Reference,
    /// JSON Lines with one round on each, an ITF trace, or a report of --json; `-` is standard input
    log: PathBuf,
    /// Whether rounds in which nothing visible happens count
    #[arg(long, value_enum, default_value_t = RelationArg::Auto)]
    relation: RelationArg,
    /// The weakest requirements of MODULE that bind
    #[arg(long, value_enum, default_value_t = LevelArg::Should)]
    level: LevelArg,
    /// Pass over the names in the log that are no variables of MODULE
    #[arg(long)]
    ignore_unknown: bool,
    /// Show every reason and value of a rejection
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    common: CommonArgs,
}

impl ReplayArgs {
    pub fn run(self) -> Status {
        let detail = if self.full { Detail::Full } else { Detail::Folded };
        session::run(self.common.clone(), detail, move |session| {
            session.settle(self.replay(session))
        })
    }

    fn replay(&self, session: &Session) -> Result<Finding, Abort> {
        let module = session.load(|loader| self.module.load_spec(loader))?;
        let module = RequirementLevel::from(self.level).applied_to(&module)?;
        let strangers = if self.ignore_unknown { Strangers::Ignored } else { Strangers::Refused };
        let log = open_log(&self.log, &module, strangers, session)?;
        let monitor = session.monitor();
        let relation = self.relation.choose(&module, monitor)?;
        let replayed = replay_log(&module, log, relation, monitor)?;
        Ok(Finding::Conformance(Conformance::Replayed(replayed).into()))
    }
}
