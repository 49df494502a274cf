//! The commands of a module, and the rounds in which they fire.

use refine_lang::model::{Atom, AtomId, Command, Module, Phase, Time};

use crate::mdd::{Mdd, Space};
use crate::schedule::Stop;
use crate::symbolic::Relations;
use crate::symbolic::conjuncts;
use crate::symbolic::image::product;
use crate::system::Step;

/// A command as it is written. One under `init update` is one, and has both phases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub atom: AtomId,
    position: usize,
    phases: &'static [Phase],
}

impl Site {
    pub fn command(self, module: &Module) -> &Command {
        &module[self.atom].commands(self.phases[0])[self.position]
    }
}

/// Every command, atom by atom.
pub fn sites(module: &Module) -> Vec<Site> {
    let mut sites = Vec::new();
    for atom in module.atom_ids() {
        let Atom { init, update, .. } = &module[atom];
        let is_shared = init.iter().map(|it| it.span).eq(update.iter().map(|it| it.span));
        let sections: &[&'static [Phase]] = match is_shared {
            true => &[&[Phase::Init, Phase::Update]],
            false => &[&[Phase::Init], &[Phase::Update]],
        };
        for &phases in sections {
            let positions = 0..module[atom].commands(phases[0]).len();
            sites.extend(positions.map(|position| Site { atom, position, phases }));
        }
    }
    sites
}

/// A command in one phase.
pub struct Firing {
    /// A position in the list of sites.
    pub site: usize,
    pub phase: Phase,
    pub guard: Mdd,
    /// The guard and then the effects, as conjuncts. It fires in the rounds that satisfy them all.
    pub parts: Vec<Mdd>,
}

pub fn firings(module: &Module, sites: &[Site], space: &Space) -> Result<Vec<Firing>, Stop> {
    let numbered: Vec<(usize, &Site)> = sites.iter().enumerate().collect();
    let mut firings = Vec::new();
    for section in numbered.chunk_by(|(_, a), (_, b)| (a.atom, a.phases) == (b.atom, b.phases)) {
        let Site { atom, phases, .. } = *section[0].1;
        let atom = &module[atom];
        for &phase in phases {
            let step = Step::new(module, atom, phase);
            let effects = step.effects(module, |_| true);
            for &(site, Site { position, .. }) in section {
                let branch = &step.branches[*position];
                let guard = space.satisfying(&branch.guard)?;
                let mut parts = vec![guard.clone()];
                parts.extend(conjuncts(space, &effects.of(&branch.assigns))?);
                firings.push(Firing { site, phase, guard, parts });
            }
        }
    }
    Ok(firings)
}

impl Firing {
    /// The states from which some round fires it. For round 0 that is all or none.
    pub fn enabling(&self, system: &Relations) -> Result<Mdd, Stop> {
        enabling(system, &self.guard, self.phase)
    }
}

/// The states from which some round satisfies `condition`. No atom blocks, so only those count that
/// the condition awaits.
pub fn enabling(system: &Relations, condition: &Mdd, phase: Phase) -> Result<Mdd, Stop> {
    let awaited = condition.support().into_iter().filter(|level| level.time() == Time::New);
    let awaited = awaited.map(|level| system.space.var_at(level)).collect();
    let mut parts = system.parts(system.sources(awaited, |_| true), phase)?;
    parts.push(condition.clone());
    product(&system.space, parts, |level| level.time() == Time::New)
}

/// For each of `sites` commands, whether it fires in round 0 or from one of the reachable `states`.
pub fn can_fire(
    system: &Relations,
    states: &Mdd,
    firings: &[Firing],
    sites: usize,
) -> Result<Vec<bool>, Stop> {
    let enabling = firings.iter().map(|it| it.enabling(system)).collect::<Result<Vec<_>, _>>()?;
    let mut live = vec![false; sites];
    for (firing, fires) in firings.iter().zip(states.meets_each(&enabling)?) {
        live[firing.site] |= fires;
    }
    Ok(live)
}
