//! Atoms as relations, and the rounds that they take together.
//!
//! The *state* holds only the variables whose old values something needs. The others, *wires*,
//! exist within a round and are quantified away.

use std::cell::OnceCell;

use refine_lang::model::{Atom, AtomKind, BinaryOp, Expr, Module, Phase, Time, Value, VarId};
use rustc_hash::FxHashSet;

use super::image::{CLUSTER_NODES, Schedule, cluster, product};
use crate::mdd::{Direction, Level, Mdd, Space};
use crate::monitor::Stop;
use crate::safety::blast::Blaster;
use crate::safety::{Claim, Partial, step};

/// An atom, or the environment's choice of one input.
pub struct Mover {
    pub controls: Vec<VarId>,
    /// The other variables whose new values it uses.
    pub awaits: Vec<VarId>,
    /// The variables whose old values it uses.
    pub reads: Vec<VarId>,
    /// Whether its kind alone lets it stay put whenever all that it awaits does.
    pub is_calm: bool,
    init: Vec<Mdd>,
    update: Vec<Mdd>,
}

impl Mover {
    pub fn of_atom(space: &Space, module: &Module, atom: &Atom) -> Result<Self, Stop> {
        let valid = space.valid(&atom.controls, Time::New)?;
        let (mut reads, mut awaits) = (Vec::new(), Vec::new());
        let mut encode = |phase: Phase| {
            let relation = step::relation(module, atom, phase);
            relation.for_each_var(&mut |var, time| match time {
                Time::Old => reads.push(var),
                Time::New if atom.controls.binary_search(&var).is_err() => awaits.push(var),
                Time::New => {}
            });
            let mut parts = conjuncts(space, &relation)?;
            parts.extend((!valid.is_full()).then(|| valid.clone()));
            Ok::<_, Stop>(parts)
        };
        let (init, update) = (encode(Phase::Init)?, encode(Phase::Update)?);
        let (controls, is_calm) = (atom.controls.clone(), atom.kind != AtomKind::Plain);
        Ok(Self { controls, awaits: sorted(awaits), reads: sorted(reads), is_calm, init, update })
    }

    fn of_input(space: &Space, module: &Module, var: VarId) -> Result<Self, Stop> {
        let any = space.valid(&[var], Time::New)?;
        let first =
            if module[var].is_event() { space.having(Time::New, [(var, 0)])? } else { any.clone() };
        let (awaits, reads) = (Vec::new(), Vec::new());
        Ok(Self {
            controls: vec![var],
            awaits,
            reads,
            is_calm: true,
            init: vec![first],
            update: vec![any],
        })
    }

    /// The relation, as conjuncts.
    pub fn parts(&self, phase: Phase) -> &[Mdd] {
        match phase {
            Phase::Init => &self.init,
            Phase::Update => &self.update,
        }
    }
}

/// A Boolean expression as a list of sets whose intersection it is.
pub fn conjuncts(mut space: &Space, condition: &Expr) -> Result<Vec<Mdd>, Stop> {
    let mut blaster = Blaster::new(&mut space);
    condition.chain(BinaryOp::And).into_iter().map(|term| blaster.truth(term)).collect()
}

pub fn sorted(mut vars: Vec<VarId>) -> Vec<VarId> {
    vars.sort_unstable();
    vars.dedup();
    vars
}

/// Variables that a search needs besides those that the atoms use.
#[derive(Default)]
pub struct Watched {
    /// Kept in the state.
    pub old: Vec<VarId>,
    pub new: Vec<VarId>,
}

impl Watched {
    pub fn by(claims: &[Claim]) -> Self {
        let mut watched = Self::default();
        for claim in claims {
            for condition in [&claim.init, &claim.update] {
                condition.for_each_var(&mut |var, time| match time {
                    Time::Old => watched.old.push(var),
                    Time::New if claim.hidden.binary_search(&var).is_ok() => {}
                    Time::New => watched.new.push(var),
                });
            }
        }
        watched
    }
}

pub struct System {
    pub space: Space,
    pub movers: Vec<Mover>,
    pub state: Vec<VarId>,
    is_state: Vec<bool>,
    is_event: Vec<bool>,
    owners: Vec<Option<usize>>,
}

impl System {
    /// The atoms of `module`, with every other variable in use as a free input.
    pub fn new(space: &Space, module: &Module, watched: &Watched) -> Result<Self, Stop> {
        let movers = module.atoms.iter().map(|atom| Mover::of_atom(space, module, atom));
        let mut movers = movers.collect::<Result<Vec<_>, _>>()?;
        let state =
            sorted(movers.iter().flat_map(|m| &m.reads).chain(&watched.old).copied().collect());
        let used = movers.iter().flat_map(|m| &m.awaits).chain(&state).chain(&watched.new);
        let controllers = module.controllers();
        for input in
            sorted(used.copied().filter(|var| controllers[var.index()].is_none()).collect())
        {
            movers.push(Mover::of_input(space, module, input)?);
        }
        let mut owners = vec![None; module.vars.len()];
        for (at, mover) in movers.iter().enumerate() {
            mover.controls.iter().for_each(|var| owners[var.index()] = Some(at));
        }
        let mut is_state = vec![false; module.vars.len()];
        state.iter().for_each(|var| is_state[var.index()] = true);
        let is_event = module.vars.iter().map(|var| var.is_event()).collect();
        Ok(Self { space: space.clone(), movers, state, is_state, is_event, owners })
    }

    pub fn is_state(&self, var: VarId) -> bool {
        self.is_state[var.index()]
    }

    pub fn is_event(&self, var: VarId) -> bool {
        self.is_event[var.index()]
    }

    pub fn is_wire(&self, level: Level) -> bool {
        !self.is_state(self.space.var_at(level))
    }

    /// The position in `movers` of what sets a variable that is in use.
    pub fn owner(&self, var: VarId) -> usize {
        self.owners[var.index()].expect("every variable in use has a mover")
    }

    /// Every variable that a round gives a value.
    pub fn vars(&self) -> Vec<VarId> {
        self.movers.iter().flat_map(|mover| &mover.controls).copied().collect()
    }

    /// The owners of `vars` and, through the awaits that `follow` accepts, their sources.
    pub fn sources(&self, mut vars: Vec<VarId>, follow: impl Fn(VarId) -> bool) -> Vec<usize> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some(var) = vars.pop() {
            if follow(var) && seen.insert(self.owner(var)) {
                found.push(self.owner(var));
                vars.extend(&self.movers[self.owner(var)].awaits);
            }
        }
        found
    }

    /// The conjuncts of the relations of some movers.
    pub fn parts(&self, movers: impl IntoIterator<Item = usize>, phase: Phase) -> Vec<Mdd> {
        movers.into_iter().flat_map(|at| self.movers[at].parts(phase)).cloned().collect()
    }

    pub fn all_parts(&self, phase: Phase) -> Vec<Mdd> {
        self.parts(0..self.movers.len(), phase)
    }

    /// A round of which nothing is known.
    pub fn blank(&self) -> Partial {
        vec![None; self.owners.len()]
    }

    /// One state of a set, as close to `near` as comes easily.
    pub fn pick_state(&self, set: &Mdd, near: Option<&Partial>) -> Partial {
        let point = set.pick(|var, _| self.preferred(var, near));
        let mut state = self.blank();
        self.state.iter().for_each(|&var| state[var.index()] = Some(point.value(var, Time::Old)));
        state
    }

    /// The set whose only member is this state.
    pub fn singleton(&self, state: &Partial, time: Time) -> Result<Mdd, Stop> {
        let values = self.state.iter().filter_map(|&var| Some((var, state[var.index()]?)));
        self.space.having(time, values)
    }

    /// The value that makes for the quietest run.
    pub fn preferred(&self, var: VarId, near: Option<&Partial>) -> Value {
        near.filter(|_| !self.is_event(var)).and_then(|near| near[var.index()]).unwrap_or(0)
    }

    /// Gives values to the wires of rounds that are known to be a run.
    pub fn fill(&self, rounds: &mut [Partial]) -> Result<(), Stop> {
        for at in 0..rounds.len() {
            let (earlier, rest) = rounds.split_at_mut(at);
            let is_open = |var: &VarId| rest[0][var.index()].is_none();
            let has_open = |mover: &Mover| mover.controls.iter().chain(&mover.awaits).any(is_open);
            let open: Vec<usize> =
                (0..self.movers.len()).filter(|&m| has_open(&self.movers[m])).collect();
            self.settle(&open, None, earlier.last(), &mut rest[0])?;
        }
        Ok(())
    }

    /// Gives the open variables of some movers values that they and `condition` allow, which
    /// the caller knows to exist.
    pub fn settle(
        &self,
        movers: &[usize],
        condition: Option<&Mdd>,
        old: Option<&Partial>,
        new: &mut Partial,
    ) -> Result<(), Stop> {
        let phase = if old.is_some() { Phase::Update } else { Phase::Init };
        let known = |var: VarId, time: Time| match time {
            Time::Old => old.and_then(|old| old[var.index()]),
            Time::New => new[var.index()],
        };
        let parts = self.parts(movers.iter().copied(), phase);
        let parts = parts.iter().chain(condition).map(|part| part.given(known));
        let choices = self.space.all(parts.collect::<Result<Vec<_>, _>>()?)?;
        let point = choices.pick(|var, _| self.preferred(var, old));
        for &var in movers.iter().flat_map(|&at| &self.movers[at].controls) {
            new[var.index()].get_or_insert_with(|| point.value(var, Time::New));
        }
        Ok(())
    }
}

/// Whole rounds, in which all movers step at once, from state to state.
pub struct Rounds {
    pub initial: Mdd,
    parts: Vec<Mdd>,
    /// Sorted.
    wires: Vec<Level>,
    old_state: Vec<Level>,
    /// Forward and backward. Saturation often needs neither.
    schedules: OnceCell<[Schedule; 2]>,
}

impl Rounds {
    pub fn new(system: &System) -> Result<Self, Stop> {
        let (space, is_wire) = (&system.space, |level| system.is_wire(level));
        let mut wires: Vec<Level> = space.levels_of_all(&system.vars(), Time::New).collect();
        wires.retain(|&level| is_wire(level));
        wires.sort_unstable();
        Ok(Self {
            initial: product(space, system.all_parts(Phase::Init), is_wire)?.aged()?,
            parts: system.all_parts(Phase::Update),
            wires,
            old_state: space.levels_of_all(&system.state, Time::Old).collect(),
            schedules: OnceCell::new(),
        })
    }

    /// Does now what the first image would have to do.
    pub fn prepare(&self) -> Result<&[Schedule; 2], Stop> {
        if let Some(schedules) = self.schedules.get() {
            return Ok(schedules);
        }
        let is_wire = |level: Level| self.wires.binary_search(&level).is_ok();
        let clusters = cluster(self.parts.clone(), is_wire, CLUSTER_NODES)?;
        let forgetting = |time: Time| {
            let state = self.old_state.iter().map(move |level| level.at(time));
            Schedule::new(self.initial.space(), &clusters, state.chain(self.wires.iter().copied()))
        };
        let schedules = [forgetting(Time::Old)?, forgetting(Time::New)?];
        Ok(self.schedules.get_or_init(|| schedules))
    }

    /// The successors or predecessors of a set of states.
    pub fn image(&self, states: &Mdd, direction: Direction) -> Result<Mdd, Stop> {
        let [forward, backward] = self.prepare()?;
        match direction {
            Direction::Forward => forward.apply_aged(states),
            Direction::Backward => backward.apply(&states.renewed()?),
        }
    }

    /// A successor or predecessor of `state` among `states`, which the caller knows to have one.
    pub fn neighbour(
        &self,
        system: &System,
        state: &Partial,
        direction: Direction,
        states: &Mdd,
    ) -> Result<Partial, Stop> {
        let neighbours = self.image(&system.singleton(state, Time::Old)?, direction)?;
        Ok(system.pick_state(&neighbours.and(states)?, Some(state)))
    }
}
