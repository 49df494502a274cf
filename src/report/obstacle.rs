//! Finds the atoms of Spec that cannot match a round, on the concrete interpreter.
//!
//! The new values of the observables are given, so atoms depend on each other's choices only
//! through the private variables that they await. Atoms tied by those are taken together, in await
//! order, carrying along every valuation that matches so far.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::unionfind::UnionFind;
use refine_lang::model::{AtomId, Module, Purpose, Value, VarId};

use crate::interpret::{Choice, Effect, State, Turn};

/// The most valuations that are carried along, and the most values that they hold together.
const MOST_VALUATIONS: usize = 1 << 12;
const MOST_VALUES: usize = 1 << 16;

/// Values of the private variables that are still to be awaited and are not settled.
type Valuation = Vec<(VarId, Value)>;

/// An atom none of whose choices gives the observables their values.
#[derive(Debug)]
pub struct Obstacle {
    pub atom: AtomId,
    /// Every choice that it has, with the effects on `controls`.
    pub choices: Vec<(Choice, Vec<Effect>)>,
    /// The new values of what it awaits, where Spec has no choice in them.
    pub awaited: BTreeMap<VarId, Value>,
}

#[derive(Debug, Default)]
pub struct Obstacles {
    pub found: Vec<Obstacle>,
    /// Atoms that were not tried, since they await too many private choices.
    pub passed_over: Vec<AtomId>,
}

pub struct Matcher<'a> {
    spec: &'a Module,
    /// The new value of each observable.
    shown: &'a [Option<Value>],
    groups: Vec<Vec<AtomId>>,
    /// The group of the processes, which is matched here only in round 0.
    pub network: Vec<AtomId>,
    /// For each private scalar, the last atom that awaits it.
    last_awaiter: Vec<Option<AtomId>>,
}

impl<'a> Matcher<'a> {
    pub fn new(spec: &'a Module, shown: &'a [Option<Value>]) -> Self {
        let controllers = spec.controllers();
        let mut ties: UnionFind<usize> = UnionFind::new(spec.atoms.len());
        let mut last_awaiter = vec![None; spec.vars.len()];
        for atom in spec.atom_ids() {
            for var in spec[atom].awaits.iter().filter(|var| shown[var.index()].is_none()) {
                last_awaiter[var.index()] = Some(atom);
                if let Some(controller) = controllers[var.index()] {
                    ties.union(atom.index(), controller.index());
                }
            }
        }
        let is_of_processes =
            |at: &usize| matches!(spec.atoms[*at].purpose, Purpose::Turn | Purpose::Handlers);
        let tiers: Vec<usize> = (0..spec.atoms.len()).filter(is_of_processes).collect();
        for &tier in &tiers {
            ties.union(tier, tiers[0]);
        }
        let of_network = tiers.first().map(|&first| ties.find(first));
        let mut groups = vec![Vec::new(); spec.atoms.len()];
        for (atom, group) in spec.atom_ids().zip(ties.into_labeling()) {
            groups[group].push(atom);
        }
        let network = of_network.map_or(Vec::new(), |at| std::mem::take(&mut groups[at]));
        Self { spec, shown, groups, network, last_awaiter }
    }

    /// The first atom of each group that cannot match from `old`.
    pub fn obstacles(&self, old: Option<&[Value]>) -> Obstacles {
        let mut new: State = self.shown.iter().map(|value| value.unwrap_or(0)).collect();
        let mut obstacles = Obstacles::default();
        for group in self.groups.iter().chain(old.is_none().then_some(&self.network)) {
            let mut valuations = vec![Valuation::new()];
            let mut overflowed = false;
            for &atom in group {
                let is_private = |var: &VarId| self.shown[var.index()].is_none();
                if overflowed && self.spec[atom].awaits.iter().any(is_private) {
                    obstacles.passed_over.push(atom);
                    continue;
                }
                match self.advance(atom, old, &mut new, &valuations) {
                    Some(next) if next.is_empty() => {
                        obstacles.found.push(self.obstacle(atom, old, &mut new, &valuations));
                        break;
                    }
                    Some(next) => valuations = settle(next, &mut new),
                    None => (valuations, overflowed) = (vec![Valuation::new()], true),
                }
            }
        }
        obstacles
    }

    /// Calls `visit` with each choice of the atom, and its effects, under each valuation.
    fn for_each_choice(
        &self,
        atom: AtomId,
        old: Option<&[Value]>,
        new: &mut [Value],
        valuations: &[Valuation],
        mut visit: impl FnMut(&Valuation, Choice, Vec<Effect>) -> Option<()>,
    ) -> Option<()> {
        for valuation in valuations {
            for &(var, value) in valuation {
                new[var.index()] = value;
            }
            let turn = Turn { module: self.spec, atom: &self.spec[atom], old, new };
            turn.choices().try_for_each(|choice| visit(valuation, choice, turn.effects(choice)))?;
        }
        Some(())
    }

    /// The valuations after the atom's matching choices, unless there are too many.
    fn advance(
        &self,
        atom: AtomId,
        old: Option<&[Value]>,
        new: &mut [Value],
        valuations: &[Valuation],
    ) -> Option<BTreeSet<Valuation>> {
        let controls = &self.spec[atom].controls;
        let is_awaited_later = |var: VarId| self.last_awaiter[var.index()] > Some(atom);
        let mut next = BTreeSet::new();
        self.for_each_choice(atom, old, new, valuations, |valuation, _, effects| {
            if disputed(controls, &effects, self.shown).next().is_some() {
                return Some(());
            }
            let kept = valuation.iter().copied().filter(|&(var, _)| is_awaited_later(var));
            let mut extended: Vec<Valuation> = vec![kept.collect()];
            for (&var, effect) in controls.iter().zip(effects) {
                if is_awaited_later(var) {
                    extended = extend(extended, var, effect, self.spec[var].sort.max())?;
                }
            }
            let width = extended[0].len();
            next.extend(extended);
            fits(next.len(), width).then_some(())
        })?;
        Some(next)
    }

    fn obstacle(
        &self,
        atom: AtomId,
        old: Option<&[Value]>,
        new: &mut [Value],
        valuations: &[Valuation],
    ) -> Obstacle {
        let awaits = self.spec[atom].awaits.iter();
        let mut awaited: BTreeMap<_, _> = awaits.map(|&var| (var, new[var.index()])).collect();
        for (var, _) in &valuations[0] {
            awaited.remove(var);
        }
        let mut choices = Vec::new();
        self.for_each_choice(atom, old, new, valuations, |_, choice, effects| {
            choices.push((choice, effects));
            Some(())
        });
        Obstacle { atom, choices, awaited }
    }
}

/// The scalars of `controls` on which `effects` contradict what is `shown`.
pub fn disputed(
    controls: &[VarId],
    effects: &[Effect],
    shown: &[Option<Value>],
) -> impl Iterator<Item = VarId> {
    (controls.iter().zip(effects))
        .filter(|(var, effect)| shown[var.index()].is_some_and(|value| !effect.allows(value)))
        .map(|(&var, _)| var)
}

fn fits(valuations: usize, width: usize) -> bool {
    valuations <= 1 || (valuations <= MOST_VALUATIONS && valuations * width <= MOST_VALUES)
}

/// Adds each value that `effect` allows to each valuation, unless that makes too many.
fn extend(
    mut valuations: Vec<Valuation>,
    var: VarId,
    effect: Effect,
    max: Value,
) -> Option<Vec<Valuation>> {
    if let Effect::Is(value) = effect {
        valuations.iter_mut().for_each(|valuation| valuation.push((var, value)));
        return Some(valuations);
    }
    let count = usize::try_from(max).ok()?.checked_add(1)?.checked_mul(valuations.len())?;
    let with = |valuation: &Valuation, value: Value| [&valuation[..], &[(var, value)]].concat();
    fits(count, valuations[0].len() + 1).then(|| {
        valuations.iter().flat_map(|old| (0..=max).map(move |value| with(old, value))).collect()
    })
}

/// Moves the variables on which all valuations agree into `new`. All list the same variables.
fn settle(valuations: BTreeSet<Valuation>, new: &mut [Value]) -> Vec<Valuation> {
    let mut valuations = Vec::from_iter(valuations);
    let mut varies = Vec::new();
    for (position, &(var, value)) in valuations[0].iter().enumerate() {
        new[var.index()] = value;
        varies.push(valuations.iter().any(|other| other[position].1 != value));
    }
    for valuation in &mut valuations {
        let mut varies = varies.iter();
        valuation.retain(|_| varies.next() == Some(&true));
    }
    valuations
}
