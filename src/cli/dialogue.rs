//! Interactive simulation: the user chooses inputs and commands, a line at a time.

use std::io::{self, BufRead, Write};

use fastrand::Rng;
use refine_lang::Diagnostic;
use refine_lang::model::{AtomId, Purpose};
use refine_lang::source::Sources;

use super::guard;
use super::literal::split_outside_brackets;
use super::output::{self, takes_colour};
use super::runs::{RunFile, Saves};
use super::wish::{Position, error};
use crate::interpret::{Choice, Walk};
use crate::report::text::{Dialogue, Offer};
use crate::schedule::Monitor;
use crate::simulate::{Draft, Wishes, unlisted_steps};
use crate::traces::Trace;

const HELP: &str = "\
NAME=VALUE  NAME!  wish for an input, an event or a free value in the next round
NAME!(VALUE)       wish for an event with that value
[PROCESS] ACTION   wish for an action, perhaps with arguments, as in Sender accept(zero)
NUMBER             wish for that one of the choices listed
step [WISH...]     take the round; an empty line does too
random [N]         take N rounds at random
back [N]           undo N rounds, and forget the wishes
state              show every value
run                show all rounds
save FILE          write them to a .jsonl, .vcd or .itf.json file
quit               leave, as the end of the input does";

const VERBS: [&str; 8] = ["step", "random", "back", "state", "run", "save", "help", "quit"];

/// Continues the run of `trace`, which may have no round yet, until the user leaves or it
/// breaks down.
pub fn converse(trace: &mut Trace, seed: u64, sources: &Sources, monitor: &Monitor) {
    let dialogue = Dialogue::new(sources, takes_colour(&io::stdout()));
    let (wishes, rng) = (Wishes::default(), Rng::with_seed(seed));
    let unlisted = unlisted_steps(&trace.module);
    let mut talk = Talk { trace, wishes, unlisted, rng, dialogue, monitor };
    talk.dialogue.say("Type `help` for what you can do.");
    talk.show_position();
    let mut lines = guard::stdin().lock().split(b'\n');
    while !talk.has_broken_down() {
        talk.dialogue.prompt(talk.trace.run.rounds.len());
        let line = print(&talk.dialogue.take()).ok().and_then(|()| lines.next()?.ok());
        let line = line.map(|bytes| String::from_utf8_lossy(&bytes).trim().to_owned());
        let Some(line) = line.filter(|line| line != "quit" && monitor.check().is_ok()) else {
            break;
        };
        if let Err(error) = talk.obey(&line) {
            output::diagnostic(&error, sources);
        }
    }
    print(&(talk.dialogue.take() + "\n")).ok();
}

fn print(text: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes()).and_then(|()| out.flush())
}

struct Talk<'a> {
    trace: &'a mut Trace,
    wishes: Wishes,
    /// The actions and inputs that take other values than those that are listed.
    unlisted: Vec<String>,
    rng: Rng,
    dialogue: Dialogue<'a>,
    monitor: &'a Monitor,
}

impl Talk<'_> {
    fn obey(&mut self, line: &str) -> Result<(), Diagnostic> {
        let (verb, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let rest = rest.trim();
        // A variable may be called like a verb.
        let verb = if rest.starts_with('=') { line } else { verb };
        let first = split_outside_brackets(line, char::is_whitespace).first().copied();
        let is_call = first.is_some_and(|word| Position(self.trace).starts_a_call(word));
        match verb {
            "" | "step" => {
                self.wish(rest)?;
                let round = Position(self.trace).draft(&self.wishes).round;
                self.trace.run.rounds.push(round);
                self.show_position();
            }
            "random" => {
                let (Trace { module, run, .. }, count) = (&mut *self.trace, count(rest)?);
                let last = Vec::from_iter(run.rounds.last().cloned());
                let walk = Walk::new(module, &last, self.rng.u64(..)).skip(last.len());
                for round in walk.take(count).take_while(|_| self.monitor.check().is_ok()) {
                    let is_last = round.breaks_down(module);
                    run.rounds.push(round);
                    if is_last {
                        break;
                    }
                }
                self.show_position();
            }
            "back" => {
                let rounds = &mut self.trace.run.rounds;
                rounds.truncate(rounds.len().saturating_sub(count(rest)?));
                self.show_position();
            }
            "state" | "run" | "save" if self.trace.run.rounds.is_empty() => {
                return Err(error("there is no round yet").help("`step` takes round 0"));
            }
            "state" => self.dialogue.state(self.trace),
            "run" => self.dialogue.run(self.trace),
            "save" => {
                let file = RunFile::parse(rest.into()).map_err(error)?;
                Saves::claim(&[file])?.trace(self.trace, None)?;
                self.dialogue.say(&format!("The run is in {rest}."));
            }
            "help" | "?" => self.dialogue.say(HELP),
            _ if !line.contains(['=', '!']) && verb.parse::<usize>().is_err() && !is_call => {
                let unknown = error(format!("`{verb}` is no command"));
                return Err(unknown.suggesting(
                    verb,
                    VERBS.into_iter().chain(Position(self.trace).action_names()),
                    "`help` lists them",
                ));
            }
            _ => {
                self.wish(line)?;
                self.show_draft(true);
            }
        }
        Ok(())
    }

    /// Adds all the wishes of a line, or none.
    fn wish(&mut self, line: &str) -> Result<(), Diagnostic> {
        self.wishes = Position(self.trace).wished(self.wishes.clone(), line)?;
        Ok(())
    }

    fn has_broken_down(&self) -> bool {
        let last = self.trace.run.rounds.last();
        last.is_some_and(|round| round.breaks_down(&self.trace.module))
    }

    fn show_position(&mut self) {
        self.wishes = Wishes::default();
        if !self.trace.run.rounds.is_empty() {
            self.dialogue.last_round(self.trace, "");
        }
        if !self.has_broken_down() {
            self.show_draft(false);
        }
    }

    fn show_draft(&mut self, with_its_effects: bool) {
        let Draft { round, alternatives, .. } = Position(self.trace).draft(&self.wishes);
        let offers: Vec<Offer> = (alternatives.into_iter())
            .map(|(atom, choice)| Offer { atom, choice, step: self.step_of(atom, choice) })
            .collect();
        self.trace.run.rounds.push(round);
        if with_its_effects {
            self.dialogue.last_round(self.trace, " would be");
        }
        self.dialogue.alternatives(self.trace, &offers, &self.unlisted);
        self.trace.run.rounds.pop();
    }

    /// What the processes would do by a choice, if it is theirs.
    fn step_of(&mut self, atom: AtomId, choice: Choice) -> Option<String> {
        (self.trace.module[atom].purpose == Purpose::Turn).then_some(())?;
        let mut wishes = self.wishes.clone();
        wishes.choices.insert(atom, choice);
        let round = Position(self.trace).draft(&wishes).round;
        self.trace.run.rounds.push(round);
        let step = self.trace.protocol_step(self.trace.last_round(), |_| true).to_string();
        self.trace.run.rounds.pop();
        Some(step)
    }
}

fn count(text: &str) -> Result<usize, Diagnostic> {
    let count = if text.is_empty() { Ok(1) } else { text.parse() };
    count.map_err(|_| error(format!("`{text}` is no number of rounds")))
}
