//! The commands and blocks of Spec that fire in no run of Spec that matches a run of Impl.
//!
//! This searches the product of the two, in which both constrain the observables. Unlike a module it
//! can block, so it is searched by whole rounds only.

use refine_lang::model::{Module, Phase, Time, VarId};

use super::{Firing, Site, firings, latched, sites};
use crate::mdd::{Level, Mdd, Space};
use crate::refinement::{Joint, Pair, Relation};
use crate::schedule::{Monitor, Stop, tuning};
use crate::symbolic::image::{Schedule, cluster};
use crate::symbolic::{Relations, conjuncts};
use crate::system::{Watched, cone_of_influence};

pub fn unexercised(pair: &Pair, relation: Relation, monitor: &Monitor) -> Result<Vec<Site>, Stop> {
    monitor.begin(format!("looking for commands of {} that are not exercised", pair.spec.name));
    let joint = Joint::new(pair);
    let imp = cone_of_influence(&joint.module, joint.observed.clone());
    let rename = |var: VarId| joint.of_spec[var.index()];
    let spec = Module { atoms: joint.atoms_of(pair.spec), ..imp.clone() };
    let product = Lockstep::new(&imp, &spec, &joint, relation, monitor)?;
    let sites = sites(pair.spec);
    let (first, mut waiting): (Vec<Firing>, Vec<Firing>) =
        (firings(pair.spec, &product.space, |it| it.map_vars(&rename))?.into_iter())
            .partition(|it| it.phase == Phase::Init);
    let mut fired = vec![false; sites.len()];
    let anywhere = product.space.constant(true);
    for firing in &first {
        fired[firing.site] = fires(firing, &anywhere, std::slice::from_ref(&product.first))?;
    }
    let mut reached = product.first.apply_unprimed(&anywhere)?;
    let mut fresh = reached.clone();
    for depth in 1_usize.. {
        // Looking costs an image for each command, and may end the search early.
        if fresh.is_empty() || depth.is_power_of_two() {
            for firing in &waiting {
                fired[firing.site] =
                    fired[firing.site] || fires(firing, &reached, &product.with_spec)?;
            }
            waiting.retain(|firing| !fired[firing.site]);
        }
        if fresh.is_empty() || waiting.is_empty() {
            break;
        }
        let rounds = product.with_spec.iter().chain(&product.without_spec);
        let images =
            rounds.map(|round| round.apply_unprimed(&fresh)).collect::<Result<Vec<_>, _>>()?;
        fresh = product.space.any(images)?.minus(&reached)?;
        reached = reached.or(&fresh)?;
    }
    Ok(sites.into_iter().zip(fired).filter(|(_, fired)| !fired).map(|(site, _)| site).collect())
}

fn fires(firing: &Firing, states: &Mdd, rounds: &[Schedule]) -> Result<bool, Stop> {
    let steps = firing.parts.iter().try_fold(states.clone(), |steps, part| steps.and(part))?;
    rounds.iter().try_fold(false, |fires, round| Ok(fires || !round.apply(&steps)?.is_empty()))
}

struct Lockstep {
    space: Space,
    first: Schedule,
    /// The rounds of both and, under `stutter`, the silent ones of Spec alone.
    with_spec: Vec<Schedule>,
    /// The silent rounds of Impl alone.
    without_spec: Option<Schedule>,
}

impl Lockstep {
    /// Both modules are over the scalars of `joint`.
    fn new(
        imp: &Module,
        spec: &Module,
        joint: &Joint,
        relation: Relation,
        monitor: &Monitor,
    ) -> Result<Self, Stop> {
        let stutters = relation == Relation::Stutter;
        let both = Module { atoms: [&imp.atoms[..], &spec.atoms[..]].concat(), ..imp.clone() };
        let mut old = latched(&both);
        old.extend(joint.observed.iter().filter(|&&var| stutters && !both[var].is_event()));
        let system =
            Relations::of(both.clone(), Watched { old, new: joint.observed.clone() }, monitor)?;
        let space = system.space.clone();
        let of_spec = imp.atoms.len()..both.atoms.len();
        let parts = |keep: &dyn Fn(usize) -> bool, phase: Phase| {
            system.parts((0..system.components.len()).filter(|&component| keep(component)), phase)
        };
        // The wires stay in the clusters, since commands speak of them.
        let schedule = |parts: Vec<Mdd>| {
            let vars = system.vars();
            let wires = space.levels_of_all(&vars, Time::New).filter(|&it| system.is_wire(it));
            let gone = space.levels_of_all(&system.state, Time::Old).chain(wires);
            Schedule::new(&space, &cluster(parts, |_: Level| false, tuning::CLUSTER_NODES)?, gone)
        };
        let first = schedule(parts(&|_| true, Phase::Init)?)?;
        let mut with_spec = vec![schedule(parts(&|_| true, Phase::Update)?)?];
        let mut without_spec = None;
        if stutters {
            let (private, others): (Vec<VarId>, Vec<VarId>) =
                system.state.iter().partition(|var| joint.private.binary_search(var).is_ok());
            let alone = |moves: &dyn Fn(usize) -> bool, still: Vec<VarId>| {
                let silent = both.silent(still.into_iter().chain(joint.observed.clone()));
                schedule([parts(moves, Phase::Update)?, conjuncts(&space, &silent)?].concat())
            };
            with_spec.push(alone(&|component| of_spec.contains(&component), others)?);
            without_spec = Some(alone(&|component| !of_spec.contains(&component), private)?);
        }
        Ok(Self { space, first, with_spec, without_spec })
    }
}
