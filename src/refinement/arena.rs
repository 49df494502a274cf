//! Impl and Spec side by side in one space, as rungs 3 and 4 need them.

use std::rc::Rc;

use refine_lang::model::{Phase, Time, VarId};

use super::pair::Joint;
use super::{Pair, Relation};
use crate::mdd::{Direction, Level, Levels, Mdd, Move, Space};
use crate::monitor::{Monitor, Stop};
use crate::safety::{Partial, cone_of_influence, step};
use crate::symbolic::image::{CLUSTER_NODES, Schedule, cluster, product};
use crate::symbolic::order::{self, Variant};
use crate::symbolic::system::{Mover, System, Watched, sorted};

/// One thing for round 0 and another for the later rounds.
pub struct ByPhase<T> {
    init: T,
    update: T,
}

impl<T> ByPhase<T> {
    pub fn new(build: impl Fn(Phase) -> Result<T, Stop>) -> Result<Self, Stop> {
        Ok(Self { init: build(Phase::Init)?, update: build(Phase::Update)? })
    }

    pub fn get(&self, phase: Phase) -> &T {
        match phase {
            Phase::Init => &self.init,
            Phase::Update => &self.update,
        }
    }
}

/// What `stutter` adds.
pub struct Silence {
    /// The rounds in which no observable changes or occurs.
    pub rounds: Mdd,
    /// Spec's silent rounds, which write its private state only.
    spec_moves: Move,
}

impl Silence {
    /// Closes a set under Spec's silent rounds.
    pub fn closure(&self, mut set: Mdd, direction: Direction) -> Result<Mdd, Stop> {
        let mut fresh = set.clone();
        while !fresh.is_empty() {
            fresh = fresh.step(&self.spec_moves, direction)?.minus(&set)?;
            set = set.or(&fresh)?;
        }
        Ok(set)
    }
}

pub struct Arena {
    pub space: Space,
    /// Its state has the observables whose old values Spec or the relation needs.
    pub imp: Rc<System>,
    /// Impl's rounds over its state and the observables.
    pub imp_rounds: ByPhase<Vec<Mdd>>,
    /// From a set of Impl's rounds to the states that can take one.
    pub imp_sources: ByPhase<Schedule>,
    /// Spec's atoms, with all their variables.
    pub spec_parts: ByPhase<Vec<Mdd>>,
    /// Spec's rounds over its state and the observables.
    pub spec_rounds: ByPhase<Vec<Mdd>>,
    /// For each scalar of Spec, its number here.
    pub of_spec: Vec<VarId>,
    /// Sorted, as are the next two.
    pub observed: Vec<VarId>,
    pub spec_state: Vec<VarId>,
    pub spec_wires: Vec<VarId>,
    pub new_spec_state: Levels,
    pub silence: Option<Silence>,
}

impl Arena {
    pub fn new(pair: &Pair, relation: Relation, monitor: &Monitor) -> Result<Self, Stop> {
        let Joint { module, of_spec, spec_atoms, observed, private } = Joint::new(pair);
        let observed = sorted(observed);
        let module = cone_of_influence(&module, observed.clone());
        let atoms = module.atoms.iter().chain(&spec_atoms);
        let order = order::choose(&module, atoms, [], &observed, Variant::default());
        let space = Space::new(&module.vars, order, monitor);

        let spec = spec_atoms.iter().map(|atom| Mover::of_atom(&space, &module, atom));
        let spec = spec.collect::<Result<Vec<_>, _>>()?;
        let read = sorted(spec.iter().flat_map(|mover| &mover.reads).copied().collect());
        let is_read = |var: &VarId| read.binary_search(var).is_ok();
        let (spec_state, spec_wires): (Vec<VarId>, Vec<VarId>) =
            private.into_iter().partition(is_read);
        let is_weak = relation == Relation::Stutter;
        let old =
            observed.iter().filter(|&var| is_read(var) || is_weak && !module[*var].is_event());
        let watched = Watched { old: old.copied().collect(), new: observed.clone() };
        let imp = Rc::new(System::new(&space, &module, &watched)?);

        let is_among =
            |vars: &[VarId], level: Level| vars.binary_search(&space.var_at(level)).is_ok();
        let is_unseen = |level: Level| imp.is_wire(level) && !is_among(&observed, level);
        let imp_rounds =
            ByPhase::new(|phase| cluster(imp.all_parts(phase), is_unseen, CLUSTER_NODES))?;
        let imp_vars = imp.vars();
        let imp_sources = ByPhase::new(|phase| {
            Schedule::new(&space, imp_rounds.get(phase), space.levels_of_all(&imp_vars, Time::New))
        })?;
        let spec_parts: ByPhase<Vec<Mdd>> = ByPhase::new(|phase| {
            Ok(spec.iter().flat_map(|mover| mover.parts(phase)).cloned().collect())
        })?;
        let spec_rounds = ByPhase::new(|phase| {
            cluster(
                spec_parts.get(phase).clone(),
                |level| is_among(&spec_wires, level),
                CLUSTER_NODES,
            )
        })?;
        let silence = is_weak.then(|| {
            let rounds = space.satisfying(&step::silent(&module, observed.iter().copied()))?;
            let parts = spec_rounds.update.iter().map(|part| part.and(&rounds));
            let parts = parts.collect::<Result<Vec<_>, _>>()?;
            let relation =
                product(&space, parts, |l| l.time() == Time::New && !is_among(&spec_state, l))?;
            let written = space.levels(space.levels_of_all(&spec_state, Time::Old))?;
            Ok(Silence { rounds, spec_moves: Move { relation, written } })
        });
        Ok(Self {
            silence: silence.transpose()?,
            new_spec_state: space.levels(space.levels_of_all(&spec_state, Time::New))?,
            space,
            imp,
            imp_rounds,
            imp_sources,
            spec_parts,
            spec_rounds,
            of_spec,
            observed,
            spec_state,
            spec_wires,
        })
    }

    pub fn is_observed(&self, var: VarId) -> bool {
        self.observed.binary_search(&var).is_ok()
    }

    /// Spec's rounds as a map that quantifies its private wires and one time of its private state.
    pub fn spec_schedule(&self, phase: Phase, forgotten: Time) -> Result<Schedule, Stop> {
        let state = self.space.levels_of_all(&self.spec_state, forgotten);
        let wires = self.space.levels_of_all(&self.spec_wires, Time::New);
        Schedule::new(&self.space, self.spec_rounds.get(phase), state.chain(wires))
    }

    /// Completes `new` to a round of Impl after `old` that is among `rounds`, where there is one.
    pub fn settle(
        &self,
        rounds: &Mdd,
        old: Option<&Partial>,
        new: &mut Partial,
    ) -> Result<(), Stop> {
        let movers: Vec<usize> = (0..self.imp.movers.len()).collect();
        self.imp.settle(&movers, Some(rounds), old, new)
    }
}
