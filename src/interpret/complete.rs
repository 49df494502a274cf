//! Fills in the values that a search left out.

use refine_lang::model::{Module, Value, VarId};

use super::turn::resting_value;
use super::{Choice, Effect, State, Turn};
use crate::error::Abort;

/// The values that a search has settled in one round, by `VarId::index`. Whatever these await is
/// settled too, so the rest can be chosen freely.
pub type Partial = Vec<Option<Value>>;

/// Extends the rounds that a search found on a slice of `module` to states of all of it.
pub fn complete_rounds(module: &Module, rounds: &[Partial]) -> Result<Vec<State>, Abort> {
    let mut states: Vec<State> = Vec::with_capacity(rounds.len());
    for (round, known) in rounds.iter().enumerate() {
        let state = complete(module, states.last(), &known[..module.vars.len()]);
        let fault =
            || Abort::fault(format!("round {round} of a run found is no step of the model"));
        states.push(state.ok_or_else(fault)?);
    }
    Ok(states)
}

/// A state after `old` (none: round 0) that agrees with `known`. Unknown free values stay as they
/// were, and atoms prefer to change nothing.
///
/// Each atom chooses once, in await order, with no going back. So a state is found whenever one
/// exists only if no atom with a known variable awaits an unknown one.
pub fn complete(module: &Module, old: Option<&State>, known: &[Option<Value>]) -> Option<State> {
    let old = old.map(Vec::as_slice);
    let resting = |var: VarId| resting_value(module, old, var);
    let mut new = State::with_capacity(module.vars.len());
    for var in module.var_ids() {
        let value = known[var.index()].unwrap_or_else(|| resting(var));
        let max = if old.is_none() && module[var].is_event() { 0 } else { module[var].sort.max() };
        if value > max {
            return None;
        }
        new.push(value);
    }
    let mut effects = Vec::new();
    for atom in &module.atoms {
        let turn = Turn { module, atom, old, new: &new };
        let choice = quietest_choice(turn, known, &mut effects)?;
        turn.write_effects(choice, &mut effects);
        for (effect, var) in effects.iter().zip(&atom.controls) {
            if let Effect::Is(value) = *effect {
                new[var.index()] = value;
            }
        }
    }
    Some(new)
}

/// A choice that leaves the atom's variables as they stand in `turn.new`, or else the first that
/// agrees with `known`.
fn quietest_choice(
    turn: Turn<'_>,
    known: &[Option<Value>],
    effects: &mut Vec<Effect>,
) -> Option<Choice> {
    let mut first = None;
    for choice in turn.may_sleep().then_some(Choice::Sleep).into_iter().chain(turn.choices()) {
        turn.write_effects(choice, effects);
        let mut departures = (effects.iter().zip(&turn.atom.controls))
            .filter(|(effect, var)| !effect.allows(turn.new[var.index()]))
            .peekable();
        if departures.peek().is_none() {
            return Some(choice);
        }
        if departures.all(|(_, var)| known[var.index()].is_none()) {
            first = first.or(Some(choice));
        }
    }
    first
}
