//! `refine test`, with its default options, finds seeded faults in a program that implements the
//! table of RFC 1661. This binary is that program too, so it has no test harness.
//!
//! `REFINE_FAULTS` sets how many faults are tried.

mod automaton;

use std::path::Path;
use std::process::Command;
use std::{env, io};

use serde_json::{Map, Value, json};

use automaton::{Link, Table};

const SPEC: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/ppp/Spec.rm");
const SERVE: &str = "--serve";
const DEFAULT_FAULTS: usize = 30;
/// A shrunk log may be this many rounds longer than the shortest.
const SLACK: usize = 12;

fn serve(table: &Table) {
    let mut link = Link::default();
    for line in io::stdin().lines() {
        let request: Value = serde_json::from_str(&line.unwrap()).unwrap();
        let mut sent = Vec::new();
        if request["#reset"] == true {
            link = Link::default();
        } else {
            sent = table.play(&mut link, request["input"].as_str().unwrap());
        }
        let answer: Map<_, _> = sent.into_iter().map(|it| (it.to_owned(), json!(true))).collect();
        println!("{}", json!(answer));
    }
}

fn report(command: &mut Command) -> Value {
    serde_json::from_slice(&command.output().unwrap().stdout).unwrap()
}

fn refine(subcommand: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_refine"));
    command.args([subcommand, SPEC, "--json"]);
    command
}

fn test(fault: Option<u64>, log: &Path) -> Value {
    let mut command = refine("test");
    command.arg("--save").arg(log).arg("--").arg(env::current_exe().unwrap()).arg(SERVE);
    report(command.args(fault.map(|seed| seed.to_string())))
}

fn main() {
    let arguments: Vec<String> = env::args().skip(1).collect();
    if arguments.first().is_some_and(|first| first == SERVE) {
        let fault = arguments.get(1).map(|seed| Table::with_fault(seed.parse().unwrap()).0);
        return serve(&fault.unwrap_or_else(Table::faultless));
    }
    // Cargo passes on what is meant for a harness: a filter, or `--list`.
    if arguments.iter().any(|it| it == "--list" || !it.starts_with('-') && !"faults".contains(it)) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("fault.jsonl");
    let passed = test(None, &log);
    assert_eq!(passed["verdict"], "holds", "{passed}");
    assert_eq!(passed["commands"]["fired"], passed["commands"]["reachable"]);

    let wanted = env::var("REFINE_FAULTS").map_or(DEFAULT_FAULTS, |it| it.parse().unwrap());
    let (mut tables, mut missed) = (vec![Table::faultless()], Vec::new());
    for seed in 0.. {
        let (table, fault) = Table::with_fault(seed);
        let shortest = table.shows_after(&tables[0]).filter(|_| !tables.contains(&table));
        let Some(shortest) = shortest else { continue };
        tables.push(table);
        let found = test(Some(seed), &log);
        if let Some(round) = found["round"].as_u64() {
            println!(
                "{fault}: found in {} rounds, shrunk to {round} (at best {shortest})",
                found["rounds"]
            );
            assert!(round as usize <= shortest + SLACK, "{found}");
            assert_eq!(report(refine("replay").arg(&log))["round"], round);
        } else {
            missed.push(format!("{fault} (seed {seed}, shows after {shortest})"));
        }
        if tables.len() > wanted {
            break;
        }
    }
    assert!(missed.is_empty(), "{} of {wanted} faults were missed: {missed:#?}", missed.len());
    println!("all {wanted} faults were found, and the faultless program passed");
}
