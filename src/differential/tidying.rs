//! The formatter and the linter, on the random models.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use crate::lint::{self, codes};
use crate::schedule::Monitor;
use fastrand::Rng;
use refine_lang::model::{Command, Guard, Module, Phase, Time, Value, VarId};
use refine_lang::sketch::FileKind;
use refine_lang::source::Sources;
use refine_lang::syntax::{Token, lex};
use refine_lang::{Files, Loader, Settings, format};

use crate::differential::generator::any_pair;
use crate::differential::harness::{Fault, Tally, ensure, for_all_pairs, load};
use crate::differential::reference::evaluate::evaluate;

/// The same tokens, with other white space and with numbered comments between them.
fn scrambled(text: &str, rng: &mut Rng) -> String {
    let mut scrambled = String::new();
    for (token, bytes) in lex(text) {
        scrambled += &text[bytes.clone()];
        scrambled += &match rng.u8(..24) {
            _ if token == Token::Comment => "\n".to_owned(),
            0 => format!(" -- {}\n", bytes.start),
            1 => format!(" /* {} */", bytes.start),
            2 => format!("\n/* {}\n endatom */ ", bytes.start),
            3 => "\r\n\r\n\t".to_owned(),
            4 => "\n".to_owned(),
            5..9 => " ".repeat(rng.usize(2..5)),
            _ => " ".to_owned(),
        };
    }
    scrambled
}

fn formatted(text: &str) -> Result<String, Fault> {
    let bytes = format::file("", text.as_bytes(), FileKind::Model, &mut Sources::default());
    Ok(String::from_utf8(bytes.map_err(|errors| format!("{errors:?}\n{text}"))?).unwrap())
}

fn comments(text: &str) -> Vec<&str> {
    lex(text)
        .filter(|(token, _)| *token == Token::Comment)
        .map(|(_, at)| text[at].trim_end())
        .collect()
}

#[test]
fn formatting_keeps_the_states_and_the_comments() {
    for_all_pairs(any_pair, |subject| {
        let messy = scrambled(&subject.text, &mut Rng::with_seed(subject.seed));
        let tidy = formatted(&messy)?;
        ensure!(tidy != messy && formatted(&tidy)? == tidy, "unstable:\n{messy}\n{tidy}");
        ensure!(comments(&tidy) == comments(&messy), "a comment is lost:\n{messy}\n{tidy}");
        let count =
            |module: &Module| crate::engine::count_states(module, &Monitor::default()).unwrap();
        ensure!(count(&load(&tidy, "Impl")?) == count(&subject.imp), "other states:\n{tidy}");
        Ok(())
    });
}

struct Text(String);

impl Files for Text {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Ok(self.0.clone().into())
    }
}

/// Tries every value of every variable that the guards of the section mention.
fn is_ever_enabled(module: &Module, command: &Command, section: &[Command], phase: Phase) -> bool {
    let written = |command: &Command| match &command.guard {
        Guard::When(guard) => Some(guard.clone()),
        Guard::Default => None,
    };
    let own = written(command);
    let guards: Vec<_> =
        own.clone().map_or_else(|| section.iter().filter_map(written).collect(), |it| vec![it]);
    let mut sizes: BTreeMap<(VarId, Time), Value> = BTreeMap::new();
    for guard in &guards {
        guard.for_each_var(&mut |var, time| {
            let is_silent = phase == Phase::Init && module[var].is_event();
            sizes.insert((var, time), if is_silent { 1 } else { module[var].sort.max() + 1 });
        });
    }
    (0..sizes.values().product()).any(|mut digits: Value| {
        let mut values = [vec![0; module.vars.len()], vec![0; module.vars.len()]];
        for (&(var, time), size) in &sizes {
            values[usize::from(time == Time::New)][var.index()] = digits % size;
            digits /= size;
        }
        guards.iter().any(|guard| evaluate(guard, &values[0], &values[1]) == 1) == own.is_some()
    })
}

#[test]
fn the_guards_called_never_true_are_those_that_no_values_enable() {
    let mut tally = Tally::default();
    for_all_pairs(any_pair, |subject| {
        let mut loader = Loader::new(Settings::default(), Box::new(Text(subject.text.clone())));
        let lint = lint::files(&mut loader, &["pair.rm"], &Monitor::default()).unwrap();
        let mut is_live = BTreeMap::new();
        let survey = loader.survey(&["pair.rm"]);
        for module in survey.modules.iter().flat_map(|written| &written.instances) {
            for (atom, phase) in
                module.atoms.iter().flat_map(|it| [(it, Phase::Init), (it, Phase::Update)])
            {
                for command in atom.commands(phase) {
                    *is_live.entry(command.span).or_insert(false) |=
                        is_ever_enabled(module, command, atom.commands(phase), phase);
                }
            }
        }
        let dead: Vec<_> =
            is_live.into_iter().filter(|(_, is_live)| !is_live).map(|it| it.0).collect();
        let blamed = lint.warnings.iter().filter(|warning| warning.code == codes::NEVER_TRUE);
        let blamed: Vec<_> = blamed.map(|warning| warning.labels[0].0).collect();
        let agree =
            dead.len() == blamed.len() && dead.iter().zip(&blamed).all(|(a, b)| a.to(*b) == *a);
        ensure!(agree && lint.undecided == 0, "dead: {dead:?}, blamed: {blamed:?}");
        tally.add([if dead.is_empty() { "all live" } else { "some dead" }]);
        Ok(())
    });
    tally.expect("all live", 15);
    tally.expect("some dead", 15);
}
