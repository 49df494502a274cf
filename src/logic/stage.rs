//! The system and the arena of a call, each built when it is first needed.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use refine_lang::model::Module;
use refine_lang::property::Property;

use super::arena::Arena;
use super::observed::Observed;
use crate::error::Abort;
use crate::mdd::Space;
use crate::monitor::{Monitor, Stop};
use crate::symbolic::Search;
use crate::symbolic::order::{self, Variant};
use crate::symbolic::race::{Finding, Race};
use crate::symbolic::system::System;

pub struct Stage {
    pub space: Space,
    pub monitor: Monitor,
    observed: Rc<Observed>,
    system: OnceCell<Rc<System>>,
    /// The search for the reachable states, as far as it has got.
    race: RefCell<Option<Race>>,
    arena: OnceCell<Arena>,
}

pub fn get_or_build<T>(
    cell: &OnceCell<T>,
    build: impl FnOnce() -> Result<T, Stop>,
) -> Result<&T, Stop> {
    match cell.get() {
        Some(built) => Ok(built),
        None => build().map(|built| cell.get_or_init(|| built)),
    }
}

/// The result of `work`, or nothing if it takes more than `steps` steps.
pub fn rationed<T>(
    space: &Space,
    steps: u64,
    work: impl FnOnce() -> Result<T, Abort>,
) -> Result<Option<T>, Abort> {
    let result = space.within(steps, || match work() {
        Ok(value) => Ok(Ok(value)),
        Err(Abort::Failed(error)) => Ok(Err(error)),
        Err(Abort::Stopped(stop)) => Err(stop),
    });
    Ok(result?.transpose()?)
}

impl Stage {
    pub fn new(module: &Module, properties: &[Property], monitor: &Monitor) -> Self {
        let observed = Observed::new(module, properties);
        let Observed { module, watched, .. } = &observed;
        let conditions = properties.iter().flat_map(|property| property.formula.conditions());
        let others = [&watched.old[..], &watched.new].concat();
        let order = order::choose(module, &module.atoms, conditions, &others, Variant::default());
        Self {
            space: Space::new(&module.vars, order, monitor),
            monitor: monitor.clone(),
            observed: observed.into(),
            system: OnceCell::new(),
            race: RefCell::default(),
            arena: OnceCell::new(),
        }
    }

    pub fn has_system(&self) -> bool {
        self.system.get().is_some()
    }

    pub fn system(&self) -> Result<&Rc<System>, Stop> {
        let Observed { module, watched, .. } = &*self.observed;
        get_or_build(&self.system, || System::new(&self.space, module, watched).map(Rc::new))
    }

    /// If cut short, it goes on from there when called again.
    pub fn arena(&self) -> Result<&Arena, Stop> {
        get_or_build(&self.arena, || {
            self.monitor.begin("finding the reachable states");
            let system = self.system()?;
            let mut slot = self.race.borrow_mut();
            let nowhere = self.space.constant(false);
            let race = match &mut *slot {
                Some(race) => race,
                None => slot.insert(Race::new(system, nowhere, Search::Auto, &self.monitor)?),
            };
            let Finding::Closed(reachable) = race.run()? else {
                unreachable!("no run leads into the empty set")
            };
            *slot = None;
            self.space.unrationed(|| Arena::new(self.observed.clone(), system.clone(), reachable))
        })
    }
}
