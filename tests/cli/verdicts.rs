//! Known verdicts, lengths and state counts.

use serde_json::Value;

use crate::harness::{folder, on_cases, rows, run_in};

const RELATIONS: [&str; 3] = ["trace", "stutter", "simulation"];

/// `expected` is `holds`, `fails`, or `fails N` if a shortest counterexample ends in round N.
fn assert_verdict(object: &Value, expected: &str, call: &str) {
    let (verdict, round) = expected.split_once(' ').unwrap_or((expected, ""));
    assert_eq!(object["verdict"], verdict, "{call}: {object}");
    if let Ok(round) = round.parse::<usize>() {
        let counterexample = &object["counterexample"];
        assert_eq!(counterexample["trace"].as_array().map(Vec::len), Some(round + 1), "{call}");
        assert_eq!(counterexample["shortest"], true, "{call}");
    }
}

fn check_every_case(method: &str) {
    let mut decided = 0;
    for row in rows(&folder("tests/cases/expected.tsv")) {
        let [imp, spec, default, verdicts @ ..] = row.as_slice() else { panic!("{row:?}") };
        for asked in RELATIONS.into_iter().chain(["auto"]) {
            let relation = if asked == "auto" { default.as_str() } else { asked };
            let expected = &verdicts[RELATIONS.iter().position(|&it| it == relation).unwrap()];
            let call = format!("check {imp} {spec} --relation {asked} --method {method} --json");
            let object = on_cases(&call).json();
            assert_eq!(object["relation"], relation, "{call}: {object}");
            if method != "auto" && object["verdict"] == "unknown" {
                assert_eq!(object["reason"], "method", "{call}");
            } else {
                assert_verdict(&object, expected, &call);
                decided += 1;
            }
        }
    }
    assert!(decided >= 50, "--method {method} decided only {decided} cases");
}

#[test]
fn every_case_is_decided_by_default() {
    check_every_case("auto");
}

#[test]
fn witnesses_decide_no_case_wrongly() {
    check_every_case("witness");
}

#[test]
fn simulation_decides_no_case_wrongly() {
    check_every_case("simulation");
}

#[test]
fn subsets_decide_no_case_wrongly() {
    check_every_case("subset");
}

#[test]
fn the_cheapest_method_that_can_decide_does() {
    for (file, method) in [("wrap", "direct"), ("eager", "eager"), ("early-choice", "subset")] {
        let object = on_cases(&format!("check {file}.rm:Impl {file}.rm:Spec --json")).json();
        assert_eq!(object["verdict"], "holds", "{file}");
        assert_eq!(object["method"], method, "{file}");
    }
}

#[test]
fn mochas_own_models_give_mochas_results() {
    let Some(mocha) = crate::needs::shared("mocha") else { return };
    let mut ran = 0;
    for row in rows(&mocha.join("expected.tsv")) {
        let (call, expected) = (&row[0], &row[1]);
        let run = || run_in(&mocha, &format!("{call} --json --timeout 300")).json();
        match call.split(' ').next() {
            Some("reach") => assert_eq!(run()["states"], expected.as_str(), "{call}"),
            Some("check") => assert_verdict(&run(), expected, call),
            _ => continue,
        }
        ran += 1;
    }
    assert!(ran >= 19);
}
