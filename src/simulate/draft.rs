//! The next round as the user wishes it, with the alternatives that each atom has.

use refine_lang::model::{AtomId, Module, Purpose, Value, VarId};
use rustc_hash::FxHashMap;

use super::steering::steering;
use crate::interpret::{Choice, Effect, Round, State, Turn};

#[derive(Clone, Debug, Default)]
pub struct Wishes {
    /// For inputs, and for what atoms may choose.
    pub values: FxHashMap<VarId, Value>,
    pub choices: FxHashMap<AtomId, Choice>,
}

impl Wishes {
    /// Drops those for an action or an input of the processes.
    pub fn forget_step(&mut self, module: &Module) {
        let is_input = |var: &VarId| module.network.inputs.iter().any(|event| event.contains(var));
        self.values.retain(|var, _| !module.is_scratch(*var) && !is_input(var));
        self.choices.retain(|&atom, _| module[atom].purpose != Purpose::Turn);
    }
}

#[derive(Clone, Debug)]
pub struct Draft {
    pub round: Round,
    /// The enabled choices of the atoms that have several, given those made before theirs.
    pub alternatives: Vec<(AtomId, Choice)>,
    /// The variables that did not get the value that was wished for.
    pub unmet: Vec<VarId>,
}

impl Draft {
    /// Where there is no wish, free values stay as they are, no free event occurs, and an atom
    /// sleeps if it may and else takes its first enabled command.
    pub fn new(module: &Module, old: Option<&[Value]>, wishes: &Wishes) -> Self {
        let steering = steering(module, &wishes.values);
        let free = |var: VarId| match (wishes.values.get(&var).or(steering.get(&var)), old) {
            (_, None) if module[var].is_event() => 0,
            (Some(&wished), _) => wished,
            (None, Some(old)) if !module[var].is_event() => old[var.index()],
            (None, _) => 0,
        };
        let mut state: State = module.var_ids().map(free).collect();
        let (mut choices, mut alternatives) = (Vec::new(), Vec::new());
        for id in module.atom_ids() {
            let turn = Turn { module, atom: &module[id], old, new: &state };
            let mut enabled: Vec<Choice> = turn.choices().collect();
            if enabled[0] == Choice::NoGuard {
                // Sleeping has the same effect.
                enabled.truncate(1);
            }
            let rank = |&choice: &Choice| {
                let is_denied = |(effect, var): &(Effect, &VarId)| {
                    wishes.values.get(var).is_some_and(|&wished| !effect.allows(wished))
                };
                let effects = turn.effects(choice).into_iter().zip(&turn.atom.controls);
                let is_picked = wishes.choices.get(&id) == Some(&choice);
                (!is_picked, effects.filter(is_denied).count(), choice != Choice::Sleep)
            };
            let choice = enabled.iter().copied().min_by_key(rank).unwrap_or(Choice::NoGuard);
            for (effect, var) in turn.effects(choice).into_iter().zip(&module[id].controls) {
                if let Effect::Is(value) = effect {
                    state[var.index()] = value;
                }
            }
            choices.push(choice);
            if enabled.len() > 1 {
                alternatives.extend(enabled.into_iter().map(|choice| (id, choice)));
            }
        }
        let is_unmet =
            |var: &VarId| wishes.values.get(var).is_some_and(|&it| it != state[var.index()]);
        let unmet = module.var_ids().filter(is_unmet).collect();
        Self { round: Round { state, choices }, alternatives, unmet }
    }
}
