//! What an atom may do in a round, as expressions over old and new values.

use refine_lang::model::{
    Assign, Atom, AtomKind, BinaryOp, Expr, ExprKind, Guard, Module, Phase, Rhs, Sort, Time, VarId,
};
use refine_lang::source::Span;
use rustc_hash::FxHashSet;

/// One way for an atom to take a round: a written command, or the one that assigns nothing.
pub struct Branch<'a> {
    pub guard: Expr,
    pub assigns: &'a [Assign],
    pub span: Span,
}

/// Every way for the atom to take a round. Some guard is always true.
pub fn branches<'a>(module: &Module, atom: &'a Atom, phase: Phase) -> Vec<Branch<'a>> {
    let commands = atom.commands(phase);
    let written = commands.iter().filter_map(|command| match &command.guard {
        Guard::When(guard) => Some(guard.clone()),
        Guard::Default => None,
    });
    let otherwise = Expr::any(written).negated();
    let mut branches: Vec<Branch> = (commands.iter())
        .map(|command| Branch {
            guard: match &command.guard {
                Guard::When(guard) => guard.clone(),
                Guard::Default => otherwise.clone(),
            },
            assigns: &command.assigns,
            span: command.span,
        })
        .collect();
    let has_default = commands.iter().any(|command| command.guard == Guard::Default);
    let may_sleep = match (phase, atom.kind) {
        (Phase::Init, _) | (_, AtomKind::Plain) => Expr::truth(false),
        (Phase::Update, AtomKind::Lazy) => Expr::truth(true),
        (Phase::Update, AtomKind::Event) => silent(module, atom.triggers()),
    };
    let guard = if has_default { may_sleep } else { Expr::any([may_sleep, otherwise]) };
    if guard != Expr::truth(false) {
        branches.push(Branch { guard, assigns: &[], span: atom.span });
    }
    branches
}

/// True of exactly the old and new values that the atom allows in a round.
pub fn relation(module: &Module, atom: &Atom, phase: Phase) -> Expr {
    let effects = Effects::new(module, atom, phase, atom.controls.iter().copied());
    let branches = branches(module, atom, phase).into_iter();
    Expr::any(branches.map(|branch| Expr::all([branch.guard, effects.of(branch.assigns)])))
}

/// What the commands of an atom do to some of its variables.
pub struct Effects<'a> {
    module: &'a Module,
    phase: Phase,
    watched: FxHashSet<VarId>,
    /// What holds of a variable if a command does not assign it.
    unassigned: Vec<(VarId, Expr)>,
}

impl<'a> Effects<'a> {
    pub fn new(
        module: &'a Module,
        atom: &Atom,
        phase: Phase,
        watched: impl Iterator<Item = VarId> + Clone,
    ) -> Self {
        let stays = |&var: &VarId| match phase {
            Phase::Init => module[var].is_event(),
            Phase::Update => atom.reads(var),
        };
        let unassigned = watched.clone().filter(stays).map(|var| (var, unchanged(module, var)));
        Self { module, phase, unassigned: unassigned.collect(), watched: watched.collect() }
    }

    /// True when the new values of the watched variables agree with a command's assignments.
    pub fn of(&self, assigns: &[Assign]) -> Expr {
        let mut assigned = FxHashSet::default();
        let mut terms = Vec::new();
        for assign in assigns {
            if self.phase == Phase::Init && self.module[assign.targets[0]].is_event() {
                continue;
            }
            assigned.extend(assign.targets.iter().copied());
            for part in restricted(assign, |var| self.watched.contains(&var)) {
                if let Rhs::Expr(value) = part.value {
                    let target = target(self.module, &part.targets, value.sort(), Time::New);
                    terms.push(Expr::binary(BinaryOp::Eq, target, value));
                }
            }
        }
        let rest = self.unassigned.iter().filter(|(var, _)| !assigned.contains(var));
        Expr::all(terms.into_iter().chain(rest.map(|(_, stays)| stays.clone())))
    }
}

/// The part of an assignment that concerns the wanted scalars.
pub fn restricted(assign: &Assign, wanted: impl Fn(VarId) -> bool) -> Vec<Assign> {
    if assign.targets.iter().all(|&var| wanted(var)) {
        return vec![assign.clone()];
    }
    let bits = (0..).zip(&assign.targets).filter(|(_, var)| wanted(**var));
    bits.map(|(bit, &var)| Assign {
        targets: vec![var],
        value: match &assign.value {
            Rhs::Nondet => Rhs::Nondet,
            Rhs::Expr(word) => Rhs::Expr(Expr::new(Sort::Bool, ExprKind::Bit(word.clone(), bit))),
        },
    })
    .collect()
}

/// The left-hand side of an assignment of a value of the given sort.
pub fn target(module: &Module, targets: &[VarId], sort: &Sort, time: Time) -> Expr {
    match sort {
        Sort::Word { .. } => Expr::new(sort.clone(), ExprKind::Word(targets.to_vec(), time)),
        _ => Expr::var(targets[0], &module[targets[0]].sort, time),
    }
}

/// The variable keeps its value or, if it is an event, does not occur.
pub fn unchanged(module: &Module, var: VarId) -> Expr {
    let value = |time| Expr::var(var, &module[var].sort, time);
    if module[var].is_event() {
        value(Time::New).negated()
    } else {
        Expr::binary(BinaryOp::Eq, value(Time::New), value(Time::Old))
    }
}

/// None of the variables changes or occurs.
pub fn silent(module: &Module, vars: impl IntoIterator<Item = VarId>) -> Expr {
    Expr::all(vars.into_iter().map(|var| unchanged(module, var)))
}
