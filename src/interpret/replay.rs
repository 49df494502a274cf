//! Confirms that a sequence of states is a run, and finds what each atom did.

use refine_lang::model::{AtomId, Module, Purpose, Value};

use super::{Choice, Effect, Round, Run, State, Turn, is_quiet, perform};

/// Why a sequence of states is no run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReplayError {
    #[error("round {round} has {found} values, but the module has {expected} scalars")]
    Width { round: usize, found: usize, expected: usize },
    #[error("in round {round}, `{variable}` has the value {value}, which is outside its type")]
    OutOfRange { round: usize, variable: String, value: Value },
    #[error("the event `{variable}` occurs in round 0")]
    InitialEvent { variable: String },
    #[error("in round {round}, no choice of {name} gives its variables their values")]
    NoChoice { round: usize, atom: AtomId, name: String },
    #[error("in round {round}, the statements of the processes do not give them their values")]
    NotPerformed { round: usize },
}

/// Confirms that `states` is a run of the module, from round 0. Where several choices explain a
/// step, an atom that changed nothing is taken to have slept, and any other to have taken the first.
pub fn replay(module: &Module, states: Vec<State>) -> Result<Run, ReplayError> {
    let mut rounds: Vec<Round> = Vec::with_capacity(states.len());
    for (round, state) in states.into_iter().enumerate() {
        let old = rounds.last().map(|before| before.state.as_slice());
        rounds.push(replay_round(module, round, old, state)?);
    }
    Ok(Run { rounds })
}

/// The same for one round, after a state that need not be reachable.
pub fn replay_round(
    module: &Module,
    round: usize,
    old: Option<&[Value]>,
    state: State,
) -> Result<Round, ReplayError> {
    check_values(module, round, &state)?;
    let (mut choices, mut effects) = (Vec::with_capacity(module.atoms.len()), Vec::new());
    for atom in module.atom_ids() {
        let turn = Turn { module, atom: &module[atom], old, new: &state };
        let refusal = || ReplayError::NoChoice { round, atom, name: atom_name(module, atom) };
        choices.push(choice_made(turn, &mut effects).ok_or_else(refusal)?);
    }
    if old.is_some_and(|old| !is_performed(module, old, &state)) {
        return Err(ReplayError::NotPerformed { round });
    }
    Ok(Round { state, choices })
}

/// Whether the processes themselves agree with the atoms that they were lowered to.
fn is_performed(module: &Module, old: &[Value], state: &[Value]) -> bool {
    if module.network.turn.is_none() {
        return true;
    }
    let (flags, controllers) = (module.breakdown_flags(), module.controllers());
    let raised = flags.iter().filter(|flag| state[flag.index()] != 0);
    let purposes: Vec<Purpose> =
        raised.filter_map(|flag| Some(module[controllers[flag.index()]?].purpose)).collect();
    perform(module, old, state).is_some_and(|(performance, new)| match performance.breakdown {
        // After a written atom has broken down, nothing is meant.
        _ if purposes.contains(&Purpose::Written) => true,
        Some(_) => !purposes.is_empty(),
        None => purposes.is_empty() && new == state,
    })
}

fn check_values(module: &Module, round: usize, state: &[Value]) -> Result<(), ReplayError> {
    if state.len() != module.vars.len() {
        return Err(ReplayError::Width { round, found: state.len(), expected: module.vars.len() });
    }
    for (var, &value) in module.vars.iter().zip(state) {
        if value > var.sort.max() {
            return Err(ReplayError::OutOfRange { round, variable: var.name.clone(), value });
        }
        if round == 0 && var.is_event() && value != 0 {
            return Err(ReplayError::InitialEvent { variable: var.name.clone() });
        }
    }
    Ok(())
}

fn choice_made(turn: Turn<'_>, effects: &mut Vec<Effect>) -> Option<Choice> {
    let Turn { module, atom, old, new } = turn;
    let rested = |old: &[Value]| atom.controls.iter().all(|&var| is_quiet(module, old, new, var));
    if turn.may_sleep() && old.is_some_and(rested) {
        return Some(Choice::Sleep);
    }
    turn.choices().find(|&choice| {
        turn.write_effects(choice, effects);
        effects.iter().zip(&atom.controls).all(|(effect, var)| effect.allows(new[var.index()]))
    })
}

/// An atom in words. Most have no name, and are known by what they control.
pub fn atom_name(module: &Module, atom: AtomId) -> String {
    let atom = &module[atom];
    match atom.purpose {
        Purpose::Turn | Purpose::Handlers => return format!("the processes of `{}`", module.name),
        Purpose::Environment => return "the environment".to_owned(),
        Purpose::NoAction => return format!("the turn of `{}` as a part", module.name),
        _ => {}
    }
    match (&atom.name, atom.controls.first()) {
        (Some(name), _) => format!("atom `{name}`"),
        (None, Some(&var)) => {
            let decl = &module[module[var].decl];
            let is_whole = decl.vars.iter().all(|var| atom.controls.binary_search(var).is_ok());
            format!(
                "the atom that controls `{}`",
                if is_whole { &decl.name } else { module.name_in_text(var) }
            )
        }
        (None, None) => "an atom that controls nothing".to_owned(),
    }
}
