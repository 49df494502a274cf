//! `refine minimize`.

use refine_lang::pair::SilentRounds;
use refine_lang::print::as_name;

use crate::Error;
use crate::cli::options::CommonArgs;
use crate::cli::reference::Reference;
use crate::cli::session::{self, Session};
use crate::compose::minimal_text;
use crate::report::{Detail, Finding, Status};

/// Print the least deterministic module that behaves as this one does at its interface
#[derive(Debug, clap::Args)]
pub struct MinimizeArgs {
    /// FILE or FILE:MODULE
    #[arg(value_parser = Reference::parser())]
    module: Reference,
    /// What to call the result
    #[arg(long, default_value = "Minimal")]
    name: String,
    /// Keep the silent rounds, so that the result is equivalent under `trace`
    #[arg(long)]
    keep_silence: bool,
    #[command(flatten)]
    common: CommonArgs,
}

impl MinimizeArgs {
    pub fn run(self) -> Status {
        session::run(self.common.clone(), Detail::Folded, move |session| self.print(session))
    }

    fn print(&self, session: &Session) -> Result<Finding, Error> {
        let module = session.load(|loader| self.module.load(loader))?;
        let silence = if self.keep_silence { SilentRounds::Count } else { SilentRounds::Vanish };
        session.monitor().begin("minimising");
        session.settle(
            minimal_text(&module, &as_name(&self.name), silence, session.monitor())
                .map(Finding::Expansion),
        )
    }
}
