//! Whether an implementation ever does anything that its specification sees.

use refine_lang::model::{Class, Module, VarId};

use super::Pair;
use crate::engine::{Answer, Strategy, find_violation};
use crate::error::Abort;
use crate::interpret::{Round, Walk, is_quiet};
use crate::schedule::{Contender, Monitor, Share, tuning};
use crate::system::{Claim, Safety};

/// Whether, after round 0, no interface variable of Spec changes or occurs in any run of Impl. That
/// is false if Spec has none.
pub fn is_inert(pair: &Pair, strategy: Strategy, monitor: &Monitor) -> Result<bool, Abort> {
    let outputs = pair.spec.vars.iter().zip(&pair.observables);
    let outputs: Vec<VarId> = outputs
        .filter(|(it, _)| it.class == Class::Interface && !pair.spec[it.decl].role.is_scratch())
        .filter_map(|(_, it)| *it)
        .collect();
    if outputs.is_empty() {
        return Ok(false);
    }
    let module = pair.imp;
    let search = || {
        let unchanged = |&var: &VarId| Claim::of_steps(module.unchanged(var));
        let safety =
            Safety { module: module.clone(), claims: outputs.iter().map(unchanged).collect() };
        let answer = find_violation(&safety, strategy.for_side_questions(), monitor)?;
        Ok(Some(matches!(answer, Answer::Holds(_))))
    };
    let watch = || await_a_change(module, &outputs, monitor).map(|()| Some(false));
    let ways = [
        Contender::new("random", tuning::WATCHING, watch),
        Contender::new("", Share::WHOLE, search),
    ];
    Ok(monitor.race(&ways, tuning::SET_UP_PER_ATOM * module.atoms.len())? == Some(true))
}

/// Random runs mostly show a change, for less than it costs to set an engine up.
fn await_a_change(module: &Module, outputs: &[VarId], monitor: &Monitor) -> Result<(), Abort> {
    for seed in 1.. {
        let mut old: Option<Round> = None;
        for new in Walk::new(module, &[], seed)
            .take(module.atoms.len().max(1) * tuning::length_of_random_run(seed))
        {
            monitor.spend(tuning::INTERPRETING_PER_COMMAND * module.vars.len())?;
            let changes = |old: &Round, var: VarId| !is_quiet(module, &old.state, &new.state, var);
            if old.is_some_and(|old| outputs.iter().any(|&var| changes(&old, var))) {
                return Ok(());
            }
            old = Some(new);
        }
    }
    unreachable!("the seeds outlast any machine")
}
