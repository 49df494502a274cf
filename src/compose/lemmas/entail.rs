//! Whether one claim says at least as much as another, by their shapes alone.

use refine_lang::model::{Module, VarId};
use refine_lang::proof::Claim;

use super::FailedCondition;
use super::embed::{Catalogue, UnmatchedAtom, embed};
use crate::Error;
use crate::refinement::Pair;

/// Fails unless `imp` refines `spec` whenever `known` holds, under any relation. That is so if
/// `imp` has the atoms of the known implementation, and the known specification those of `spec`,
/// as far as they bear on the observables of `spec`. Hiding makes no difference to either.
pub fn entails(
    name: &str,
    known: &Claim,
    imp: &Module,
    spec: &Module,
) -> Result<(), FailedCondition> {
    let unfit = |error: Error| FailedCondition::new(format!("`{name}` does not fit here: {error}"));
    let wanted = Pair::new(imp, spec).map_err(unfit)?;
    let widened = Pair::new(&known.spec, spec).map_err(unfit)?;
    let given = Pair::new(&known.imp, &known.spec).map_err(unfit)?;
    let (mut spec_seeds, mut imp_seeds) = (Vec::new(), Vec::new());
    for var in spec.var_ids() {
        let in_known_spec = widened.observables[var.index()];
        spec_seeds.extend(in_known_spec.map(|counterpart| (var, counterpart)));
        let in_known_imp = in_known_spec.and_then(|var| given.observables[var.index()]);
        imp_seeds.extend(in_known_imp.zip(wanted.observables[var.index()]));
    }
    contains(&known.spec, spec, &spec_seeds).map_err(|mismatch| {
        let (own, owner) = (&spec[mismatch.var].name, &spec.name);
        let reason = format!("`{name}` does not guarantee what `{owner}` says of `{own}`");
        FailedCondition::new(reason).at_controller(spec, mismatch.var)
    })?;
    contains(imp, &known.imp, &imp_seeds).map_err(|mismatch| {
        let (own, owner) = (&imp[mismatch.counterpart].name, &imp.name);
        let reason = format!("`{name}` has an atom for `{own}` that `{owner}` does not have");
        FailedCondition::new(reason).at_controller(&known.imp, mismatch.var)
    })
}

fn contains(whole: &Module, part: &Module, seeds: &[(VarId, VarId)]) -> Result<(), UnmatchedAtom> {
    let atoms = Catalogue::of(whole);
    let candidates = |var| atoms.controller(var).map(|atom| (atom, ())).into_iter().collect();
    embed(&Catalogue::of(part), seeds, candidates).map(drop)
}
