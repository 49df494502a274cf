//! Compositional minimisation: each subtree of a module gives way to the least automaton with its
//! behaviour at its interface. `docs/hierarchy.md` has the method.

mod automaton;
mod leaves;
mod listing;
mod method;
mod minimal;
mod port;
mod product;
mod subtrees;
mod text;

use refine_lang::Diagnostic;
use refine_lang::model::Module;
use refine_lang::pair::SilentRounds;

pub use method::by_minimising;

use crate::error::Abort;
use crate::schedule::{Monitor, tuning};
use automaton::Unbuilt;

/// The text of the least deterministic module with the finite runs of this one.
pub fn minimal_text(
    module: &Module,
    name: &str,
    silence: SilentRounds,
    monitor: &Monitor,
) -> Result<String, Abort> {
    let observed = Vec::from_iter(module.var_ids().filter(|&var| module[var].is_observable()));
    match monitor.job(|| subtrees::interface(module, &observed, silence, usize::MAX, monitor)) {
        Ok((interface, silence)) => Ok(text::text(module, &interface, silence, name)),
        Err(Unbuilt::Aborted(abort)) => Err(abort),
        Err(Unbuilt::TooLarge) => {
            let message = format!(
                "a part of `{}` has more than {} bits of input",
                module.name,
                tuning::MOST_BITS_INTO_A_LEAF
            );
            let error = Diagnostic::error("minimize::inputs", message)
                .label(module.span(), "in this module");
            Err(error.help("all their values must be listed, so give them smaller types").into())
        }
    }
}
