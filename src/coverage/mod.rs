//! What a module never does: on its own, and as a specification that an implementation refines.

mod blocks;
mod commands;
mod exercise;
mod profile;
mod values;

use refine_lang::model::{Module, VarId};

pub use blocks::BlockKind;
pub use commands::{Firing, Site, can_fire, conditions, enabling, firings, sites};
pub use exercise::unexercised;
pub use profile::{AtomSize, Profile, VariableSize};
pub use values::{Lack, Untaken};

use crate::engine::reachable;
use crate::schedule::{Monitor, Stop};
use crate::symbolic::Relations;
use crate::system::Watched;

#[derive(Debug)]
pub struct Coverage {
    pub sites: Vec<Site>,
    /// Those that can never fire.
    pub dead: Vec<Site>,
    pub untaken: Vec<Untaken>,
    pub profile: Profile,
}

/// Explores a module with free inputs. It must not break down.
pub fn survey(module: &Module, monitor: &Monitor) -> Result<Coverage, Stop> {
    monitor.begin("finding the reachable states");
    let everything: Vec<VarId> = module.var_ids().collect();
    let watched = Watched { old: latched(module), new: everything };
    let system = Relations::of(module.clone(), watched, monitor)?;
    let space = &system.space;
    let states = reachable(&system, monitor)?;
    monitor.begin("looking for commands that never fire");
    let sites = sites(module);
    let live = can_fire(&system, &states, &firings(module, space, |it| it)?, sites.len())?;
    let dead =
        sites.iter().zip(live).filter(|(_, live)| !live).map(|(site, _)| site.clone()).collect();
    monitor.begin("looking for values that are never taken");
    let untaken = values::untaken(module, &system, &states)?;
    monitor.begin("measuring the diagrams");
    let profile = Profile::new(module, &system, &states)?;
    Ok(Coverage { sites, dead, untaken, profile })
}

/// The variables whose old values a command may use.
pub fn latched(module: &Module) -> Vec<VarId> {
    let is_latched = module.latched();
    module.var_ids().filter(|var| is_latched[var.index()]).collect()
}
