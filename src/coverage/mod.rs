//! What a module never does: on its own, and as a specification that an implementation refines.

mod commands;
mod exercise;
mod profile;
mod values;

use refine_lang::model::{Module, VarId};

pub use commands::{Firing, Site, can_fire, enabling, firings, sites};
pub use exercise::unexercised;
pub use profile::{AtomSize, Profile, VariableSize};
pub use values::Untaken;

use crate::engine::reachable;
use crate::schedule::{Monitor, Stop};
use crate::symbolic::Relations;
use crate::system::Watched;

#[derive(Debug)]
pub struct Coverage {
    pub commands: usize,
    /// The commands that can never fire.
    pub dead: Vec<Site>,
    pub untaken: Vec<Untaken>,
    pub profile: Profile,
}

/// Explores a module with free inputs.
pub fn survey(module: &Module, monitor: &Monitor) -> Result<Coverage, Stop> {
    monitor.begin("finding the reachable states");
    let everything: Vec<VarId> = module.var_ids().collect();
    let watched = Watched { old: latched(module), new: everything };
    let system = Relations::of(module.clone(), watched, monitor)?;
    let space = &system.space;
    let states = reachable(&system, monitor)?;
    monitor.begin("looking for commands that never fire");
    let sites = sites(module);
    let live = can_fire(&system, &states, &firings(module, &sites, space)?, sites.len())?;
    let dead = sites.iter().zip(live).filter(|(_, live)| !live).map(|(&site, _)| site).collect();
    monitor.begin("looking for values that are never taken");
    let taken = values::taken(module, &system, &states)?;
    let untaken = values::untaken(module, space, &taken)?;
    monitor.begin("measuring the diagrams");
    let profile = Profile::new(module, &system, &states)?;
    Ok(Coverage { commands: sites.len(), dead, untaken, profile })
}

/// The variables whose old values a command may use.
pub fn latched(module: &Module) -> Vec<VarId> {
    let is_latched = module.latched();
    module.var_ids().filter(|var| is_latched[var.index()]).collect()
}
