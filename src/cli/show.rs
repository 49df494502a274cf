//! `--show`: expressions beside the rounds of a run.

use refine_lang::Loader;
use refine_lang::model::Module;

use super::reference::Reference;
use crate::traces::Column;

#[derive(Clone, Debug, clap::Args)]
pub struct ShowArgs {
    /// Add a column with an expression to the run that is shown
    #[arg(long = "show", value_name = "EXPR", allow_hyphen_values = true)]
    expressions: Vec<String>,
}

impl ShowArgs {
    pub fn is_empty(&self) -> bool {
        self.expressions.is_empty()
    }

    /// For [`Finding::show`](crate::report::Finding::show). `module` has the names of the file of
    /// `reference`. None if the loader has an error to tell.
    pub fn load(
        &self,
        loader: &mut Loader,
        reference: &Reference,
        module: &Module,
    ) -> Option<Vec<Column>> {
        let load = |text: &String| loader.shown(text, &reference.path, module).map(Column);
        // Each is read even after an error, so that one run tells of all.
        self.expressions.iter().map(load).collect::<Vec<_>>().into_iter().collect()
    }
}
