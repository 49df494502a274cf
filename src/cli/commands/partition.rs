//! `refine partition`.

use crate::Error;
use crate::cli::options::CommonArgs;
use crate::cli::reference::Reference;
use crate::cli::session::{self, Session};
use crate::hierarchy;
use crate::report::{Detail, Finding, Notation, Status};

/// Group the processes of a module into a tree, and compare it with the hierarchy as written
#[derive(Debug, clap::Args)]
pub struct PartitionArgs {
    /// FILE or FILE:MODULE
    #[arg(value_parser = Reference::parser())]
    module: Reference,
    /// Print the tree as a graph for Graphviz
    #[arg(long, conflicts_with = "json")]
    dot: bool,
    #[command(flatten)]
    common: CommonArgs,
}

impl PartitionArgs {
    pub fn run(self) -> Status {
        session::run(self.common.clone(), Detail::Folded, move |session| self.partition(session))
    }

    fn partition(&self, session: &Session) -> Result<Finding, Error> {
        let module = session.load(|loader| self.module.load(loader))?;
        session.monitor().begin("grouping the processes");
        let notation = if self.dot { Notation::Dot } else { Notation::Expression };
        Ok(Finding::Partition(hierarchy::partition(&module), notation))
    }
}
