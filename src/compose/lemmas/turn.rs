//! The side conditions that keep the blocks of Spec from taking two actions in one round.

use std::collections::BTreeSet;

use refine_lang::model::AtomId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::FailedCondition;
use super::apart::ClaimApart;
use super::cover::Application;
use crate::compose::split::{Side, Split};

/// For each lemma, the processes of its implementation that its specification must not stand for.
pub fn bystanders(
    claim: &ClaimApart,
    split: &Split,
    lemmas: &[(&str, ClaimApart)],
    applications: &[Application],
) -> Result<Vec<BTreeSet<usize>>, FailedCondition> {
    let mut bystanders = vec![BTreeSet::new(); lemmas.len()];
    // By an atom of Impl with actions, the application whose blocks stand for it.
    let mut stood_for = FxHashMap::default();
    let mut of_blocks = vec![0; split.blocks.len()];
    for (at, application) in applications.iter().enumerate() {
        application.blocks.iter().for_each(|&block| of_blocks[block] = at);
        let mut atoms = application.blocks.iter().flat_map(|&block| &split.blocks[block]);
        let acts = atoms.any(|id| claim.spec.actors.contains_key(&id.index()));
        let mut found = FxHashSet::default();
        for (own, side, atom) in actors_in(claim, application) {
            let apart = if side == Side::Impl { &claim.imp } else { &claim.spec };
            if !found.insert((side, atom)) {
                return Err(apart.fails_at(atom, |it| format!("one lemma has {it} twice")));
            }
            let is_elsewhere = || {
                let blocks =
                    Vec::from_iter(apart.outputs(atom).filter_map(|it| split.guarantor(it)));
                !blocks.is_empty() && !blocks.iter().any(|block| application.blocks.contains(block))
            };
            match application.lemma {
                Some(lemma) if side == Side::Spec || acts && is_elsewhere() => {
                    bystanders[lemma].extend(&lemmas[lemma].1.imp.actors[&own]);
                }
                _ if acts && stood_for.insert(atom, at).is_some() => {
                    return Err(apart.fails_at(atom, |it| format!("two blocks stand for {it}")));
                }
                _ => {}
            }
        }
    }
    for application in applications {
        let (own, assumed): (Vec<_>, Vec<_>) =
            actors_in(claim, application).partition(|(_, side, _)| *side == Side::Impl);
        let assumed =
            assumed.iter().map(|&(.., atom)| of_blocks[split.block_of(AtomId::new(atom))]);
        let assumed: FxHashSet<usize> = assumed.collect();
        let is_doubled = |atom: &usize| stood_for.get(atom).is_some_and(|it| assumed.contains(it));
        if let Some(atom) = own.into_iter().map(|(.., atom)| atom).find(is_doubled) {
            let reason = |it: &str| format!("a lemma has both {it} and a block that stands for it");
            return Err(claim.imp.fails_at(atom, reason));
        }
    }
    Ok(bystanders)
}

/// The atoms with actions that were found, each with its position in the lemma and in the claim.
fn actors_in(
    claim: &ClaimApart,
    application: &Application,
) -> impl Iterator<Item = (usize, Side, usize)> {
    let found = application.embedding.atoms.iter().map(|(&own, &(side, atom))| (own, side, atom));
    found.filter(|(_, side, atom)| {
        (if *side == Side::Impl { &claim.imp } else { &claim.spec }).actors.contains_key(atom)
    })
}
