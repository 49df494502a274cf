//! The ways in which the processes of Spec can take a round, or could if nothing hindered them, and
//! how near each comes to what Impl has shown.

use std::rc::Rc;

use refine_lang::model::{
    AtomId, Class, Level, Module, Pick, PickKind, Purpose, Type, Value, VarId, cells_of,
};
use rustc_hash::FxHashMap;

use super::decisions::{Decider, for_each_way};
use super::hints::Hints;
use crate::interpret::{Effect, Rehearsal, State, Turn, is_quiet, rehearse, spread};
use crate::report::obstacle::{Obstacle, disputed};

/// The most values that are tried for a private scalar which an atom leaves to chance.
const MOST_FREE_VALUES: Value = 256;

/// Why a way is no round of Spec. The later in this list, the less it is worth telling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hindrance {
    /// It passes over a `should` that binds.
    Level,
    Breakdown,
    /// The action's `when` is false, or its timer is stopped.
    Disabled,
    /// It takes an action in the round of an input.
    Input,
    /// The action's parameter at this position is not in its domain.
    Domain(usize),
}

pub struct Way {
    /// Its state has what the atoms give, too.
    pub rehearsal: Rehearsal,
    pub hindrance: Option<Hindrance>,
    /// The first scalars of the values that differ from those shown.
    pub wrong: Vec<VarId>,
    /// How many of those it leaves alone, although they are shown to change or occur.
    pub missed: usize,
    /// The first written atom that cannot follow the processes.
    pub obstacle: Option<Obstacle>,
}

impl Way {
    pub fn distance(&self) -> (usize, usize) {
        (self.missed, self.wrong.len())
    }
}

/// One round of Spec, of which some new values are shown.
pub struct Explorer<'a> {
    pub spec: &'a Module,
    pub old: &'a [Value],
    pub shown: &'a [Option<Value>],
    /// The atoms of the processes, and those that private variables tie to them.
    atoms: &'a [AtomId],
    /// What is shown, and else what a round without news would leave.
    start: State,
    /// The shown scalars that `atoms` control, inputs apart.
    outputs: Vec<VarId>,
    /// The first scalars of those of them that change or occur.
    pub news: Vec<VarId>,
    /// Likewise for the inputs.
    pub inputs: Vec<VarId>,
    hints: Hints,
    candidates: FxHashMap<Type, Rc<[Vec<Value>]>>,
    /// Whether no way has been left out.
    pub is_complete: bool,
}

/// What starts a round.
#[derive(Clone, Copy)]
enum Trigger {
    /// A value of `Network::turn`.
    Turn(Value),
    /// An input of which it is not shown whether it occurs, or with what.
    Input(VarId),
}

/// The decisions of one way so far.
struct Attempt<'d> {
    decider: &'d mut Decider,
    hindrances: Vec<Hindrance>,
    /// Each tier of handlers rehearses the round anew, and must find the same picks.
    picks: FxHashMap<(VarId, Vec<bool>), Vec<Value>>,
    cost: usize,
}

impl<'a> Explorer<'a> {
    pub fn new(
        spec: &'a Module,
        old: &'a [Value],
        shown: &'a [Option<Value>],
        atoms: &'a [AtomId],
    ) -> Self {
        let resting = |var: VarId| {
            if spec[var].is_event() || spec.is_scratch(var) { 0 } else { old[var.index()] }
        };
        let start: State =
            spec.var_ids().map(|var| shown[var.index()].unwrap_or(resting(var))).collect();
        let controlled = atoms.iter().flat_map(|&atom| &spec[atom].controls).copied();
        let is_output = |&var: &VarId| {
            shown[var.index()].is_some()
                && spec[var].class != Class::External
                && !spec.is_scratch(var)
        };
        let outputs: Vec<VarId> = controlled.filter(is_output).collect();
        let news = units(spec, outputs.iter().filter(|&&var| !is_quiet(spec, old, &start, var)));
        let inputs = spec.network.inputs.iter().map(|event| event[0]);
        let inputs: Vec<VarId> = inputs.filter(|event| start[event.index()] != 0).collect();
        let hints = Hints::new(spec, &[&news[..], &inputs].concat(), old, &start);
        let candidates = FxHashMap::default();
        Self {
            spec,
            old,
            shown,
            atoms,
            start,
            outputs,
            news,
            inputs,
            hints,
            candidates,
            is_complete: true,
        }
    }

    /// The nearest first. `budget` is about how many terms may be evaluated.
    pub fn ways(&mut self, budget: usize) -> Vec<Way> {
        let network = &self.spec.network;
        let is_open = |event: &[VarId]| {
            let may_occur =
                self.shown[event[0].index()].map_or(self.inputs.is_empty(), |it| it != 0);
            may_occur && event.iter().any(|var| self.shown[var.index()].is_none())
        };
        let open = network.inputs.iter().filter(|it| is_open(it)).map(|it| Trigger::Input(it[0]));
        let triggers: Vec<Trigger> =
            (0..=network.actions.len() as Value).map(Trigger::Turn).chain(open).collect();
        let (mut ways, mut left) = (Vec::new(), budget);
        for (at, &trigger) in triggers.iter().enumerate() {
            let is_complete = for_each_way(left / (triggers.len() - at), |decider| {
                let (hindrances, picks) = Default::default();
                let mut attempt = Attempt { decider, hindrances, picks, cost: self.start.len() };
                ways.push(self.way(trigger, &mut attempt));
                left = left.saturating_sub(attempt.cost);
                attempt.cost
            });
            self.is_complete &= is_complete;
        }
        ways.sort_by_key(|way| (way.distance(), way.hindrance));
        ways
    }

    fn way(&mut self, trigger: Trigger, attempt: &mut Attempt<'_>) -> Way {
        let (spec, old, mut new) = (self.spec, self.old, self.start.clone());
        let mut parameters: &[Pick] = &[];
        match trigger {
            Trigger::Turn(turn) => {
                spec.network.turn.iter().for_each(|var| new[var.index()] = turn);
                if let Some((_, action)) = spec.network.action(turn) {
                    parameters = &action.body.picks[..action.parameters.len()];
                    attempt.hindrances.extend(self.inputs.first().map(|_| Hindrance::Input));
                }
            }
            Trigger::Input(event) => self.issue(event, &mut new, attempt),
        }
        let (mut last, mut obstacle) = (None, None);
        for &id in self.atoms {
            match spec[id].purpose {
                Purpose::Turn | Purpose::Handlers => {
                    let mut direct = |pick: &Pick, options: &[bool]| {
                        let parameter = parameters.iter().position(|it| it.vars == pick.vars);
                        self.pick(pick, options, parameter, attempt)
                    };
                    let rehearsal = rehearse(spec, old, &new, &mut direct);
                    let bodies = rehearsal.performance.deeds.iter().map(|deed| deed.body(spec));
                    attempt.cost +=
                        bodies.map(|body| new.len() + body.size + body.marks.len()).sum::<usize>();
                    for var in spec[id].controls.iter().filter(|&&var| !spec.is_scratch(var)) {
                        new[var.index()] = rehearsal.state[var.index()];
                    }
                    last = Some(rehearsal);
                }
                Purpose::Picks => {}
                _ => obstacle = obstacle.or(self.take_turn(id, &mut new, attempt)),
            }
        }
        let rehearsal = last.expect("the processes have an atom");
        attempt.hindrances.extend((!rehearsal.is_enabled).then_some(Hindrance::Disabled));
        attempt.hindrances.extend(rehearsal.broken_at.map(|_| Hindrance::Breakdown));
        let wrong = units(
            spec,
            self.outputs.iter().filter(|var| self.start[var.index()] != new[var.index()]),
        );
        let is_left_alone =
            |unit: &&VarId| spec.unit_of(**unit).iter().all(|&var| is_quiet(spec, old, &new, var));
        let missed = wrong.iter().filter(is_left_alone).count();
        let hindrance = attempt.hindrances.iter().max().copied();
        Way { rehearsal: Rehearsal { state: new, ..rehearsal }, hindrance, wrong, missed, obstacle }
    }

    /// Lets an input occur, with some value where that is not shown.
    fn issue(&mut self, event: VarId, new: &mut State, attempt: &mut Attempt<'_>) {
        let spec = self.spec;
        new[event.index()] = 1;
        if let Type::Event(carried) = spec[spec[event].decl].ty.unit() {
            let cells = cells_of(carried, &spec.unit_of(event)[1..])
                .into_iter()
                .zip(self.any_value(carried, attempt));
            for (var, value) in cells.flat_map(|((_, vars), cell)| spread(vars, cell)) {
                new[var.index()] = self.shown[var.index()].unwrap_or(value);
            }
        }
    }

    fn any_value(&mut self, ty: &Type, attempt: &mut Attempt<'_>) -> Vec<Value> {
        let values = self.candidates.entry(ty.clone()).or_insert_with(|| {
            let (values, are_all) = self.hints.values(ty);
            self.is_complete &= are_all;
            values.into()
        });
        values[attempt.decider.decide(values.len())].clone()
    }

    /// A parameter also takes the values outside its domain, and a `should` is also passed over.
    fn pick(
        &mut self,
        pick: &Pick,
        options: &[bool],
        parameter: Option<usize>,
        attempt: &mut Attempt<'_>,
    ) -> Vec<Value> {
        let key = (pick.vars[0], options.to_vec());
        if let Some(cells) = attempt.picks.get(&key) {
            return cells.clone();
        }
        let cells = match &pick.kind {
            PickKind::Any(ty) => self.any_value(ty, attempt),
            PickKind::Should => {
                let rank = attempt.decider.decide(2);
                let binds = self.spec.network.level != Some(Level::Must);
                attempt.hindrances.extend((rank == 1 && binds).then_some(Hindrance::Level));
                vec![rank as Value]
            }
            PickKind::Among(_) => {
                let open = (0..options.len()).filter(|&at| options[at] || parameter.is_some());
                let mut open: Vec<usize> = open.collect();
                open.sort_by_cached_key(|&at| (!self.hints.favours(at), !options[at]));
                let at = open.get(attempt.decider.decide(open.len())).copied().unwrap_or(0);
                attempt
                    .hindrances
                    .extend(parameter.filter(|_| !options[at]).map(Hindrance::Domain));
                attempt.cost += options.len();
                vec![at as Value]
            }
        };
        attempt.picks.insert(key, cells.clone());
        cells
    }

    /// Takes a choice of an atom that agrees with what is shown. If none does, it takes the nearest.
    fn take_turn(
        &mut self,
        id: AtomId,
        new: &mut State,
        attempt: &mut Attempt<'_>,
    ) -> Option<Obstacle> {
        let (spec, atom) = (self.spec, &self.spec[id]);
        let turn = Turn { module: spec, atom, old: Some(self.old), new };
        let choices: Vec<_> = turn.choices().map(|choice| (choice, turn.effects(choice))).collect();
        attempt.cost += atom.update.len() + choices.len() * atom.controls.len();
        let faults = |effects: &[Effect]| disputed(&atom.controls, effects, self.shown).count();
        let fewest = choices.iter().map(|(_, effects)| faults(effects)).min();
        let mut nearest: Vec<&[Effect]> = choices.iter().map(|(_, it)| &it[..]).collect();
        nearest.retain(|effects| Some(faults(effects)) == fewest);
        let awaited = atom.awaits.iter().map(|&var| (var, new[var.index()])).collect();
        for (&var, effect) in
            atom.controls.iter().zip(nearest[attempt.decider.decide(nearest.len())])
        {
            let is_awaited =
                || self.atoms.iter().any(|&it| spec[it].awaits.binary_search(&var).is_ok());
            new[var.index()] = match (*effect, self.shown[var.index()]) {
                (Effect::Is(value), _) | (Effect::Any, Some(value)) => value,
                (Effect::Any, None) if !is_awaited() => 0,
                (Effect::Any, None) => {
                    let max = spec[var].sort.max();
                    self.is_complete &= max < MOST_FREE_VALUES;
                    attempt.decider.decide(max.min(MOST_FREE_VALUES - 1) as usize + 1) as Value
                }
            };
        }
        (fewest != Some(0)).then_some(Obstacle { atom: id, choices, awaited })
    }
}

/// The first scalar of each value that some of these, which are in order, are part of.
fn units<'v>(module: &Module, vars: impl Iterator<Item = &'v VarId>) -> Vec<VarId> {
    let mut units: Vec<VarId> = vars.map(|&var| module.unit_of(var)[0]).collect();
    units.dedup();
    units
}
