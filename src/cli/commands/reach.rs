//! `refine reach`.

use crate::Error;
use crate::cli::options::CommonArgs;
use crate::cli::reference::Reference;
use crate::cli::session::{self, Session};
use crate::engine;
use crate::report::{Detail, Finding, Status, Stopped};

/// Count the reachable states of a module
#[derive(Debug, clap::Args)]
pub struct ReachArgs {
    /// FILE or FILE:MODULE
    #[arg(value_parser = Reference::parser())]
    module: Reference,
    #[command(flatten)]
    common: CommonArgs,
}

impl ReachArgs {
    pub fn run(self) -> Status {
        session::run(self.common.clone(), Detail::Folded, move |session| self.count(session))
    }

    fn count(&self, session: &Session) -> Result<Finding, Error> {
        let module = session.load(|loader| self.module.load(loader))?;
        let monitor = session.monitor();
        Ok(match engine::count_states(&module, monitor) {
            Ok(count) => Finding::States { module: module.name, count },
            Err(reason) => Finding::Stopped(Stopped { reason, progress: monitor.progress() }),
        })
    }
}
