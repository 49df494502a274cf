//! Whether Spec can follow one given run, decided exactly by tracking all its private states.

use refine_lang::model::{Module, Phase, Time, Value, VarId};

use super::{Pair, Relation};
use crate::concrete::State;
use crate::mdd::{Mdd, Space};
use crate::monitor::{Monitor, Stop};
use crate::safety::Partial;
use crate::symbolic::image::product;
use crate::symbolic::order::{self, Variant};
use crate::symbolic::system::{System, Watched};

/// Enough states of Spec to explain why none of them can go on.
const MAX_SAMPLES: usize = 16;

#[derive(Clone, Debug)]
pub enum Followed {
    ToTheEnd,
    /// `round` is the first that Spec cannot match. Before it, Spec can be in `states`, and in
    /// others too unless `all_states`.
    Until {
        round: usize,
        states: Vec<State>,
        all_states: bool,
    },
}

/// How far Spec can follow the states of a run of Impl.
pub fn follow(
    pair: &Pair,
    run: &[State],
    relation: Relation,
    monitor: &Monitor,
) -> Result<Followed, Stop> {
    let tracker = Tracker::new(pair.spec, monitor)?;
    let mut states = tracker.system.space.constant(true);
    let mut old: Option<Partial> = None;
    for (round, state) in run.iter().enumerate() {
        let new: Partial =
            pair.observables.iter().map(|var| var.map(|var| state[var.index()])).collect();
        if let Some(old) = old.as_ref().filter(|_| relation == Relation::Stutter) {
            let silent = tracker.at_rest(old);
            if new == silent {
                continue;
            }
            states = tracker.closure(states, old, &silent)?;
        }
        let next = tracker.successors(&states, old.as_ref(), &new)?;
        if next.is_empty() {
            let (states, all_states) = match &old {
                Some(old) => tracker.samples(states, old)?,
                None => (Vec::new(), true),
            };
            return Ok(Followed::Until { round, states, all_states });
        }
        (states, old) = (next, Some(new));
    }
    Ok(Followed::ToTheEnd)
}

/// Sets of Spec's private states, under known values of the observables.
struct Tracker<'a> {
    spec: &'a Module,
    system: System,
}

impl<'a> Tracker<'a> {
    fn new(spec: &'a Module, monitor: &Monitor) -> Result<Self, Stop> {
        let order = order::choose(spec, &spec.atoms, [], &[], Variant::default());
        let space = Space::new(&spec.vars, order, monitor);
        Ok(Self { spec, system: System::new(&space, spec, &Watched::default())? })
    }

    /// The observables in a silent round after `old`.
    fn at_rest(&self, old: &Partial) -> Partial {
        let value = |var: VarId| {
            old[var.index()].map(|value| if self.spec[var].is_event() { 0 } else { value })
        };
        self.spec.var_ids().map(value).collect()
    }

    fn successors(&self, states: &Mdd, old: Option<&Partial>, new: &Partial) -> Result<Mdd, Stop> {
        let known = |var: VarId, time: Time| match time {
            Time::Old => old.and_then(|old| old[var.index()]),
            Time::New => new[var.index()],
        };
        let parts = self.system.all_parts(if old.is_some() { Phase::Update } else { Phase::Init });
        let parts = parts.iter().chain([states]).map(|part| part.given(known));
        let parts = parts.collect::<Result<Vec<_>, _>>()?;
        product(&self.system.space, parts, |l| l.time() == Time::Old || self.system.is_wire(l))?
            .aged()
    }

    fn closure(&self, mut states: Mdd, old: &Partial, silent: &Partial) -> Result<Mdd, Stop> {
        let mut fresh = states.clone();
        while !fresh.is_empty() {
            fresh = self.successors(&fresh, Some(old), silent)?.minus(&states)?;
            states = states.or(&fresh)?;
        }
        Ok(states)
    }

    /// Some of the states, and whether that is all of them.
    fn samples(&self, mut states: Mdd, observed: &Partial) -> Result<(Vec<State>, bool), Stop> {
        let mut samples = Vec::new();
        while !states.is_empty() && samples.len() < MAX_SAMPLES {
            let mut private = self.system.pick_state(&states, None);
            private
                .iter_mut()
                .zip(observed)
                .for_each(|(own, seen)| *own = own.filter(|_| seen.is_none()));
            states = states.minus(&self.system.singleton(&private, Time::Old)?)?;
            let value = |(own, seen): (&Option<Value>, &Option<Value>)| own.or(*seen).unwrap_or(0);
            samples.push(private.iter().zip(observed).map(value).collect());
        }
        Ok((samples, states.is_empty()))
    }
}
