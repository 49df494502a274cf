//! An action for each value of its parameters, as fairness speaks of it.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::round::Round;
use crate::diagnostic::Diagnostic;
use crate::limits::{self, Meter};
use crate::model::BinaryOp::Eq;
use crate::model::{Concrete, Datum, Expr, Module, PickKind, Time, Value};

pub struct Instance {
    pub arguments: Vec<Concrete>,
    /// Over the old values.
    pub enabled: Expr,
    /// Over the old and the new values.
    pub taken: Expr,
}

/// The instances of the action at this position of [`Network::actions`](crate::model::Network),
/// but for those that are plainly never enabled. `count` is under [`limits::FAIR_ACTIONS`].
pub fn instances(
    module: &Module,
    position: usize,
    count: &mut Meter,
) -> Result<Vec<Instance>, Diagnostic> {
    let number = position as Value + 1;
    let (process, action) = module.network.action(number).expect("the action is there");
    let mut terms = Meter::new(limits::LOWERED);
    let mut rounds = vec![Round::default()];
    for pick in &action.body.picks[..action.parameters.len()] {
        let ty = &module[module[pick.vars[0]].decl].ty;
        limits::FAIR_ACTIONS
            .check(ty.value_count().saturating_mul(rounds.len() as u128), action.span)?;
        let with = |(mut round, (at, cells)): (Round, (usize, &Vec<Value>))| {
            if let PickKind::Among(options) = &pick.kind {
                let is_in = round.values_of(process, [&options[at]]);
                round.guards.extend(is_in);
            }
            round.pick(pick, &Datum::constant(ty, cells));
            round
        };
        let values = ty.values();
        rounds =
            rounds.into_iter().cartesian_product(values.iter().enumerate()).map(with).collect();
    }
    let mut ways: BTreeMap<Vec<Vec<Value>>, Vec<Expr>> = BTreeMap::new();
    for mut round in rounds {
        let enabled = Expr::all(
            round.values_of(process, [&action.enabled]).into_iter().chain(round.guards.clone()),
        );
        let mut candidates = vec![(Vec::new(), enabled)];
        for (_, parameter) in &action.parameters {
            let value =
                Datum::new(parameter.ty.clone(), round.values_of(process, &*parameter.cells));
            let count = if value.values().is_some() { 1 } else { value.ty.value_count() };
            limits::FAIR_ACTIONS
                .check(count.saturating_mul(candidates.len() as u128), action.span)?;
            let values = value.values().map_or_else(|| value.ty.values(), |only| vec![only]);
            let with = |((so_far, enabled), cells): ((Vec<Vec<Value>>, Expr), Vec<Value>)| {
                let enabled = enabled.and(&value.equals(&Datum::constant(&value.ty, &cells)));
                ([so_far, vec![cells]].concat(), enabled)
            };
            candidates = candidates.into_iter().cartesian_product(values).map(with).collect();
            terms.charge(candidates.len() * value.cells.len(), action.span)?;
        }
        terms.charge(round.work, action.span)?;
        for (arguments, enabled) in
            candidates.into_iter().filter(|(_, enabled)| !enabled.is_false())
        {
            ways.entry(arguments).or_default().push(enabled);
        }
    }
    count.charge(ways.len(), action.span)?;
    let turn = module.network.turn.expect("a network has a turn");
    let acts = Expr::var(turn, &module[turn].sort, Time::New).with(Eq, number);
    let instance = |(arguments, enabled): (Vec<Vec<Value>>, Vec<Expr>)| {
        let given = || action.parameters.iter().map(|(_, value)| value).zip(&arguments);
        let agree = given().map(|(value, cells)| value.equals(&Datum::constant(&value.ty, cells)));
        Instance {
            taken: Expr::all(std::iter::once(acts.clone()).chain(agree)),
            arguments: given().map(|(value, cells)| value.ty.decode(cells)).collect(),
            enabled: Expr::any(enabled),
        }
    };
    Ok(ways.into_iter().map(instance).collect())
}
