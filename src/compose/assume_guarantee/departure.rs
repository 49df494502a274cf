//! Retraces the run of a failed premise on the whole of Impl, to see where the two part ways.

use refine_lang::model::{Module, VarId};

use crate::interpret::{Choice, Effect, Run, State, Turn};

/// The run of a premise, with the values that its failure rests on.
pub struct Lead {
    pub run: Run,
    /// By round and variable of the premise.
    pub causes: Vec<Vec<bool>>,
}

pub enum Retraced {
    /// Impl has a run with all the values that matter.
    Real(Vec<State>),
    /// In this attempt Impl could not give these variables of the premise their values.
    Departs(Vec<VarId>),
}

/// `vars` are the premise's variables, as scalars of `system`. Each atom takes the choice that
/// agrees best with the run, and never goes back on it.
pub fn retrace(system: &Module, vars: &[VarId], lead: &Lead) -> Retraced {
    let mut positions = vec![None; system.vars.len()];
    vars.iter().enumerate().for_each(|(at, var)| positions[var.index()] = Some(at));
    let (mut states, mut departures) = (Vec::<State>::new(), Vec::new());
    let mut effects = Vec::new();
    for (shown, causes) in lead.run.rounds.iter().zip(&lead.causes) {
        let old = states.last().map(Vec::as_slice);
        let value = |var: VarId| match (positions[var.index()], old) {
            (Some(at), _) => shown.state[at],
            (None, Some(old)) if !system[var].is_event() => old[var.index()],
            (None, _) => 0,
        };
        let mut new: State = system.var_ids().map(value).collect();
        let cause = |var: VarId| positions[var.index()].filter(|&at| causes[at]);
        for atom in &system.atoms {
            let turn = Turn { module: system, atom, old, new: &new };
            let choice = closest_choice(turn, |var| cause(var).is_some(), &mut effects);
            turn.write_effects(choice, &mut effects);
            for (&effect, &var) in effects.iter().zip(&atom.controls) {
                match (effect, cause(var)) {
                    (Effect::Is(value), None) => new[var.index()] = value,
                    (_, Some(position)) if !effect.allows(new[var.index()]) => {
                        departures.push(VarId::new(position));
                    }
                    _ => {}
                }
            }
        }
        states.push(new);
    }
    if departures.is_empty() { Retraced::Real(states) } else { Retraced::Departs(departures) }
}

/// The choice that changes the fewest of the values in `turn.new`, those that matter above all.
fn closest_choice(
    turn: Turn<'_>,
    matters: impl Fn(VarId) -> bool,
    effects: &mut Vec<Effect>,
) -> Choice {
    let mut distance = |choice: Choice| {
        turn.write_effects(choice, effects);
        let missed = (effects.iter().zip(&turn.atom.controls))
            .filter(|(effect, var)| !effect.allows(turn.new[var.index()]));
        missed.fold((0, 0), |(grave, all), (_, &var)| (grave + usize::from(matters(var)), all + 1))
    };
    if turn.may_sleep() && distance(Choice::Sleep) == (0, 0) {
        return Choice::Sleep;
    }
    turn.choices().min_by_key(|&choice| distance(choice)).unwrap_or(Choice::NoGuard)
}
