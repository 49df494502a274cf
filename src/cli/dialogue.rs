//! Interactive simulation: the user chooses inputs and commands, a line at a time.

use std::io::{self, BufRead, Write};

use fastrand::Rng;
use refine_lang::Diagnostic;
use refine_lang::source::Sources;

use super::guard;
use super::output::{self, takes_colour};
use super::runs::{RunFile, Saves};
use super::setting::Setting;
use crate::interpret::Walk;
use crate::report::text::Dialogue;
use crate::schedule::Monitor;
use crate::simulate::{Draft, Wishes};
use crate::traces::Trace;

const HELP: &str = "\
NAME=VALUE  NAME!  wish for an input, an event or a free value in the next round
NUMBER             wish for that one of the choices listed
step [WISH...]     take the round; an empty line does too
random [N]         take N rounds at random
back [N]           undo N rounds, and forget the wishes
state              show every value
run                show all rounds
save FILE          write them to a .jsonl, .vcd or .itf.json file
quit               leave, as the end of the input does";

const VERBS: [&str; 8] = ["step", "random", "back", "state", "run", "save", "help", "quit"];

/// Continues the run of `trace`, which may have no round yet, until the user leaves.
pub fn converse(trace: &mut Trace, seed: u64, sources: &Sources, monitor: &Monitor) {
    let dialogue = Dialogue::new(sources, takes_colour(&io::stdout()));
    let (wishes, rng) = (Wishes::default(), Rng::with_seed(seed));
    let mut talk = Talk { trace, wishes, rng, dialogue, monitor };
    talk.dialogue.say("Type `help` for what you can do.");
    talk.show_position();
    let mut lines = guard::stdin().lock().split(b'\n');
    loop {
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
    print("\n").ok();
}

fn print(text: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes()).and_then(|()| out.flush())
}

struct Talk<'a> {
    trace: &'a mut Trace,
    wishes: Wishes,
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
        match verb {
            "" | "step" => {
                self.wish(rest)?;
                self.trace.run.rounds.push(self.draft(&self.wishes).round);
                self.show_position();
            }
            "random" => {
                let (Trace { module, run, .. }, count) = (&mut *self.trace, count(rest)?);
                let last = Vec::from_iter(run.rounds.last().cloned());
                let walk = Walk::new(module, &last, self.rng.u64(..)).skip(last.len());
                run.rounds.extend(walk.take(count).take_while(|_| self.monitor.check().is_ok()));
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
            _ if !line.contains(['=', '!']) && verb.parse::<usize>().is_err() => {
                let unknown = error(format!("`{verb}` is no command"));
                return Err(unknown.suggesting(verb, VERBS, "`help` lists them"));
            }
            _ => {
                self.wish(line)?;
                self.show_draft(true);
            }
        }
        Ok(())
    }

    fn draft(&self, wishes: &Wishes) -> Draft {
        let old = self.trace.run.rounds.last().map(|round| &round.state[..]);
        Draft::new(&self.trace.module, old, wishes)
    }

    /// Adds all the wishes of a line, or none.
    fn wish(&mut self, line: &str) -> Result<(), Diagnostic> {
        let mut wishes = self.wishes.clone();
        let line = line.split('=').map(str::trim).collect::<Vec<_>>().join("=");
        for word in line.split([' ', '\t', ',']).filter(|word| !word.is_empty()) {
            let Ok(number) = word.parse::<usize>() else {
                wishes.values.extend(Setting::parse(word, &self.trace.signals)?.scalars());
                continue;
            };
            let alternatives = self.draft(&wishes).alternatives;
            let &(atom, choice) = alternatives.get(number.wrapping_sub(1)).ok_or_else(|| {
                error(format!("there is no choice {number}")).help("give a number from the list")
            })?;
            wishes.choices.insert(atom, choice);
        }
        if let Some(&var) = self.draft(&wishes).unmet.first() {
            let name = &self.trace.module[var].name;
            return Err(error(format!("`{name}` cannot have that value in this round")).help(
                "wish first for the inputs and choices that enable it; no event occurs in round 0",
            ));
        }
        self.wishes = wishes;
        Ok(())
    }

    fn show_position(&mut self) {
        self.wishes = Wishes::default();
        if !self.trace.run.rounds.is_empty() {
            self.dialogue.last_round(self.trace, "");
        }
        self.show_draft(false);
    }

    fn show_draft(&mut self, with_its_effects: bool) {
        let Draft { round, alternatives, .. } = self.draft(&self.wishes);
        self.trace.run.rounds.push(round);
        if with_its_effects {
            self.dialogue.last_round(self.trace, " would be");
        }
        self.dialogue.alternatives(self.trace, &alternatives);
        self.trace.run.rounds.pop();
    }
}

fn count(text: &str) -> Result<usize, Diagnostic> {
    let count = if text.is_empty() { Ok(1) } else { text.parse() };
    count.map_err(|_| error(format!("`{text}` is no number of rounds")))
}

fn error(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("cli::dialogue", message)
}
