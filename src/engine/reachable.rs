//! All the reachable states of a system, by saturation or breadth first.

use std::rc::Rc;

use dashu_int::UBig;
use refine_lang::Constraint;
use refine_lang::model::{Module, Time};

use super::{Problem, Variant, breadth_first, enumeration, saturation};
use crate::error::Abort;
use crate::mdd::{Diagram, Mdd, Sifting};
use crate::schedule::{Contender, Monitor, Stop, tuning};
use crate::symbolic::{ActionMoves, Relations, Rounds, actions};
use crate::system::{System, Watched, cone_of_influence};

/// By saturation, unless the system is synchronous. The work is the same on every run.
pub fn reachable_alone(system: &Rc<Relations>, monitor: &Monitor) -> Result<Mdd, Stop> {
    let rounds = Rounds::new(system)?;
    match ActionMoves::new(system)? {
        Some(actions) => saturation::closure(&rounds, &actions, &system.space.constant(false)),
        None => breadth_first::closure(&rounds, monitor),
    }
}

/// By the fastest of those two and listing. The rivals of saturation have stores of their own, from
/// which the result is copied.
pub fn reachable(system: &Rc<Relations>, monitor: &Monitor) -> Result<Mdd, Stop> {
    let Some(actions) = actions(system)? else {
        return monitor.named("forward", || breadth_first::closure(&Rounds::new(system)?, monitor));
    };
    let (lowered, order) = (&system.system, system.space.order());
    let forward = Contender::new("forward", tuning::REACH_FORWARD, || {
        let own = Relations::in_order(lowered, order.to_vec(), monitor)?;
        let states = breadth_first::closure(&Rounds::new(&own)?, monitor)?;
        Ok(Some(Some(Diagram::of(&own.space, [&states])?)))
    });
    let listing = || Ok(enumeration::states(lowered, order, monitor)?.map(Some));
    let rivals = [Contender::new("explicit", tuning::REACH_EXPLICIT, listing), forward];
    let mut saturated = None;
    let saturate = || {
        let (rounds, actions) = (Rounds::new(system)?, ActionMoves::of(system, &actions)?);
        saturated = Some(saturation::closure(&rounds, &actions, &system.space.constant(false))?);
        Ok(Some(None))
    };
    let (leader, set_up) =
        (("saturation", tuning::SATURATION), tuning::SET_UP_PER_TERM * system.size);
    match answered(monitor.race_beside(leader, saturate, &rivals, set_up))? {
        Some(diagram) => diagram.first_in(&system.space),
        None => Ok(saturated.expect("saturation won")),
    }
}

/// The number of reachable valuations of the latched variables.
pub fn count_states(module: &Module, monitor: &Monitor) -> Result<UBig, Stop> {
    count_states_where(module, None, monitor)
}

/// The same for a module that is [confined](super::confined), without the states in which it stops.
pub fn count_states_where(
    module: &Module,
    constraint: Option<&Constraint>,
    monitor: &Monitor,
) -> Result<UBig, Stop> {
    let inside = constraint.map(|it| it.at(Time::Old));
    monitor.begin("counting the reachable states");
    let is_latched = module.latched();
    let latched: Vec<_> = module.var_ids().filter(|var| is_latched[var.index()]).collect();
    let (symmetries, module) = (&module.symmetries, cone_of_influence(module, latched.clone()));
    let problem =
        &Problem::on(System::new(module, Watched { old: latched, new: Vec::new() }, monitor)?);
    let count = |system: &Relations, states: Mdd| {
        let states =
            inside.iter().try_fold(states, |all, it| all.and(&system.space.satisfying(it)?))?;
        Ok(Some(states.count(system.space.levels_of_all(&system.state, Time::Old))?))
    };
    let saturate = |system: &Rc<Relations>| {
        let Some(actions) = ActionMoves::new(system)? else { return Ok(None) };
        let nowhere = system.space.constant(false);
        count(system, saturation::closure(&Rounds::new(system)?, &actions, &nowhere)?)
    };
    let forward = |system: &Rc<Relations>| {
        count(system, breadth_first::closure(&Rounds::new(system)?, monitor)?)
    };
    let listing = || enumeration::count(&problem.system, inside.as_slice(), symmetries, monitor);
    let mut contenders = Vec::new();
    for variant in Variant::all(monitor.limits().jobs.get().div_ceil(2).max(2)) {
        let share = |first| tuning::share_of_variant(first, variant.0);
        contenders.push(Contender::new(
            variant.name("saturation"),
            share(tuning::SATURATION),
            move || problem.on_diagrams(variant, Sifting::Early, monitor, saturate),
        ));
        contenders.push(Contender::new(
            variant.name("forward"),
            share(tuning::REACH_FORWARD),
            move || problem.on_diagrams(variant, Sifting::Late, monitor, forward),
        ));
    }
    contenders.insert(1, Contender::new("explicit", tuning::EXPLICIT, listing));
    answered(monitor.race(&contenders, tuning::SET_UP_PER_TERM * problem.system.size))
}

fn answered<T>(result: Result<Option<T>, Abort>) -> Result<T, Stop> {
    match result {
        Ok(answer) => Ok(answer.expect("breadth-first search never gives up")),
        Err(Abort::Stopped(stop)) => Err(stop),
        Err(Abort::Failed(error)) => unreachable!("these searches can only be stopped: {error}"),
    }
}
