//! `refine expand`.

use crate::Error;
use crate::cli::options::CommonArgs;
use crate::cli::reference::Reference;
use crate::cli::session::{self, Session};
use crate::report::{Detail, Finding, Status};

/// Print a module as one module of atoms, without processes or parts
#[derive(Debug, clap::Args)]
pub struct ExpandArgs {
    /// FILE or FILE:MODULE
    #[arg(value_parser = Reference::parser())]
    module: Reference,
    #[command(flatten)]
    common: CommonArgs,
}

impl ExpandArgs {
    pub fn run(self) -> Status {
        session::run(self.common.clone(), Detail::Folded, move |session| self.print(session))
    }

    fn print(&self, session: &Session) -> Result<Finding, Error> {
        let module = session.load(|loader| self.module.load(loader))?;
        session.monitor().begin("expanding");
        Ok(Finding::Expansion(refine_lang::print::module(&module)))
    }
}
