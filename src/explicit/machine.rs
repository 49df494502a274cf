//! A system, compiled.

use std::sync::Arc;

use refine_lang::model::{BinaryOp, Expr, ExprKind, Phase, Rhs, VarId};

use super::code::{Address, Code, Compiler, old_test};
use super::layout::{Field, Layout};
use crate::classes::sorted;
use crate::schedule::{Monitor, Stop, tuning};
use crate::system::System;
use crate::system::step::{Branch, Rest};

/// What the caller needs of each round.
#[derive(Default)]
pub struct Wanted<'a> {
    /// Scalars that a state keeps, besides those that the system does.
    pub kept: &'a [VarId],
    /// The scalars that make up the label of a round.
    pub shown: &'a [VarId],
    /// Whether the caller gives the label, and wants only the rounds that have it.
    pub is_label_given: bool,
    /// Conditions on the rounds after round 0.
    pub probes: &'a [Expr],
}

pub struct Machine {
    pub system: Arc<System>,
    pub(super) code: Code,
    pub(super) state: Layout,
    pub(super) label: Layout,
    pub(super) is_label_given: bool,
    pub(super) probes: Vec<Address>,
    /// For each scalar, where it lies in the state and in the label. The word behind the last is nowhere.
    pub(super) homes: Vec<[(u32, u32); 2]>,
    pub(super) is_given: Vec<bool>,
    pub(super) programs: [Program; 2],
}

/// The rounds of one phase.
pub(super) struct Program {
    /// The components that have anything to do.
    pub stages: Vec<Vec<Alternative>>,
    /// The scalars that take any value unless they are assigned.
    pub open: Vec<VarId>,
    /// The scalars of the state and of the label that can be left open.
    pub unsettled: Vec<VarId>,
    /// The given scalars that change only if they are assigned, each with the stage that could.
    pub bound: Vec<(VarId, Option<usize>)>,
}

/// A branch of a component.
pub(super) struct Alternative {
    /// Part of its guard: words of the old state, each with a mask and what must lie under that.
    pub tests: Vec<(usize, u64, u64)>,
    pub guard: Address,
    /// A value that is absent is any.
    pub assigns: Vec<(Vec<VarId>, Option<Address>)>,
    /// Those of its targets that are among [`Program::bound`].
    pub bound: Vec<VarId>,
}

impl Machine {
    pub fn new(system: &Arc<System>, wanted: &Wanted<'_>, monitor: &Monitor) -> Result<Self, Stop> {
        let module = &system.module;
        let state = Layout::new(module, &sorted([&system.state[..], wanted.kept].concat()));
        let label = Layout::new(module, wanted.shown);
        let mut homes = vec![[((state.words + label.words) as u32, 0); 2]; module.vars.len()];
        let mut fields = vec![None; module.vars.len()];
        for field in &state.fields {
            homes[field.var.index()][0] = (field.word as u32, field.shift);
            fields[field.var.index()] = Some(*field);
        }
        let mut is_given = vec![false; module.vars.len()];
        for field in &label.fields {
            homes[field.var.index()][1] = ((state.words + field.word) as u32, field.shift);
            is_given[field.var.index()] = wanted.is_label_given;
        }
        let mut compiler = Compiler::default();
        let is_packed = |var: VarId| {
            homes[var.index()].iter().any(|it| (it.0 as usize) < state.words + label.words)
        };
        let programs = [Phase::Init, Phase::Update].map(|phase| {
            Program::new(system, phase, &fields, &is_given, &is_packed, &mut compiler)
        });
        let probes = wanted.probes.iter().map(|probe| compiler.compile(probe)).collect();
        monitor.spend(tuning::LOWERING_PER_TERM * compiler.size())?;
        let (system, code, is_label_given) = (system.clone(), compiler.code, wanted.is_label_given);
        Ok(Self { system, code, state, label, is_label_given, probes, homes, is_given, programs })
    }

    pub fn state_words(&self) -> usize {
        self.state.words
    }

    pub fn label_words(&self) -> usize {
        self.label.words
    }

    /// The label of a silent round after a state that keeps all of the label but its events.
    pub fn silence_after(&self, state: &[u64]) -> Vec<u64> {
        let mut label = vec![0; self.label.words];
        for field in self.label.fields.iter().filter(|it| !self.system.is_event(it.var)) {
            let (word, shift) = self.homes[field.var.index()][0];
            label[field.word] |=
                state.get(word as usize).map_or(0, |it| it >> shift & field.mask) << field.shift;
        }
        label
    }
}

impl Program {
    fn new(
        system: &System,
        phase: Phase,
        fields: &[Option<Field>],
        is_given: &[bool],
        is_packed: &dyn Fn(VarId) -> bool,
        compiler: &mut Compiler,
    ) -> Self {
        let (mut stages, mut open, mut unsettled, mut bound) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for step in system.components.iter().map(|component| component.step(phase)) {
            let is_idle = step.branches.iter().all(|branch| branch.assigns.is_empty());
            for &(var, rest) in &step.controls {
                match (rest == Rest::Any, is_given[var.index()]) {
                    (true, false) => open.push(var),
                    (false, true) => bound.push((var, (!is_idle).then_some(stages.len()))),
                    _ => {}
                }
            }
            let assigns = step.branches.iter().flat_map(|branch| &branch.assigns);
            unsettled
                .extend(assigns.filter(|it| it.value == Rhs::Nondet).flat_map(|it| &it.targets));
            let is_bound =
                |var: &VarId| is_given[var.index()] && step.rest(*var) != Some(Rest::Any);
            let alternative = |branch: &Branch| Alternative {
                bound: branch.targets().filter(is_bound).collect(),
                ..Alternative::new(branch, fields, compiler)
            };
            let branches = step.branches.iter().filter(|branch| !branch.guard.is_false());
            stages.extend((!is_idle).then(|| branches.map(alternative).collect()));
        }
        unsettled.extend(&open);
        unsettled.retain(|&var| is_packed(var) && !is_given[var.index()]);
        Self { stages, open, unsettled: sorted(unsettled), bound }
    }
}

impl Alternative {
    fn new(branch: &Branch, fields: &[Option<Field>], compiler: &mut Compiler) -> Self {
        let (mut tests, mut rest): (Vec<(usize, u64, u64)>, _) = (Vec::new(), Vec::new());
        // A large conjunction that many guards share is better computed once.
        let is_whole = |link: &Expr| link.is_shared() && link.size() > tuning::LARGEST_SPLIT_GUARD;
        let mut pending = vec![&branch.guard];
        while let Some(link) = pending.pop() {
            let test = old_test(link)
                .filter(|it| it.2)
                .and_then(|(var, value, _)| Some((fields[var.index()]?, value)));
            let Some((Field { word, shift, mask, .. }, value)) = test else {
                match link.kind() {
                    ExprKind::Binary(BinaryOp::And, left, right) if !is_whole(link) => {
                        pending.extend([right, left])
                    }
                    _ => rest.push(link.clone()),
                }
                continue;
            };
            match tests.iter_mut().find(|it| it.0 == word && it.1 & mask << shift == 0) {
                Some(test) => (test.1, test.2) = (test.1 | mask << shift, test.2 | value << shift),
                None => tests.push((word, mask << shift, value << shift)),
            }
        }
        let guard = compiler.compile(&Expr::all(rest));
        let assigns = branch
            .assigns
            .iter()
            .map(|it| (it.targets.clone(), it.expr().map(|value| compiler.compile(value))));
        Self { tests, guard, assigns: assigns.collect(), bound: Vec::new() }
    }
}
