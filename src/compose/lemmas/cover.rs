//! The compositional and assume-guarantee rules: each block of Spec needs a lemma that fits it.

use refine_lang::model::{Module, VarId};
use refine_lang::proof::Claim;
use rustc_hash::FxHashMap;

use super::FailedCondition;
use super::embed::{Catalogue, UnmatchedAtom, embed};
use crate::Error;
use crate::compose::awaits::Awaits;
use crate::compose::pattern::{Pattern, Shape};
use crate::compose::split::{BlockId, Side, Split};
use crate::refinement::{Joint, Pair};

/// Whether the implementations of the lemmas may have atoms of Spec's other blocks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Assumptions {
    Allowed,
    Forbidden,
}

/// How the blocks of Spec follow from the lemmas.
pub struct Cover {
    /// By block, whether some lemma takes it as part of its environment.
    pub is_assumed: Vec<bool>,
    /// By lemma, whether some block needs it.
    pub is_used: Vec<bool>,
}

/// A lemma that refines a block of some shape.
struct Offer {
    lemma: usize,
    /// The variables of that shape, as scalars of the lemma's implementation where they are such.
    vars: Vec<VarId>,
}

struct Matcher<'a> {
    split: &'a Split<'a>,
    lemmas: &'a [(&'a str, &'a Claim)],
    environments: Vec<Catalogue>,
    offers: FxHashMap<Shape, Vec<Offer>>,
    imp_atoms: Catalogue,
    spec_atoms: Catalogue,
}

pub fn split(claim: &Claim) -> Result<Split<'_>, Error> {
    Ok(Split::new(Joint::new(&Pair::new(&claim.imp, &claim.spec)?), &claim.spec))
}

/// Finds for each block a lemma that refines it, up to renaming, from atoms of Impl and perhaps of
/// the other blocks. A block that Impl contains as it is needs none.
pub fn cover(
    whole: &Split,
    lemmas: &[(&str, &Claim)],
    assumptions: Assumptions,
) -> Result<Cover, FailedCondition> {
    let mut offers: FxHashMap<Shape, Vec<Offer>> = FxHashMap::default();
    for (lemma, (_, claim)) in lemmas.iter().enumerate() {
        let own = split(claim).map_err(|error| FailedCondition::new(error.to_string()))?;
        for block in 0..own.blocks.len() {
            let Pattern { shape, vars } = own.write_block(block).finish();
            offers.entry(shape).or_default().push(Offer { lemma, vars });
        }
    }
    let matcher = Matcher {
        split: whole,
        lemmas,
        environments: lemmas.iter().map(|(_, claim)| Catalogue::of(&claim.imp)).collect(),
        offers,
        imp_atoms: Catalogue::of(&whole.system),
        spec_atoms: Catalogue::new(&whole.system, &whole.spec_atoms),
    };
    let mut cover =
        Cover { is_assumed: vec![false; whole.blocks.len()], is_used: vec![false; lemmas.len()] };
    for block in (0..whole.blocks.len()).filter(|&block| !matcher.is_in_impl(block)) {
        let (lemma, assumed) = matcher.lemma_for(block, assumptions)?;
        cover.is_used[lemma] = true;
        assumed.into_iter().flatten().for_each(|other| cover.is_assumed[other] = true);
    }
    match Awaits::new(whole, |block| cover.is_assumed[block]).cycle() {
        Some(links) => {
            let name = |var: VarId| &whole.system[var].name;
            let told = links.iter().map(|link| {
                let owner = if link.side == Side::Impl { &whole.system } else { whole.spec };
                format!("`{}` awaits `{}` in `{}`", name(link.var), name(link.awaited), owner.name)
            });
            let told = told.collect::<Vec<_>>().join(", ");
            Err(FailedCondition::new(format!("the awaits form a cycle: {told}")))
        }
        None => Ok(cover),
    }
}

impl Matcher<'_> {
    fn is_in_impl(&self, block: BlockId) -> bool {
        let split = self.split;
        let vars = split.write_block(block).finish().vars.into_iter();
        let seeds: Vec<_> = vars.filter(|&var| !split.is_private(var)).map(|v| (v, v)).collect();
        let own = Catalogue::new(&split.system, split.atoms_of(block));
        embed(&own, &seeds, |var| self.candidates(var, block, Assumptions::Forbidden)).is_ok()
    }

    /// The atoms that a lemma for `block` may have for `var`, each with the block that it is of.
    fn candidates(
        &self,
        var: VarId,
        block: BlockId,
        assumptions: Assumptions,
    ) -> Vec<(&Pattern, Option<BlockId>)> {
        let other = self.split.guarantor(var).filter(|&other| other != block);
        let assumed = self.spec_atoms.controller(var).filter(|_| other.is_some());
        let assumed = assumed.filter(|_| assumptions == Assumptions::Allowed);
        let part = self.imp_atoms.controller(var).map(|atom| (atom, None));
        part.into_iter().chain(assumed.map(|atom| (atom, other))).collect()
    }

    fn lemma_for(
        &self,
        block: BlockId,
        assumptions: Assumptions,
    ) -> Result<(usize, Vec<Option<BlockId>>), FailedCondition> {
        let Pattern { shape, vars } = self.split.write_block(block).finish();
        let mut nearest: Option<(usize, UnmatchedAtom)> = None;
        for offer in self.offers.get(&shape).into_iter().flatten() {
            let pairs = offer.vars.iter().copied().zip(vars.iter().copied());
            let seeds: Vec<_> = pairs.filter(|&(_, var)| !self.split.is_private(var)).collect();
            let candidates = |var| self.candidates(var, block, assumptions);
            match embed(&self.environments[offer.lemma], &seeds, candidates) {
                Ok(assumed) => return Ok((offer.lemma, assumed)),
                Err(mismatch) if nearest.is_none_or(|(_, n)| n.progress < mismatch.progress) => {
                    nearest = Some((offer.lemma, mismatch));
                }
                Err(_) => {}
            }
        }
        Err(self.uncovered(block, nearest, assumptions))
    }

    fn uncovered(
        &self,
        block: BlockId,
        nearest: Option<(usize, UnmatchedAtom)>,
        assumptions: Assumptions,
    ) -> FailedCondition {
        let split = self.split;
        let described = split.describe(block);
        let Some((lemma, UnmatchedAtom { var, counterpart, .. })) = nearest else {
            let reason = format!("none of the lemmas has {described} as its specification");
            return FailedCondition { reason, span: Some(split.spec[split.blocks[block][0]].span) };
        };
        let (name, claim) = self.lemmas[lemma];
        let (imp, spec): (&Module, &Module) = (&split.system, split.spec);
        let sources = match assumptions {
            Assumptions::Allowed => {
                format!("`{}` or of another block of `{}`", imp.name, spec.name)
            }
            Assumptions::Forbidden => format!("`{}`", imp.name),
        };
        FailedCondition::new(format!(
            "no lemma fits {described}. The nearest is `{name}`, but its atom for `{}` is not the \
             one for `{}` of {sources}",
            claim.imp[var].name, imp[counterpart].name,
        ))
        .at_controller(&claim.imp, var)
    }
}
