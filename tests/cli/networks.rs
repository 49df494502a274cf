//! The commands besides `check`, on processes and their data.

use std::fs;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::harness::{folder, on_models, run_in};

fn printed(lines: &[&str]) -> String {
    let show = |line: &&str| {
        let ran = on_models(line);
        format!("$ refine {line}\n{}{}[{}]\n", ran.stdout, ran.stderr, ran.code)
    };
    Vec::from_iter(lines.iter().map(show)).join("\n")
}

#[test]
fn properties_speak_of_data_and_assume_the_fairness_of_actions() {
    let verdicts = |call: &str| {
        let report = on_models(&format!("verify {call} --json")).json();
        let each = report["results"].as_array().unwrap().iter();
        Vec::from_iter(each.map(|it| format!("{} {}", it["name"], it["verdict"]))).join("\n")
    };
    assert_snapshot!(verdicts("forward.rm:Relay forward.spec"));
    assert_snapshot!(printed(&[
        "verify forward.rm:Relay forward.spec positive --show Relay/queue",
        "verify ../../processes/fair.rm:Insist answers.spec",
        "verify ../../processes/fair.rm:Dither answers.spec answers",
    ]));
}

#[test]
fn every_command_that_explores_a_module_shows_its_breakdown() {
    for command in ["reach", "coverage", "simulate --rounds 100", "graph --show states"] {
        let ran = on_models(&format!("{command} forward.rm:Spill"));
        assert_eq!(ran.code, 1, "{command}: {}{}", ran.stdout, ran.stderr);
        assert!(
            ran.stdout.contains("breaks down at `sum := sum + k`"),
            "{command}: {}",
            ran.stdout
        );
    }
}

#[test]
fn coverage_and_lint_know_blocks_and_handlers() {
    assert_snapshot!(printed(&["coverage forward.rm:Dusty", "lint forward.rm"]));
}

#[test]
fn a_process_is_a_part_in_pictures_and_partitions() {
    assert_snapshot!(printed(&[
        "graph protocol.rm:Chain",
        "graph data.rm:Mixed --show awaits",
        "graph protocol.rm:Late --show states",
        "partition ../../processes/go-back-n.rm:Impl",
    ]));
}

#[test]
fn an_expanded_module_refines_its_original_and_back() {
    assert_snapshot!(printed(&["expand protocol.rm:Late"]));
    let scratch = tempfile::tempdir().unwrap();
    fs::copy(folder("tests/cli/models/data.rm"), scratch.path().join("data.rm")).unwrap();
    for name in ["Messages", "Sets", "Tallies", "Bags", "Tables", "Wide", "Mixed", "Doubling"] {
        let expanded = run_in(scratch.path(), &format!("expand data.rm:{name}"));
        fs::write(scratch.path().join("atoms.rm"), &expanded.stdout).unwrap();
        for pair in [format!("atoms.rm data.rm:{name}"), format!("data.rm:{name} atoms.rm")] {
            let ran = run_in(scratch.path(), &format!("check {pair} --relation trace"));
            assert_eq!(ran.code, 0, "{pair}: {}{}", ran.stdout, ran.stderr);
        }
    }
}

#[test]
fn a_simulated_run_is_saved_in_each_format_and_replayed() {
    let scratch = tempfile::tempdir().unwrap();
    fs::copy(folder("tests/cli/models/forward.rm"), scratch.path().join("forward.rm")).unwrap();
    let run = |line: &str| run_in(scratch.path(), line);
    let saving = "--save run.jsonl --save run.itf.json --save run.vcd";
    assert_eq!(run(&format!("simulate forward.rm:Relay --rounds 60 --seed 1 {saving}")).code, 0);
    for log in ["run.jsonl", "run.itf.json"] {
        let ran = run(&format!("replay forward.rm:Relay {log}"));
        assert_eq!(ran.code, 0, "{log}: {}{}", ran.stdout, ran.stderr);
    }
    let waves = fs::read(scratch.path().join("run.vcd")).unwrap();
    let mut parser = vcd::Parser::new(&waves[..]);
    parser.parse_header().unwrap();
    assert!(parser.map(Result::unwrap).count() > 60);
    let log = [json!({}), json!({"put": {"Data": {"n": 2, "last": true}}}), json!({"get": 1})];
    fs::write(
        scratch.path().join("wrong.jsonl"),
        Vec::from_iter(log.iter().map(Value::to_string)).join("\n"),
    )
    .unwrap();
    assert_snapshot!(run("replay forward.rm:Relay wrong.jsonl").stdout);
}

#[test]
fn an_export_cannot_drop_the_fairness_of_a_specification() {
    let ran = run_in(&folder("tests/processes"), "export --to smv fair.rm:Once fair.rm:Responsive");
    assert_eq!(ran.code, 2);
    assert!(ran.stderr.contains("export::fairness"), "{}", ran.stderr);
}
