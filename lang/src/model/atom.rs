//! Atoms and their guarded commands.

use std::sync::Arc;

use super::{Expr, NodeId, VarId};
use crate::source::Span;

/// Round 0 runs `init`, and every later round `update`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    Init,
    Update,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomKind {
    Plain,
    /// May always choose the update that assigns nothing.
    Lazy,
    /// May do so when nothing that it both reads and awaits changes or occurs.
    Event,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Guard {
    When(Expr),
    Default,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Rhs {
    Nondet,
    Expr(Expr),
}

/// `e!` is an assignment of `true` to `e`; it has no effect in round 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Assign {
    /// One scalar or, for a value that is a word, its bits from the least significant.
    pub targets: Vec<VarId>,
    pub value: Rhs,
}

#[derive(Clone, Debug)]
pub struct Command {
    pub label: Option<Arc<str>>,
    pub guard: Guard,
    pub assigns: Vec<Assign>,
    pub span: Span,
}

/// The three lists of scalars are sorted and free of repeats.
#[derive(Clone, Debug)]
pub struct Atom {
    pub name: Option<Arc<str>>,
    pub kind: AtomKind,
    pub controls: Vec<VarId>,
    pub reads: Vec<VarId>,
    pub awaits: Vec<VarId>,
    pub init: Vec<Command>,
    pub update: Vec<Command>,
    /// The leaf of the hierarchy that holds the atom.
    pub node: NodeId,
    /// The atom's heading.
    pub span: Span,
}

impl Atom {
    pub fn commands(&self, phase: Phase) -> &[Command] {
        match phase {
            Phase::Init => &self.init,
            Phase::Update => &self.update,
        }
    }

    pub fn reads(&self, var: VarId) -> bool {
        self.reads.binary_search(&var).is_ok()
    }

    /// What the atom both reads and awaits: a change in these wakes an `event atom`.
    pub fn triggers(&self) -> impl Iterator<Item = VarId> {
        self.awaits.iter().copied().filter(|&var| self.reads(var))
    }

    /// Everything that the atom controls, reads or awaits, with repeats.
    pub fn mentions(&self) -> impl Iterator<Item = VarId> {
        self.controls.iter().chain(&self.reads).chain(&self.awaits).copied()
    }

    /// The same atom over other scalars.
    pub fn map_vars(&self, rename: &impl Fn(VarId) -> VarId) -> Self {
        let set = |vars: &[VarId]| {
            let mut vars: Vec<VarId> = vars.iter().map(|&var| rename(var)).collect();
            vars.sort_unstable();
            vars.dedup();
            vars
        };
        let section = |commands: &[Command]| commands.iter().map(|c| c.map_vars(rename)).collect();
        Self {
            name: self.name.clone(),
            controls: set(&self.controls),
            reads: set(&self.reads),
            awaits: set(&self.awaits),
            init: section(&self.init),
            update: section(&self.update),
            ..*self
        }
    }
}

impl Command {
    fn map_vars(&self, rename: &impl Fn(VarId) -> VarId) -> Self {
        let assign = |assign: &Assign| Assign {
            targets: assign.targets.iter().map(|&var| rename(var)).collect(),
            value: match &assign.value {
                Rhs::Nondet => Rhs::Nondet,
                Rhs::Expr(expr) => Rhs::Expr(expr.map_vars(rename)),
            },
        };
        Self {
            label: self.label.clone(),
            guard: match &self.guard {
                Guard::When(expr) => Guard::When(expr.map_vars(rename)),
                Guard::Default => Guard::Default,
            },
            assigns: self.assigns.iter().map(assign).collect(),
            span: self.span,
        }
    }
}
