//! What a line of an interactive simulation asks of the next round.

use refine_lang::Diagnostic;
use refine_lang::model::{Action, Process, Purpose, Value, VarId};

use super::literal::{self, split_outside_brackets};
use super::setting::Setting;
use crate::simulate::{Draft, Wishes, picks_for};
use crate::traces::Trace;

pub fn error(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("cli::dialogue", message)
}

/// A run, which may have no round yet, that is to go on.
#[derive(Clone, Copy)]
pub struct Position<'a>(pub &'a Trace);

impl<'a> Position<'a> {
    fn state(self) -> Option<&'a [Value]> {
        self.0.run.rounds.last().map(|round| &round.state[..])
    }

    pub fn draft(self, wishes: &Wishes) -> Draft {
        Draft::new(&self.0.module, self.state(), wishes)
    }

    /// Every action, after its value of the turn and its process.
    fn actions(self) -> impl Iterator<Item = (Value, &'a Process, &'a Action)> {
        let network = &self.0.module.network;
        (1..).zip(&network.actions).map(|(number, &(at, own))| {
            (number, &network.processes[at], &network.processes[at].actions[own])
        })
    }

    pub fn action_names(self) -> impl Iterator<Item = &'a str> {
        self.actions().map(|(_, _, action)| &*action.name)
    }

    /// Whether a word starts the call of an action.
    pub fn starts_a_call(self, word: &str) -> bool {
        let name = word.split('(').next();
        self.actions().any(|(_, it, action)| it.name == word || Some(&*action.name) == name)
    }

    /// With all the wishes of a line, if they can be met. An action or an input of the line
    /// replaces that of earlier lines.
    pub fn wished(self, mut wishes: Wishes, line: &str) -> Result<Wishes, Diagnostic> {
        let module = &self.0.module;
        let line = line.split('=').map(str::trim).collect::<Vec<_>>().join("=");
        let mut words =
            split_outside_brackets(&line, |c| c == ',' || c.is_whitespace()).into_iter();
        let mut is_first_step = true;
        let mut make_room = |wishes: &mut Wishes, is_step: bool| {
            if is_step && std::mem::take(&mut is_first_step) {
                wishes.forget_step(module);
            }
        };
        while let Some(word) = words.next() {
            if let Ok(number) = word.parse::<usize>() {
                let alternatives = self.draft(&wishes).alternatives;
                let &(atom, choice) =
                    alternatives.get(number.wrapping_sub(1)).ok_or_else(|| {
                        error(format!("there is no choice {number}"))
                            .help("give a number from the list")
                    })?;
                make_room(&mut wishes, module[atom].purpose == Purpose::Turn);
                wishes.choices.insert(atom, choice);
            } else if !word.contains(['=', '!']) && self.starts_a_call(word) {
                let is_process = self.actions().any(|(_, process, _)| process.name == word);
                let (process, call) = match is_process {
                    true => (Some(word), words.next().unwrap_or_default()),
                    false => (None, word),
                };
                make_room(&mut wishes, true);
                wishes.values.extend(self.action(process, call)?);
            } else {
                let Setting { signal, scalars } = Setting::parse(word, &self.0.signals)?;
                make_room(&mut wishes, module.network.inputs.iter().any(|it| **it == signal.vars));
                wishes.values.extend(scalars);
            }
        }
        let Some(&var) = self.draft(&wishes).unmet.first() else { return Ok(wishes) };
        let message = match module.is_scratch(var) {
            true => "that action cannot be taken in this round".to_owned(),
            false => format!("`{}` cannot have that value in this round", module.name_in_text(var)),
        };
        Err(error(message).help(match module.network.has_processes() {
            true => "a round has one enabled action or one input, and round 0 has neither",
            false => {
                "wish first for the inputs and choices that enable it; no event occurs in round 0"
            }
        }))
    }

    /// What the module records of a round that takes an action, as in `accept(zero)`. Without
    /// arguments any will do.
    fn action(self, process: Option<&str>, call: &str) -> Result<Vec<(VarId, Value)>, Diagnostic> {
        let (name, arguments) = literal::call(call).unwrap_or((call, Vec::new()));
        let own = || self.actions().filter(|(_, it, _)| process.is_none_or(|name| it.name == name));
        let (number, action) = match &Vec::from_iter(own().filter(|it| &*it.2.name == name))[..] {
            &[(number, _, action)] => (number, action),
            [] => {
                let names = own().map(|(_, _, action)| &*action.name);
                let help = "write the process and the action, as in `Sender accept(zero)`";
                return Err(
                    error(format!("there is no action `{name}`")).suggesting(name, names, help)
                );
            }
            [(_, first, _), ..] => {
                return Err(error(format!("several processes have an action `{name}`"))
                    .help(format!("put one before it, as in `{} {call}`", first.name)));
            }
        };
        let wrong = || {
            let each = action.parameters.iter().map(|(name, it)| format!("{name} : {}", it.ty));
            error(format!("`{call}` does not fit the parameters of `{name}`"))
                .help(format!("it is `{name}({})`", each.collect::<Vec<_>>().join(", ")))
        };
        let values = action.parameters.iter().zip(&arguments);
        let values = values.map(|((_, it), text)| literal::cells(&it.ty, text));
        let values: Vec<Vec<Value>> = values.collect::<Option<_>>().ok_or_else(wrong)?;
        if ![0, action.parameters.len()].contains(&arguments.len()) {
            return Err(wrong());
        }
        let module = &self.0.module;
        let picks = self.state().and_then(|old| picks_for(module, old, action, &values));
        let mut recorded = picks.ok_or_else(|| {
            error(format!("`{call}` cannot be taken in this round"))
                .help("an argument must be in its domain, and round 0 has no action")
        })?;
        recorded.extend(module.network.turn.map(|turn| (turn, number)));
        Ok(recorded)
    }
}
