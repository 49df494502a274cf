//! The entry points of the engine: one search under several variable orders, so that one bad
//! order costs a factor and not the answer.

use std::rc::Rc;

use dashu_int::UBig;
use refine_lang::model::{Module, Phase, Time};

use super::breach::Breaches;
use super::order::{self, Variant};
use super::race::{Finding, Race, Search};
use super::system::{System, Watched};
use crate::mdd::Space;
use crate::monitor::{Monitor, Stop};
use crate::safety::{Claim, Partial, Safety, Violation, cone_of_influence};

/// The steps that the first order has to itself.
const HEAD_START: u64 = 1 << 26;
/// The first order gets this many times the steps of each other one.
const FAVOUR: u64 = 4;
const VARIANTS: u64 = 2;

/// A run that breaks a claim, if there is one.
pub fn find_violation(
    safety: &Safety,
    search: Search,
    monitor: &Monitor,
) -> Result<Option<Violation>, Stop> {
    let Safety { system: module, claims } = &safety.sliced();
    let job = Job { module, claims, watched: Watched::by(claims), search };
    job.try_orders(monitor, |attempt| attempt.find_violation(&job))
}

/// The number of reachable valuations of the latched variables.
pub fn count_states(module: &Module, monitor: &Monitor) -> Result<UBig, Stop> {
    monitor.begin("counting the reachable states");
    let is_latched = module.latched();
    let latched: Vec<_> = module.var_ids().filter(|var| is_latched[var.index()]).collect();
    let module = &cone_of_influence(module, latched.clone());
    let watched = Watched { old: latched, new: Vec::new() };
    let job = Job { module, claims: &[], watched, search: Search::Auto };
    job.try_orders(monitor, |attempt| attempt.count_states(&job))
}

struct Job<'a> {
    module: &'a Module,
    claims: &'a [Claim],
    watched: Watched,
    search: Search,
}

impl Job<'_> {
    /// Gives `work` ever longer turns under each order, until one of them is enough.
    fn try_orders<T>(
        &self,
        monitor: &Monitor,
        work: impl Fn(&mut Attempt) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let mut attempts: Vec<_> = (0..VARIANTS).map(|at| (Variant(at), None)).collect();
        let mut ration = HEAD_START;
        while !attempts.is_empty() {
            let mut at = 0;
            while let Some((variant, attempt)) = attempts.get_mut(at) {
                let attempt = attempt.get_or_insert_with(|| Attempt::new(self, *variant, monitor));
                let steps = if at == 0 { ration } else { ration / FAVOUR };
                match attempt.space.clone().within(steps, || work(attempt)) {
                    Ok(Some(answer)) => return Ok(answer),
                    Ok(None) => at += 1,
                    Err(Stop::Memory) if monitor.check().is_ok() => drop(attempts.remove(at)),
                    Err(stop) => return Err(stop),
                }
            }
            ration = ration.saturating_mul(2);
        }
        Err(Stop::Memory)
    }
}

/// The work under one order, as far as it has got.
struct Attempt {
    space: Space,
    monitor: Monitor,
    system: Option<Rc<System>>,
    breaches: Option<Breaches>,
    race: Option<Race>,
}

impl Attempt {
    fn new(job: &Job, variant: Variant, monitor: &Monitor) -> Self {
        let conditions = job.claims.iter().flat_map(|claim| [&claim.init, &claim.update]);
        let order =
            order::choose(job.module, &job.module.atoms, conditions, &job.watched.old, variant);
        // The first order may take most of the memory, and the others share the rest.
        let space = Space::new(
            &job.module.vars,
            order,
            &monitor.child(if variant.0 == 0 { 1 } else { FAVOUR as usize }),
        );
        Self { space, monitor: monitor.clone(), system: None, breaches: None, race: None }
    }

    fn system(&mut self, job: &Job) -> Result<Rc<System>, Stop> {
        let build = || System::new(&self.space, job.module, &job.watched).map(Rc::new);
        get_or_build(&mut self.system, build).cloned()
    }

    fn count_states(&mut self, job: &Job) -> Result<UBig, Stop> {
        let system = self.system(job)?;
        let build = || Race::new(&system, self.space.constant(false), job.search, &self.monitor);
        let Finding::Closed(states) = get_or_build(&mut self.race, build)?.run()? else {
            unreachable!("no run leads into the empty set")
        };
        self.space.unrationed(|| states.count(self.space.levels_of_all(&system.state, Time::Old)))
    }

    fn find_violation(&mut self, job: &Job) -> Result<Option<Violation>, Stop> {
        let system = self.system(job)?;
        if self.breaches.is_none() {
            let at_once = Breaches::new(&system, job.claims, Phase::Init)?;
            if !at_once.states.is_empty() {
                return violation(&system, &at_once, Vec::new(), true).map(Some);
            }
        }
        let build = || Breaches::new(&system, job.claims, Phase::Update);
        let breaches = get_or_build(&mut self.breaches, build)?;
        if breaches.states.is_empty() {
            self.space.take_census();
            return Ok(None);
        }
        let build = || Race::new(&system, breaches.states.clone(), job.search, &self.monitor);
        match get_or_build(&mut self.race, build)?.run()? {
            Finding::Closed(_) => Ok(None),
            Finding::Path { states, shortest } => {
                violation(&system, breaches, states, shortest).map(Some)
            }
        }
    }
}

fn get_or_build<T>(
    slot: &mut Option<T>,
    build: impl FnOnce() -> Result<T, Stop>,
) -> Result<&mut T, Stop> {
    match slot {
        Some(built) => Ok(built),
        None => Ok(slot.insert(build()?)),
    }
}

fn violation(
    system: &System,
    breaches: &Breaches,
    mut rounds: Vec<Partial>,
    shortest: bool,
) -> Result<Violation, Stop> {
    system.space.unrationed(|| {
        system.fill(&mut rounds)?;
        let (last, claim) = breaches.last_round(system, rounds.last())?;
        rounds.push(last);
        Ok(Violation { rounds, claim, shortest })
    })
}
