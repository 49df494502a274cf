//! What `check` adds to its verdict on request, since an Impl that does little refines much.

use super::pair::AssembledPair;
use crate::Error;
use crate::coverage;
use crate::refinement::{self, Outcome};
use crate::report::{CommandNote, Exercise};
use crate::schedule::Monitor;

#[derive(Debug, clap::Args)]
pub struct VacuityArgs {
    /// List the commands and blocks of SPEC that IMPL never exercises
    #[arg(long)]
    unexercised: bool,
}

impl VacuityArgs {
    pub fn exercise(
        &self,
        pair: &AssembledPair,
        outcome: &Outcome,
        monitor: &Monitor,
    ) -> Result<Option<Exercise>, Error> {
        if !self.unexercised {
            return Ok(None);
        }
        let pair = refinement::Pair::new(&pair.imp, &pair.spec)?;
        let search = |relation| coverage::unexercised(&pair, relation, monitor).ok();
        Ok(Some(match outcome.relation.and_then(|choice| search(choice.relation())) {
            Some(sites) => Exercise::Known {
                commands: coverage::sites(pair.spec).len(),
                noun: CommandNote::noun(pair.spec),
                unexercised: CommandNote::list(pair.spec, &sites),
            },
            None => Exercise::Stopped,
        }))
    }
}
