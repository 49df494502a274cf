//! Finds the variable, if there is one, by which a model picks who moves.

use refine_lang::model::{BinaryOp, Expr, ExprKind, Phase, Time, Value, VarId};
use rustc_hash::FxHashMap;

use super::System;
use super::step::BranchKind;
use crate::classes::sorted;
use crate::schedule::tuning;

impl System {
    /// A wire that a good part of all guards require to have one value, and not all the same one.
    pub fn selector(&self) -> Option<VarId> {
        let branches = self.components.iter().flat_map(|it| &it.step(Phase::Update).branches);
        let (mut tests, mut guards) = (FxHashMap::<VarId, Vec<Value>>::default(), 0);
        for branch in branches.filter(|branch| branch.kind == BranchKind::Guarded) {
            guards += 1;
            for (var, value) in branch.guard.chain(BinaryOp::And).into_iter().filter_map(required) {
                tests.entry(var).or_default().push(value);
            }
        }
        let is_fit = |var: VarId, values: &[Value]| {
            !self.shows(var)
                && self.module[var].sort.max() < tuning::MOST_SELECTOR_VALUES
                && values.len() * tuning::GUARDS_PER_SELECTOR_TEST >= guards
                && sorted(values.to_vec()).len() > 1
        };
        let fit = tests.into_iter().filter(|(var, values)| is_fit(*var, values));
        fit.max_by_key(|(var, values)| (values.len(), *var)).map(|(var, _)| var)
    }
}

/// The new value that a condition asks of one scalar, if that is all that it says.
fn required(condition: &Expr) -> Option<(VarId, Value)> {
    let new = |expr: &Expr| match expr.kind() {
        ExprKind::Var(var, Time::New) => Some(*var),
        _ => None,
    };
    match condition.kind() {
        ExprKind::Binary(BinaryOp::Eq, left, right) => match (left.kind(), right.kind()) {
            (_, ExprKind::Const(value)) => Some((new(left)?, *value)),
            (ExprKind::Const(value), _) => Some((new(right)?, *value)),
            _ => None,
        },
        ExprKind::Not(inner) => Some((new(inner)?, 0)),
        _ => Some((new(condition)?, 1)),
    }
}
