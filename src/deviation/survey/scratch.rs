//! The choices that Spec makes through scratch, which its shadow should not have to guess.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use refine_lang::model::BinaryOp::{Add, And, Sub};
use refine_lang::model::{
    Assign, Expr, ExprKind, Module, Role, Sort, Substitution, Time, Value, VarId, for_each_var,
};
use rustc_hash::FxHashMap;

use crate::classes::distinct;
use crate::deviation::oracle::Oracle;

const MOST_CASES: usize = 16;

/// Values for the small scratch.
pub(super) type ScratchCase = BTreeMap<VarId, Value>;

pub(super) struct ScratchChoices<'a> {
    spec: &'a Module,
    /// For each scalar of Spec, that of Impl which shows it.
    shown: Vec<Option<VarId>>,
    cases: Vec<ScratchCase>,
}

impl<'a> ScratchChoices<'a> {
    pub(super) fn new(oracle: &'a Oracle, shown: Vec<Option<VarId>>) -> Self {
        Self { spec: &oracle.spec, shown, cases: cases(oracle) }
    }

    pub(super) fn shown(&self, targets: &[VarId], sort: &Sort) -> Option<Expr> {
        let vars: Option<Vec<VarId>> = targets.iter().map(|var| self.shown[var.index()]).collect();
        Some(Expr::cell(&vars?, sort, Time::New))
    }

    /// For each cell of scratch that an output is made from, the value that would make the one shown.
    pub(super) fn told(&self, assigns: &[Assign]) -> FxHashMap<Expr, Expr> {
        let (spec, mut told) = (self.spec, FxHashMap::<Expr, Expr>::default());
        let is_open = |value: &Expr| {
            let mut is_open = false;
            for_each_var([value], &mut |var, _| {
                is_open |=
                    var.index() < spec.vars.len() && spec[spec[var].decl].role == Role::Nondet;
            });
            is_open
        };
        let mut outputs =
            Vec::from_iter(assigns.iter().filter_map(|it| Some((&it.targets, it.expr()?))));
        outputs.sort_by_key(|it| it.0[0]);
        for (targets, value) in outputs {
            let Some(shown) = self.shown(targets, value.sort()) else { continue };
            let head = spec.unit_of(targets[0])[0];
            let occurs = self.shown(&[head], &Sort::Event).filter(|_| spec[targets[0]].is_carried);
            let mut pending = vec![(value.clone(), shown, occurs.unwrap_or(Expr::truth(true)))];
            // A value that is one term as a graph may be very many as a tree.
            for _ in 0..256 {
                let Some((value, shown, path)) = pending.pop() else { break };
                match value.kind() {
                    _ if !is_open(&value) => {}
                    ExprKind::Var(..) | ExprKind::Word(..) => {
                        let path =
                            Substitution::new(|leaf: &Expr| told.get(leaf).unwrap_or(leaf).clone())
                                .of(&path);
                        let otherwise = told.get(&value).unwrap_or(&value).clone();
                        told.insert(value, path.choose(&shown, &otherwise));
                    }
                    ExprKind::If { condition, then, otherwise } => pending.extend([
                        (then.clone(), shown.clone(), path.and(condition)),
                        (otherwise.clone(), shown, path.and(&condition.negated())),
                    ]),
                    ExprKind::Convert(inner) => {
                        pending.push((inner.clone(), shown.converted(inner.sort()), path))
                    }
                    ExprKind::Binary(And, test, last) if *value.sort() == Sort::Bool => {
                        pending.push((last.clone(), shown, path.and(test)))
                    }
                    ExprKind::Binary(Add, known, open) | ExprKind::Binary(Add, open, known)
                        if !is_open(known) =>
                    {
                        pending.push((open.clone(), Expr::apply(Sub, &shown, known), path));
                    }
                    _ => {}
                }
            }
        }
        told
    }

    /// For each condition: that it holds as the scratch is, or in one of the cases. Scratch that another
    /// atom uses too stays as it is.
    pub(super) fn in_some_case(&self, atom: usize, conditions: [Expr; 2]) -> [Expr; 2] {
        let spec = self.spec;
        let is_own = |var: &VarId| {
            spec.atoms.iter().enumerate().all(|it| it.0 == atom || !it.1.awaits.contains(var))
        };
        let own = |case: &ScratchCase| {
            ScratchCase::from_iter(case.clone().into_iter().filter(|it| is_own(&it.0)))
        };
        let mut some = conditions.clone();
        for case in distinct(self.cases.iter().map(own)) {
            let mut choosing = Substitution::new(|leaf: &Expr| match leaf.kind() {
                ExprKind::Var(var, Time::New) if case.contains_key(var) => {
                    Expr::constant(leaf.sort(), case[var])
                }
                _ => leaf.clone(),
            });
            some.iter_mut()
                .zip(&conditions)
                .for_each(|(some, it)| *some = some.or(&choosing.of(it)));
        }
        some
    }
}

/// A few cases that cover all the choices which the oracle has tried. Most lie on different paths.
pub(super) fn cases(oracle: &Oracle) -> Vec<ScratchCase> {
    let mut tried = Vec::from_iter(oracle.choices.iter().flatten());
    tried.sort_by_key(|it| Reverse(it.len()));
    let mut cases: Vec<ScratchCase> = Vec::new();
    for choice in &tried {
        let fits = |case: &&mut ScratchCase| {
            choice.iter().all(|(var, it)| case.get(var).is_none_or(|own| own == it))
        };
        match cases.iter_mut().find(fits) {
            Some(case) => case.extend(choice.iter().copied()),
            None => cases.push(choice.iter().copied().collect()),
        }
    }
    cases.truncate(MOST_CASES);
    for case in &mut cases {
        tried.iter().copied().flatten().for_each(|it| _ = case.entry(it.0).or_insert(0));
    }
    cases
}

/// Compares each value that `given` may choose, so that the cases of a choice share the comparisons.
pub(super) fn equals_by_cases(
    shown: &Expr,
    given: &Expr,
    known: &mut FxHashMap<Expr, Expr>,
) -> Expr {
    if let Some(equality) = known.get(given) {
        return equality.clone();
    }
    let equality = match given.kind() {
        ExprKind::If { condition, then, otherwise } => {
            let [then, otherwise] = [then, otherwise].map(|it| equals_by_cases(shown, it, known));
            condition.choose(&then, &otherwise)
        }
        _ => shown.equals(given),
    };
    known.entry(given.clone()).or_insert(equality).clone()
}
