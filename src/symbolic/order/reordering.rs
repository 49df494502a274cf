//! A search that starts again whenever sifting has found it a far better order.

use refine_lang::model::Module;

use super::named::note;
use crate::error::Abort;
use crate::mdd::{Sifting, Space};
use crate::schedule::Merit;

pub fn with_reordering<T>(
    module: &Module,
    mut space: Space,
    sifting: Sifting,
    mut search: impl FnMut(&Space) -> Result<T, Abort>,
) -> Result<T, Abort> {
    let monitor = &space.monitor();
    let mut patience = space.steps().max(sifting.patience(monitor));
    loop {
        match space.unless_reordered(sifting, patience, || search(&space))? {
            Ok(answer) => {
                note(module, space.order(), Merit::Answered, monitor);
                return Ok(answer);
            }
            Err(better) => {
                drop(space);
                (space, patience) = (Space::new(module, better.order, monitor)?, better.patience);
            }
        }
        note(module, space.order(), Merit::Sifted, monitor);
        monitor.note_progress();
    }
}
