//! `--within`: a constraint on the states that are explored.

use refine_lang::model::Module;
use refine_lang::{Constraint, Loader};

use super::reference::Reference;

#[derive(Clone, Debug, clap::Args)]
pub struct WithinArgs {
    /// Go on only from the states that satisfy a condition
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    within: Option<String>,
}

impl WithinArgs {
    /// `module` has the names of the file of `reference`. None if the loader has an error to tell.
    pub fn load(
        &self,
        loader: &mut Loader,
        reference: &Reference,
        module: &Module,
    ) -> Option<Option<Constraint>> {
        let load = |text: &String| loader.constraint(text, &reference.path, module).map(Some);
        self.within.as_ref().map_or(Some(None), load)
    }

    pub fn is_given(&self) -> bool {
        self.within.is_some()
    }
}
