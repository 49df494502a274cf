//! The atoms of a module as terms, arranged so that most branches are ruled out at a glance.

use refine_lang::model::{Class, Expr, Module, Phase, Role, Time, VarId};

use super::terms::{TermRef, TermTable};
use crate::classes::sorted;
use crate::system::Step;
use crate::system::step::{Branch, Rest};

#[derive(Clone, PartialEq)]
pub struct CellWrite {
    pub targets: Box<[VarId]>,
    /// None is any value.
    pub value: Option<TermRef>,
}

pub struct CompiledBranch {
    pub position: usize,
    pub guard: TermRef,
    pub writes: Vec<CellWrite>,
    /// What it does to the outputs, the constants first.
    pub outputs: Vec<CellWrite>,
}

/// Branches that do the same to the inputs that their atom controls, and to its breakdown flags.
pub struct Family {
    pub inputs: Vec<CellWrite>,
    pub branches: Vec<CompiledBranch>,
}

pub struct CompiledAtom {
    pub position: usize,
    pub controls: Vec<(VarId, Rest)>,
    pub families: Vec<Family>,
}

/// The atoms of a module, for [`Phase::Init`] and [`Phase::Update`].
pub struct Compiled(pub [Vec<CompiledAtom>; 2]);

/// Whether a round is none at all unless it agrees with what is shown of the scalar.
pub fn is_binding(module: &Module, var: VarId) -> bool {
    module[var].class == Class::External || module[module[var].decl].role == Role::Breakdown
}

impl Compiled {
    pub fn new(module: &Module, table: &mut TermTable) -> Self {
        Self([Phase::Init, Phase::Update].map(|phase| {
            let steps = module.atoms.iter().map(|atom| Step::new(module, atom, phase)).enumerate();
            let is_idle = |step: &Step| {
                step.controls.iter().all(|it| it.1 == Rest::Any)
                    && matches!(&step.branches[..], [only] if only.assigns.is_empty())
            };
            let busy = steps.filter(|(_, step)| !is_idle(step));
            busy.map(|(position, step)| Self::atom(module, position, step, table)).collect()
        }))
    }

    fn atom(module: &Module, position: usize, step: Step, table: &mut TermTable) -> CompiledAtom {
        let is_told = |var: VarId| module[var].is_observable() || is_binding(module, var);
        let told = Vec::from_iter(step.controls.iter().filter(|it| is_told(it.0)));
        let mut families: Vec<Family> = Vec::new();
        for (position, branch @ Branch { guard, assigns, .. }) in step.branches.iter().enumerate() {
            let mut write = |targets: &[VarId], value: Option<&Expr>| CellWrite {
                targets: targets.into(),
                value: value.map(|it| table.add(it)),
            };
            let writes = Vec::from_iter(assigns.iter().map(|it| write(&it.targets, it.expr())));
            let mut outputs =
                Vec::from_iter(writes.iter().filter(|it| is_told(it.targets[0])).cloned());
            let assigned = sorted(branch.targets().collect());
            for &&(var, rest) in told.iter().filter(|it| assigned.binary_search(&it.0).is_err()) {
                let old = Expr::var(var, &module[var].sort, Time::Old);
                outputs.extend(match rest {
                    Rest::Stays => Some(write(&[var], Some(&old))),
                    Rest::Absent if !module[var].is_carried => {
                        Some(write(&[var], Some(&old.zero())))
                    }
                    Rest::Absent | Rest::Any => None,
                });
            }
            // Whether it breaks down may rest on choices that only its outputs tell.
            let is_told_early = |it: &CellWrite| {
                it.value.is_some_and(|value| {
                    !module.is_scratch(it.targets[0]) || table.constant(value).is_some()
                })
            };
            outputs.retain(is_told_early);
            outputs.sort_by_key(|it| {
                (it.value.and_then(|it| table.constant(it)).is_none(), it.targets[0])
            });
            let (inputs, outputs) =
                outputs.into_iter().partition(|it| is_binding(module, it.targets[0]));
            let branch = CompiledBranch { position, guard: table.add(guard), writes, outputs };
            match families.iter_mut().rev().take(2).find(|it| it.inputs == inputs) {
                Some(family) => family.branches.push(branch),
                None => families.push(Family { inputs, branches: vec![branch] }),
            }
        }
        CompiledAtom { position, controls: step.controls, families }
    }
}
