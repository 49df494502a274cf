//! An atom's round as a table: what each of its branches does to each of some slots.

use refine_lang::model::{
    Assign, Atom, AtomKind, BinaryOp, Expr, ExprKind, Module, Phase, Rhs, Sort, Time,
};

use super::slots::{Slot, Slots};
use crate::sat::encode::Overlap;
use crate::schedule::{Monitor, Stop};
use crate::system::step::{Branch, BranchKind, Rest, Step};

/// The value that a slot gets; none stands for any.
pub type SlotEffect = Option<Expr>;

/// A slot's new value by cases: the guards exclude each other.
pub struct Cases {
    pub arms: Vec<(Expr, SlotEffect)>,
    pub otherwise: SlotEffect,
}

impl Cases {
    pub fn effects(&self) -> impl Iterator<Item = &SlotEffect> {
        self.arms.iter().map(|(_, effect)| effect).chain([&self.otherwise])
    }
}

pub struct CaseTable<'a> {
    module: &'a Module,
    kind: AtomKind,
    /// Positions in [`Slots::all`], sorted.
    pub columns: Vec<usize>,
    /// The guard and the effects of each branch of its [`Step`].
    rows: Vec<(Expr, Vec<SlotEffect>)>,
    row_kinds: Vec<BranchKind>,
    /// The effects of assigning nothing.
    pub unassigned: Vec<SlotEffect>,
}

impl<'a> CaseTable<'a> {
    /// The table for those of the atom's slots that are `wanted`.
    pub fn new(
        module: &'a Module,
        slots: &Slots,
        atom: &'a Atom,
        phase: Phase,
        wanted: impl Fn(usize) -> bool,
    ) -> Self {
        let mut columns: Vec<usize> =
            atom.controls.iter().filter_map(|&v| slots.place(v)).collect();
        columns.retain(|&place| wanted(place));
        columns.sort_unstable();
        columns.dedup();
        let step = Step::new(module, atom, phase);
        let resting = |slot: &Slot| match step.rest(slot.vars[0])? {
            Rest::Absent => Some(Expr::constant(&slot.sort, 0)),
            Rest::Stays => Some(slot.value(module, Time::Old)),
            Rest::Any => None,
        };
        let unassigned: Vec<SlotEffect> =
            columns.iter().map(|&at| resting(&slots.all[at])).collect();
        let row = |branch: &Branch| {
            let mut effects = unassigned.clone();
            for assign in &branch.assigns {
                for (bit, &var) in (0..).zip(&assign.targets) {
                    let column = slots.place(var).and_then(|at| columns.binary_search(&at).ok());
                    if let Some(column) = column {
                        effects[column] = effect(assign, bit, &slots.all[columns[column]]);
                    }
                }
            }
            (branch.guard.clone(), effects)
        };
        let rows = step.branches.iter().map(row).collect();
        let row_kinds = step.branches.iter().map(|branch| branch.kind).collect();
        let kind = if phase == Phase::Init { AtomKind::Plain } else { atom.kind };
        Self { module, kind, columns, rows, row_kinds, unassigned }
    }

    /// Every guard and value.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.rows.iter().flat_map(|(guard, effects)| effects.iter().flatten().chain([guard]))
    }

    /// For each branch, the condition that a round takes it.
    pub fn alternatives(&self, slots: &Slots) -> impl Iterator<Item = Expr> {
        self.rows.iter().map(|(guard, effects)| {
            let equations = self.columns.iter().zip(effects).filter_map(|(&place, effect)| {
                let target = slots.all[place].value(self.module, Time::New);
                Some(Expr::binary(BinaryOp::Eq, target, effect.clone()?))
            });
            Expr::all(std::iter::once(guard.clone()).chain(equations))
        })
    }

    /// How the atom can sleep in this phase; `Plain` if it cannot.
    pub fn kind(&self) -> AtomKind {
        self.kind
    }

    /// The cases of each column while the atom is awake, if no two guards can be true together.
    pub fn cases(&self, monitor: &Monitor) -> Result<Option<Vec<Cases>>, Stop> {
        let rows =
            self.row_kinds.iter().zip(&self.rows).filter(|(kind, _)| **kind != BranchKind::Idle);
        let (default, written): (Vec<_>, Vec<_>) =
            rows.partition(|(kind, _)| **kind == BranchKind::Default);
        let guards: Vec<&Expr> = written.iter().map(|(_, (guard, _))| guard).collect();
        let overlap = Overlap::of(&guards, monitor)?;
        if overlap.with_later.contains(&true) {
            return Ok(None);
        }
        let last = if overlap.has_gap { default.last() } else { written.last() };
        let last = last.map_or(&self.unassigned, |(_, (_, effects))| effects);
        let cases = |column: usize| {
            let arms = written.iter().map(|(_, (guard, effects))| (guard, &effects[column]));
            let arms = arms.filter(|(_, effect)| **effect != last[column]);
            Cases {
                arms: arms.map(|(guard, effect)| (guard.clone(), effect.clone())).collect(),
                otherwise: last[column].clone(),
            }
        };
        Ok(Some((0..self.columns.len()).map(cases).collect()))
    }
}

/// What an assignment gives the slot that holds its target number `bit`.
fn effect(assign: &Assign, bit: u32, slot: &Slot) -> SlotEffect {
    let Rhs::Expr(value) = &assign.value else { return None };
    Some(match value.sort() {
        Sort::Word { .. } if !slot.is_word() => {
            Expr::new(Sort::Bool, ExprKind::Bit(value.clone(), bit))
        }
        _ => value.clone(),
    })
}
