//! `refine witness`.

use crate::Error;
use crate::cli::options::CommonArgs;
use crate::cli::pair::PairArgs;
use crate::cli::session::{self, Session};
use crate::refinement;
use crate::report::{Detail, Finding, Status};

/// Print the Eager witness, as a module to edit and pass to `check --witness`
#[derive(Debug, clap::Args)]
pub struct WitnessArgs {
    #[command(flatten)]
    pair: PairArgs,
    #[command(flatten)]
    common: CommonArgs,
}

impl WitnessArgs {
    pub fn run(self) -> Status {
        session::run(self.common.clone(), Detail::Folded, move |session| self.print(session))
    }

    fn print(&self, session: &Session) -> Result<Finding, Error> {
        let pair = session.load(|loader| self.pair.load(loader))?.assemble(session)?;
        session.monitor().begin("building the witness");
        let witness = refinement::eager_witness(&pair.imp, &pair.spec)?;
        Ok(Finding::Witness(refine_lang::print::module(&witness)))
    }
}
