//! Assume-guarantee without an expert: `docs/assume-guarantee.md` gives the rule and its conditions.
//!
//! The rule is that of Alur and Henzinger, "Reactive Modules" (1999).

mod cause;
mod cut;
mod decide;
mod departure;
mod plan;
mod prover;
mod scope;

use super::split::Split;
use super::tree::Proof;
use crate::error::Abort;
use crate::refinement::{Inquiry, Joint, Ladder, Method, Relation, witnessed};
use plan::Decomposition;
use prover::{Prover, ProverResult};

/// Proves the pair from small premises, or reports a counterexample that one of them leads to.
pub fn by_parts(inquiry: &Inquiry) -> Result<Option<Proof>, Abort> {
    let Inquiry { pair, options, .. } = *inquiry;
    let is_wanted =
        matches!(options.ladder, Ladder::Auto | Ladder::Witness) && pair.spec_has_private_state();
    if let Some(witness) = options.witness.as_ref().filter(|_| is_wanted) {
        let proof = attempt(inquiry, witnessed(pair, witness)?)?;
        if proof.is_some() || options.ladder != Ladder::Auto || inquiry.rounds_to_beat().is_some() {
            return Ok(proof.map(|proof| Proof { by_witness: true, ..proof }));
        }
    }
    attempt(inquiry, Joint::new(pair))
}

fn attempt(inquiry: &Inquiry, joint: Joint) -> Result<Option<Proof>, Abort> {
    let Inquiry { pair, options, monitor, .. } = *inquiry;
    inquiry.spend_on_copies()?;
    let split = Split::new(joint, pair.spec);
    if split.blocks.len() < 2 {
        return Ok(None);
    }
    // Only private state gives a block a use for silent steps, and `trace` needs no idling.
    let has_state = (0..split.blocks.len()).any(|block| split.has_private_state(block));
    let relation = if has_state { inquiry.semantics.relation() } else { Relation::Trace };
    let plan = Decomposition::new(split, relation);
    let mut prover = Prover::new(&plan, options, monitor);
    let mut ending = prover.run(relation, None)?;
    if let ProverResult::Restless = ending {
        ending = prover.run(Relation::Trace, None)?;
    }
    let why = match ending {
        ProverResult::Proved(proof) => return Ok(Some(proof)),
        ProverResult::Broken(block, run) => match inquiry.refute(Method::AssumeGuarantee, &run)? {
            true => return shorten(inquiry, prover).map(|()| None),
            false => format!(
                "{} fails on a run that the whole of it can follow",
                plan.split.describe(block)
            ),
        },
        ProverResult::Undecided(block) => {
            format!("no premise was found for {}", plan.split.describe(block))
        }
        ProverResult::SafeWithinBound | ProverResult::Restless => return Ok(None),
    };
    monitor.note_not_decomposed(Some(why));
    Ok(None)
}

/// A run of Impl that Spec cannot follow breaks some premise under `trace` no later. So it is the
/// shortest once no such premise fails any sooner.
fn shorten(inquiry: &Inquiry, mut prover: Prover) -> Result<(), Abort> {
    let mut longer = None;
    while let Some(rounds) = inquiry.rounds_to_beat().filter(|&it| Some(it) != longer.replace(it)) {
        match prover.run(Relation::Trace, Some(rounds))? {
            ProverResult::SafeWithinBound => inquiry.monitor.note_safe_rounds(rounds - 1),
            ProverResult::Broken(_, run) => drop(inquiry.refute(Method::AssumeGuarantee, &run)?),
            ProverResult::Proved(_) | ProverResult::Restless | ProverResult::Undecided(_) => {}
        }
    }
    Ok(())
}
