//! Whether a module can idle: in every reachable state, take a round in which nothing happens.

use refine_lang::model::{AtomId, AtomKind, Expr, ExprKind, Module, Phase, Time};

use super::{Options, RelationChoice};
use crate::monitor::{Monitor, Stop};
use crate::safety::{Claim, Safety, step};
use crate::symbolic::{Search, find_violation};

/// The relation that the options ask for or, under `auto`, that suits Spec.
pub fn choose_relation(
    spec: &Module,
    options: &Options,
    monitor: &Monitor,
) -> Result<RelationChoice, Stop> {
    Ok(match options.relation {
        Some(relation) => RelationChoice::Given(relation),
        None => restless_atom(spec, monitor)?
            .map_or(RelationChoice::SpecCanIdle, RelationChoice::SpecCannotIdle),
    })
}

/// An atom that keeps the module from idling in some reachable state, if there is one.
pub fn restless_atom(module: &Module, monitor: &Monitor) -> Result<Option<AtomId>, Stop> {
    // Lazy atoms can always sleep, and event atoms can while all else is still.
    let plain: Vec<AtomId> =
        module.atom_ids().filter(|&id| module[id].kind == AtomKind::Plain).collect();
    if plain.is_empty() {
        return Ok(None);
    }
    monitor.begin(format!("deciding whether {} can idle", module.name));
    let can_idle =
        |&id: &AtomId| at_rest(module, &step::relation(module, &module[id], Phase::Update));
    let claims = plain.iter().map(can_idle).map(Claim::invariant).collect();
    let violation =
        find_violation(&Safety { system: module.clone(), claims }, Search::Auto, monitor)?;
    Ok(violation.map(|violation| plain[violation.claim]))
}

/// A condition on a round, for the round that would leave the new values as they are.
fn at_rest(module: &Module, condition: &Expr) -> Expr {
    let kind = match condition.kind() {
        ExprKind::Var(var, _) if module[*var].is_event() => return Expr::truth(false),
        ExprKind::Var(var, _) => ExprKind::Var(*var, Time::New),
        ExprKind::Word(bits, _) => ExprKind::Word(bits.clone(), Time::New),
        _ => return condition.map_operands(|operand| at_rest(module, operand)),
    };
    Expr::new(condition.sort().clone(), kind)
}
