//! `refine reach`.

use crate::Error;
use crate::cli::html::{Gallery, HtmlArgs};
use crate::cli::options::CommonArgs;
use crate::cli::reference::Reference;
use crate::cli::runs::SaveArgs;
use crate::cli::session::Session;
use crate::cli::show::ShowArgs;
use crate::engine::{self, Strategy};
use crate::report::{Detail, Finding, Status, Stopped};

/// Count the reachable states of a module
#[derive(Debug, clap::Args)]
pub struct ReachArgs {
    /// FILE or FILE:MODULE
    #[arg(value_parser = Reference::parser())]
    module: Reference,
    #[command(flatten)]
    save: SaveArgs,
    #[command(flatten)]
    show: ShowArgs,
    /// Show every round and change of a run that breaks down
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    html: HtmlArgs,
    #[command(flatten)]
    common: CommonArgs,
}

impl ReachArgs {
    pub fn run(self) -> Status {
        let detail = if self.full { Detail::Full } else { Detail::Folded };
        let (html, common) = (self.html.clone(), self.common.clone());
        html.run(common, detail, move |session, gallery| self.count(session, gallery))
    }

    fn count(&self, session: &Session, gallery: &Gallery) -> Result<Finding, Error> {
        let (columns, module) = session.load(|loader| {
            let module = self.module.load(loader)?;
            Some((self.show.load(loader, &self.module, &module)?, module))
        })?;
        let saves = self.save.claim()?;
        gallery.add(&module);
        if let Some(mut finding) = session.breakdown(&module, Strategy::default(), false)? {
            finding.show(&columns);
            saves.evidence(&finding)?;
            return Ok(finding);
        }
        let monitor = session.monitor();
        Ok(match engine::count_states(&module, monitor) {
            Ok(count) => Finding::States { module: module.name, count },
            Err(reason) => Finding::Stopped(Stopped { reason, progress: monitor.progress() }),
        })
    }
}
