//! Verdicts on networks of processes, and counterexamples that read as a protocol.

use insta::assert_snapshot;
use serde_json::json;

use crate::harness::{folder, on_models, rows, run_in};
use crate::tables::assert_rows;

#[test]
fn the_known_answers_are_given() {
    let networks = folder("tests/processes");
    for table in ["expected.tsv", "expected-fair.tsv"] {
        assert_rows(&networks, &rows(&networks.join(table)));
    }
}

#[test]
fn each_engine_gives_the_known_answers_or_none() {
    let networks = folder("tests/processes");
    let mut checks = rows(&networks.join("expected.tsv"));
    checks.retain(|row| row[0].starts_with("check cases") || row[0].starts_with("check two-phase"));
    for (option, doubt) in [
        ("--engine bdd", ""),
        ("--engine explicit", ""),
        ("--method subset", ""),
        ("--engine sat", "|unknown"),
    ] {
        let with = |row: &Vec<String>| {
            vec![format!("{} --shortest {option}", row[0]), format!("{}{doubt}", row[1])]
        };
        assert_rows(&networks, &Vec::from_iter(checks.iter().map(with)));
    }
}

fn failures(pairs: &[(&str, &str)], options: &str) -> String {
    let report = |(imp, spec): &(&str, &str)| {
        let ran = on_models(&format!("check protocol.rm:{imp} protocol.rm:{spec} {options}"));
        assert_eq!(ran.code, 1, "{}{}", ran.stdout, ran.stderr);
        ran.stdout
    };
    Vec::from_iter(pairs.iter().map(report)).join("\n")
}

#[test]
fn a_failure_names_the_requirement_and_the_values_that_decided() {
    assert_eq!(on_models("check protocol.rm:Right protocol.rm:Spec").code, 0);
    let servers = ["StaysOpen", "TakesAll", "Mute", "OffByOne", "Undead"];
    assert_snapshot!(failures(&servers.map(|imp| (imp, "Spec")), ""));
}

#[test]
fn a_should_is_binding_unless_the_level_is_must() {
    let check = |imp: &str| {
        on_models(&format!("check protocol.rm:{imp} protocol.rm:Spec --level must --json")).json()
    };
    assert_eq!(
        (&check("Mute")["verdict"], &check("Mute")["level"]),
        (&json!("holds"), &json!("must"))
    );
    assert_eq!(check("TakesAll")["verdict"], "fails");
}

#[test]
fn a_failure_says_why_no_action_of_the_specification_fits() {
    let specs = ["Counted", "Guarded", "Timed", "Listed"];
    assert_snapshot!(failures(&specs.map(|spec| ("Ticker", spec)), ""));
}

#[test]
fn a_breakdown_names_the_statement_and_the_value() {
    assert_snapshot!(failures(
        &[("Chain", "Anything")],
        "--show 'size(Store/held)' --show Client/next"
    ));
    let report = on_models("reach protocol.rm:Chain --json").json();
    assert_eq!(report["breakdown"]["cause"], "misfit");
    let steps = &report["counterexample"]["steps"];
    assert_eq!(
        steps[1]["acts"][0]["messages"][0]["value"],
        json!({"Data": {"n": 0, "fin": false}})
    );
}

#[test]
fn atoms_and_games_are_told_with_the_new_data() {
    let atoms = failures(&[("Filler", "Resetter"), ("Filler", "Short"), ("Once", "Timed")], "");
    assert_snapshot!(atoms + &failures(&[("Late", "Early")], "--relation simulation"));
}

#[test]
fn a_lasso_names_the_starved_action_and_the_fairness_that_would_help() {
    let check = |imp: &str, options: &str| {
        run_in(
            &folder("tests/processes"),
            &format!("check fair.rm:{imp} fair.rm:Responsive {options}"),
        )
    };
    assert_snapshot!(["Sleepy", "Dither", "Once"].map(|imp| check(imp, "").stdout).join("\n"));
    for (imp, conduct) in
        [("Sleepy", "asleep"), ("Dither", "busy-in-silence"), ("Once", "deadlocked")]
    {
        let report = check(imp, "--json").json();
        assert_eq!(report["liveness"]["conduct"], conduct);
        assert!(report["counterexample"]["loop"].as_u64() <= report["round"].as_u64());
        assert_eq!(report["liveness"]["starved"][0]["process"], "Responsive");
    }
}
