//! The models of `examples/ppp/` against the tables of RFC 1661 and of pppd 2.4.0, cell by cell.

use std::collections::BTreeSet;
use std::fs;

use refine_lang::model::{Module, Value};

use crate::differential::harness::project;
use crate::interpret::{Effect, State, Turn};

/// The table of RFC 1661, section 4.1. A cell is `actions/next state`, or `-` if it is illegal.
const RFC_TABLE: &str = include_str!("../../tests/examples/rfc1661.txt");

/// What `fsm.c` of pppd 2.4.0 does, in the same notation.
const PPPD_TABLE: &str = include_str!("../../tests/examples/pppd-2.4.0.txt");

const MAX_CONFIGURE: Value = 10;
const MAX_TERMINATE: Value = 2;

/// The packets and the callbacks.
const OUTPUTS: [&str; 11] =
    ["scr", "sca", "scn", "str", "sta", "scj", "ser", "tlu", "tld", "tls", "tlf"];

fn source(file: &str) -> String {
    fs::read_to_string(project().join("examples/ppp").join(file)).unwrap()
}

#[derive(Debug, PartialEq)]
struct Reaction<'a> {
    outputs: BTreeSet<&'a str>,
    state: String,
    counter: Value,
}

/// A model of the automaton, which can be put into any state, reachable or not.
struct Machine {
    module: Module,
    counter: &'static str,
}

impl Machine {
    fn load(file: &str, name: &str, counter: &'static str) -> Self {
        Self { module: refine_lang::module_from_text(&source(file), name).unwrap(), counter }
    }

    /// The position of the scalar with this last name.
    fn find(&self, name: &str) -> Option<usize> {
        self.module.vars.iter().position(|var| var.name.rsplit('/').next() == Some(name))
    }

    fn set(&self, state: &mut State, name: &str, shown: &str) {
        let at = self.find(name).unwrap();
        let sort = &self.module.vars[at].sort;
        state[at] = (0..=sort.max()).find(|&value| sort.show(value) == shown).unwrap();
    }

    /// What it does on `input`, with its latest request unanswered and a timer running.
    fn react(&self, state: &str, counter: Value, input: &str) -> Reaction<'static> {
        let module = &self.module;
        let mut old = vec![0; module.vars.len()];
        self.set(&mut old, "state", state);
        self.set(&mut old, self.counter, &counter.to_string());
        if let Some(timers) = self.find("timers") {
            old[timers] = 1;
        }
        let mut new = old.clone();
        self.set(&mut new, "input", input);
        for atom in &module.atoms {
            let turn = Turn { module, atom, old: Some(&old), new: &new };
            let [choice] = turn.choices().collect::<Vec<_>>()[..] else {
                panic!("{:?} has several commands for {input} in {state}", atom.name)
            };
            for (effect, var) in turn.effects(choice).into_iter().zip(&atom.controls) {
                let Effect::Is(value) = effect else {
                    panic!("{} is left open", module[*var].name)
                };
                new[var.index()] = value;
            }
        }
        let value = |name: &str| new[self.find(name).unwrap()];
        Reaction {
            outputs: OUTPUTS.into_iter().filter(|output| value(output) == 1).collect(),
            state: module.vars[self.find("state").unwrap()].sort.show(value("state")),
            counter: value(self.counter),
        }
    }

    /// Compares it with each cell of `table`.
    fn assert_follows(&self, table: &str) {
        let mut rows = table.lines().map(|row| row.split_whitespace().collect::<Vec<&str>>());
        let states = rows.next().unwrap().split_off(1);
        let mut compared = 0;
        for row in rows {
            // No action leaves the counter at 5, or at 4 unless it only counts down from 5.
            let (input, counter) = match row[0] {
                "TO+" => ("Timeout", 5),
                "TO-" => ("Timeout", 0),
                "RCR+" => ("RCRgood", 5),
                "RCR-" => ("RCRbad", 5),
                "RXJ+" => ("RXJmild", 5),
                "RXJ-" => ("RXJfatal", 5),
                same => (same, 5),
            };
            for (&state, &cell) in states.iter().zip(&row[1..]) {
                let (actions, next) = cell.rsplit_once('/').unwrap_or(("", cell));
                let actions: BTreeSet<&str> = actions.split_terminator(',').collect();
                let expected = Reaction {
                    counter: counter_after(counter, &actions),
                    state: if next == "-" { state } else { states[next.parse::<usize>().unwrap()] }
                        .into(),
                    outputs: &actions - &BTreeSet::from(["irc", "zrc"]),
                };
                assert_eq!(self.react(state, counter, input), expected, "{} in {state}", row[0]);
                compared += 1;
            }
        }
        assert_eq!(compared, 160);
    }
}

/// The rules of sections 4.4 and 4.6 for the restart counter.
fn counter_after(counter: Value, actions: &BTreeSet<&str>) -> Value {
    let has = |action: &str| actions.contains(action);
    let loaded = match (has("irc"), has("zrc")) {
        (true, _) if has("str") => MAX_TERMINATE,
        (true, _) => MAX_CONFIGURE,
        (_, true) => 0,
        _ => counter,
    };
    loaded - Value::from(has("scr") || has("str"))
}

#[test]
fn spec_has_all_160_cells_of_the_rfc() {
    Machine::load("Spec.rm", "Spec", "counter").assert_follows(RFC_TABLE);
}

#[test]
fn the_implementations_have_all_160_cells_of_pppd() {
    Machine::load("Impl-2.4.0.rm", "Impl", "retransmits").assert_follows(PPPD_TABLE);
    let repaired = PPPD_TABLE.replace("tld,irc,scr/9", "tld,irc,scr/6");
    Machine::load("Impl.rm", "Impl", "retransmits").assert_follows(&repaired);
}
