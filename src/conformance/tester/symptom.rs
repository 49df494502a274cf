//! What tells one deviation from another.

use refine_lang::model::{Class, DeclId, Sort, Time, Type, Value, VarId};
use rustc_hash::FxHashSet;

use super::guide::Guide;
use super::inputs::InputSpace;
use crate::coverage::Site;
use crate::interpret::Partial;
use crate::refinement::{Macrostate, Tracker};
use crate::schedule::Stop;

/// Deviations count as the same if the same outputs were wrong while the same commands were enabled.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Symptom {
    /// With the value, unless that is data.
    outputs: Vec<(DeclId, Option<Value>)>,
    enabled: Vec<usize>,
}

impl Symptom {
    /// What is wrong with a round that cannot be matched.
    pub fn of(
        guide: &Guide,
        tracker: &Tracker,
        inputs: &InputSpace,
        macrostate: &Macrostate,
        seen: &Partial,
    ) -> Result<Self, Stop> {
        let (spec, space) = (tracker.module, &tracker.system.space);
        let (macrostate, given) =
            (tracker.drifted(macrostate)?, inputs.of(macrostate.phase(), seen));
        let given = tracker.intact(&given);
        let allowed = space.all(tracker.round(&macrostate, &given)?)?;
        let is_output = |var: &VarId| spec[*var].class != Class::External;
        let outputs = spec.var_ids().filter(is_output);
        let shown: Vec<_> = outputs.filter_map(|it| Some((it, seen[it.index()]?))).collect();
        let mut wrong = Vec::new();
        for &(var, value) in &shown {
            if !allowed.meets(&space.having(Time::New, [(var, value)])?)? {
                wrong.push((var, value));
            }
        }
        // Otherwise each value is allowed, but not all of them together.
        let wrong = if wrong.is_empty() { shown } else { wrong };
        let controllers = spec.controllers();
        let atoms: FxHashSet<_> = wrong.iter().map(|(var, _)| controllers[var.index()]).collect();
        let wrong_vars: FxHashSet<VarId> = wrong.iter().map(|(var, _)| *var).collect();
        let mut enabled = Vec::new();
        for firing in guide.firings.iter().filter(|it| it.phase == macrostate.phase()) {
            let is_to_blame = match &guide.sites[firing.site] {
                Site::Command(it) => atoms.contains(&Some(it.atom)),
                Site::Block(it) => {
                    it.owner(spec).controls.iter().any(|(var, _)| wrong_vars.contains(var))
                }
            };
            if is_to_blame && allowed.meets(&macrostate.narrow(&firing.guard, &given)?)? {
                enabled.push(firing.site);
            }
        }
        let output = |(var, value): (VarId, Value)| {
            let ty = &spec[spec[var].decl].ty;
            let is_control = match ty {
                Type::Plain(sort) => matches!(sort, Sort::Bool | Sort::Event | Sort::Enum(_)),
                Type::Event(_) | Type::Variants(_) => var == spec[spec[var].decl].vars[0],
                Type::Array { .. } | Type::Collection(_) => false,
            };
            (spec[var].decl, is_control.then_some(value))
        };
        let mut outputs: Vec<_> = wrong.into_iter().map(output).collect();
        outputs.dedup();
        Ok(Self { outputs, enabled })
    }
}
