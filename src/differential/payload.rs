//! Data independence, on pairs that move values between registers and now and then look at one.

use fastrand::Rng;
use refine_lang::model::{Atom, AtomKind};

use crate::compose::check;
use crate::differential::agreement::judge;
use crate::differential::harness::{Fault, Subject, Tally, ensure, seeds};
use crate::engine::{Answer, Strategy, find_shortest_violation};
use crate::refinement::{Method, Options, Pair, Relation, Semantics, one_token_question};
use crate::schedule::tuning::Tuning;
use crate::schedule::{Limits, Monitor};
use crate::system::Payload;

const REGISTERS: [&str; 3] = ["r0", "r1", "out"];
const STEPS: usize = 3;

/// It takes one of its commands, each of which issues an event of its own.
#[derive(Clone)]
struct Machine {
    ty: &'static str,
    /// None if a register may start with any value.
    initial: [Option<u8>; 3],
    /// Each with a guard, and a new value for some registers.
    commands: Vec<(String, [Option<String>; 3])>,
    /// If not, the output is arbitrary whenever no command sets it.
    reads_its_output: bool,
    /// An `event atom` copies a register, and may sleep while that stays.
    has_watcher: bool,
}

fn value(rng: &mut Rng) -> String {
    let leaf =
        |rng: &mut Rng| rng.choice(["r0", "r0", "r1", "r1", "din'", "din'", "0", "1"]).unwrap();
    match rng.u8(..8) {
        0 => format!("if pc = {} then {} else {} fi", rng.usize(..STEPS), leaf(rng), leaf(rng)),
        1 => "din'".to_owned(),
        _ => leaf(rng).to_owned(),
    }
}

/// It is true only where more than one token is about, or another value than 1.
fn rare_condition(ty: &str, rng: &mut Rng) -> &'static str {
    match rng.u8(..3) {
        0 if ty != "bool" => "r0 = 2",
        1 => "r0 != 0 & din' != 0",
        _ => "r0 != 0 & r1 != 0",
    }
}

impl Machine {
    fn drawn(rng: &mut Rng) -> Self {
        let command = |rng: &mut Rng| {
            let guard =
                if rng.bool() { "true".into() } else { format!("pc != {}", rng.usize(..STEPS)) };
            (guard, [0; 3].map(|_| rng.bool().then(|| value(rng))))
        };
        Self {
            ty: rng.choice(["bool", "bool", "(0..2)", "bitvector 2"]).unwrap(),
            initial: [0; 3].map(|_| Some(u8::from(rng.u8(..8) == 0))),
            commands: (0..rng.usize(2..4)).map(|_| command(rng)).collect(),
            reads_its_output: true,
            has_watcher: rng.u8(..10) == 0,
        }
    }

    fn damaged(mut self, rng: &mut Rng) -> Self {
        let (ty, at, register) = (self.ty, rng.usize(..self.commands.len()), rng.usize(..3));
        let (guard, values) = &mut self.commands[at];
        let old = values[register].clone().unwrap_or(REGISTERS[register].to_owned());
        let rare = rare_condition(ty, rng);
        values[register] = match rng.u8(..9) {
            0 | 1 => Some(value(rng)),
            2 => Some("nondet".to_owned()),
            3 => Some(format!("if {rare} then 0 else {old} fi")),
            4 if ty == "bool" => Some(format!("({old}) | (r0 & din')")),
            4 if ty == "(0..2)" => Some(format!("({old}) + r0 + r0 + r1")),
            4 => Some(format!("({old}) | (r0 & r1)")),
            5 => {
                *guard = format!("({guard}) & ~({rare})");
                values[register].take()
            }
            6 => {
                self.initial[register] = None;
                values[register].take()
            }
            _ => values[register].take(),
        };
        self
    }

    /// A pair that differs only by one look at the payload, which no single token can show.
    fn looking(mut self, rng: &mut Rng) -> (Self, Self) {
        let copy = |it: &str| Some(it.to_owned());
        self.commands[0] = ("true".to_owned(), [copy("din'"), copy("r0"), None]);
        self.commands[1] = ("true".to_owned(), [None, None, copy("r1")]);
        (self.initial, self.has_watcher) = ([Some(0); 3], false);
        let mut imp = self.clone();
        let (rare, other) = (rare_condition(self.ty, rng), [None, None, copy("0")]);
        match rng.u8(..3) {
            0 => imp.commands.push((rare.to_owned(), other)),
            1 if self.ty == "bool" => imp.commands[1].1[2] = copy("r1 & ~r0"),
            1 if self.ty != "(0..2)" => imp.commands[1].1[2] = copy("r1 - (r0 & r1)"),
            _ => imp.commands[1].1[2] = Some(format!("if {rare} then 0 else r1 fi")),
        }
        self.commands.resize(imp.commands.len(), ("false".to_owned(), [None, None, None]));
        (imp, self)
    }

    fn text(&self, name: &str) -> String {
        let (ty, events) = (self.ty, (0..self.commands.len()).map(|it| format!("e{it}")));
        let events = Vec::from_iter(events).join(", ");
        let first = |(name, value): (&&str, Option<u8>)| Some(format!("; {name}' := {}", value?));
        let initial: String = REGISTERS.iter().zip(self.initial).filter_map(first).collect();
        let command = |(at, (guard, values)): (usize, &(String, [Option<String>; 3]))| {
            let assign = |(name, value): (&&str, &Option<String>)| {
                Some(format!("; {name}' := {}", value.as_ref()?))
            };
            let assigns: String = REGISTERS.iter().zip(values).filter_map(assign).collect();
            format!("      [] {guard} -> e{at}!; pc' := pc + {at}{assigns}\n")
        };
        let commands: String = self.commands.iter().enumerate().map(command).collect();
        let uses_output =
            self.commands.iter().flat_map(|it| it.1.iter().flatten()).any(|it| it.contains("out"));
        let (kind, output, pause) = match self.reads_its_output || uses_output {
            true => ("lazy ", ", out", ""),
            false => ("", "", "      [] true ->\n"),
        };
        let (seen, watcher) = match self.has_watcher {
            true => (
                ", seen : event",
                "  event atom controls seen reads seen, r1 awaits r1\n    update [] true -> seen!\n  endatom\n",
            ),
            false => (" : event", ""),
        };
        format!(
            "module {name}\n  external din : {ty}\n  interface out : {ty}; {events}{seen}\n  \
             private r0, r1 : {ty}; pc : (0..{})\n  \
             {kind}atom controls pc, r0, r1, out, {events} reads pc, r0, r1{output}, {events} awaits din\n    \
             init [] true -> pc' := 0{initial}\n    update\n{commands}{pause}  endatom\n{watcher}endmodule\n",
            STEPS - 1
        )
    }
}

fn pair(seed: u64) -> String {
    let rng = &mut Rng::with_seed(seed);
    let base = Machine::drawn(rng);
    let (imp, spec) = match rng.u8(..11) {
        8.. => base.looking(rng),
        0..4 => (base.clone().damaged(rng), base),
        4 => (base.clone(), Machine { reads_its_output: false, ..base }),
        5 => (base.clone().damaged(rng), base.damaged(rng)),
        _ => (base.clone(), base.damaged(rng)),
    };
    imp.text("Impl") + &spec.text("Spec")
}

/// What the question with one token came to.
fn with_one_token(subject: &Subject) -> Result<&'static str, Fault> {
    let pair = Pair::new(&subject.imp, &subject.spec).unwrap();
    let (imp, payload) = (&subject.imp, Payload::of(&subject.imp, &[], []));
    let mut triggers =
        imp.atoms.iter().filter(|it| it.kind == AtomKind::Event).flat_map(Atom::triggers);
    ensure!(triggers.all(|var| !payload.is_in(var)), "payload wakes an event atom");
    let Some(safety) = one_token_question(&pair, Semantics::plain(Relation::Trace), 1) else {
        return Ok("no payload");
    };
    let (fails_in, monitor) = (subject.answers.trace_fails_in, subject.monitor());
    let answer = find_shortest_violation(&safety, [].into(), Strategy::default(), None, &monitor);
    match answer.map_err(|it| it.to_string())? {
        Answer::Holds(_) => {
            ensure!(subject.answers.simulation_holds, "a wrong \"holds\"");
            Ok("holds")
        }
        Answer::Fails(found) => {
            let round = found.rounds.len() - 1;
            ensure!(
                fails_in.is_none_or(|it| it >= round),
                "a fault before round {round} is missed"
            );
            Ok(if fails_in == Some(round) { "fails" } else { "spurious" })
        }
        Answer::GaveUp => Err("no answer".to_owned()),
    }
}

#[test]
fn one_token_stands_for_all_payload() {
    let mut tally = Tally::default();
    for seed in seeds() {
        let text = pair(seed);
        let judged = Subject::new(text.clone(), seed).and_then(|subject| {
            let tuning = Tuning { least_payload_bits: 1, shuffle: Some(seed), ..Tuning::DEFAULT };
            let (options, monitor) =
                (Options::default(), Monitor::tuned(Limits::default(), tuning));
            let checked = check(&subject.imp, &subject.spec, &options, &monitor);
            let outcome = checked.map_err(|it| it.to_string())?.outcome;
            judge(&subject, &options, &outcome)?;
            let decides = outcome.method() == Some(Method::DataIndependence);
            Ok([with_one_token(&subject)?, if decides { "decides" } else { "" }])
        });
        tally.add(judged.unwrap_or_else(|fault| panic!("REFINE_SEED={seed}: {fault}\n\n{text}")));
    }
    for (seen, percent) in [("holds", 20), ("fails", 10), ("no payload", 10), ("decides", 5)] {
        tally.expect(seen, percent);
    }
}
