//! Whether an implementation ever does anything that its specification sees.

use refine_lang::model::{Class, Expr, VarId};

use crate::concrete::{Round, is_quiet};
use crate::monitor::{Monitor, Stop};
use crate::refinement::Pair;
use crate::safety::{Claim, Safety, cone_of_influence, step};
use crate::simulate::Walk;
use crate::symbolic::{Search, find_violation};

/// Random runs get this many turns of atoms to show a change, and at most this many rounds.
const MOST_TURNS: usize = 1 << 22;
const MOST_ROUNDS: usize = 1 << 12;
/// The first run is this long, and each later one twice as long as the one before.
const FIRST_RUN: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Changes,
    /// After round 0, no interface variable of Spec changes or occurs in any run of Impl.
    Inert,
    /// Spec has no interface variable.
    NothingToSee,
}

pub fn activity(pair: &Pair, monitor: &Monitor) -> Result<Activity, Stop> {
    let outputs = pair.spec.vars.iter().zip(&pair.observables);
    let outputs: Vec<VarId> =
        outputs.filter(|(it, _)| it.class == Class::Interface).filter_map(|(_, it)| *it).collect();
    if outputs.is_empty() {
        return Ok(Activity::NothingToSee);
    }
    let imp = cone_of_influence(pair.imp, outputs.clone());
    let changes = |old: &Round, new: &Round| {
        outputs.iter().any(|&var| !is_quiet(&imp, &old.state, &new.state, var))
    };
    let allowed = (MOST_TURNS / (imp.atoms.len() + 1)).min(MOST_ROUNDS);
    let lengths = std::iter::successors(Some(FIRST_RUN), |length| Some(length * 2));
    for length in lengths.take_while(|&length| length <= allowed.max(FIRST_RUN)) {
        let mut old = None;
        for new in Walk::new(&imp, &[], length as u64).take(length) {
            monitor.check()?;
            if old.is_some_and(|old| changes(&old, &new)) {
                return Ok(Activity::Changes);
            }
            old = Some(new);
        }
    }
    let stays = |&var: &VarId| Claim {
        init: Expr::truth(true),
        update: step::unchanged(&imp, var),
        hidden: Vec::new(),
    };
    let claims = outputs.iter().map(stays).collect();
    let change = find_violation(&Safety { system: imp, claims }, Search::Auto, monitor)?;
    Ok(if change.is_some() { Activity::Changes } else { Activity::Inert })
}
