//! A specification that says nothing is refused, and one that says little is seen to.

use std::fs;

use serde_json::json;

use crate::harness::{folder, on_models, run_in};

#[test]
fn every_command_refuses_a_spec_without_outputs() {
    let scratch = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(scratch.path().join(name), text).unwrap();
    write("m.rm", &fs::read_to_string(folder("tests/cli/models/slips.rm")).unwrap());
    write("log.jsonl", "{\"out\": true}\n");
    for spec in ["Blind", "Deaf"] {
        write("refine.script", &format!("read_module m.rm\ncheck_refine Impl {spec}\n"));
        write("simulation.script", &format!("read_module m.rm\ncheck_simulation Impl {spec}\n"));
        write("proof.rm", &format!("import \"m.rm\"\nlemma empty: Impl refines {spec}\n"));
        for call in [
            format!("check --json m.rm:Impl m.rm:{spec}"),
            format!("witness --json m.rm:Impl m.rm:{spec}"),
            format!("export --json --to smv -o out.smv m.rm:Impl m.rm:{spec}"),
            format!("simulate --json m.rm:Impl --spec m.rm:{spec}"),
            format!("replay --json m.rm:{spec} log.jsonl"),
            format!("test --json m.rm:{spec} -- cat"),
            "run --json refine.script".to_owned(),
            "run --json simulation.script".to_owned(),
            "prove --json proof.rm".to_owned(),
        ] {
            let report = run_in(scratch.path(), &call).json();
            assert_eq!(report["diagnostics"][0]["code"], "lang::no-observable", "{call}: {report}");
        }
    }
}

#[test]
fn mochas_reading_keeps_its_verdicts_with_a_warning() {
    let on_faults = |call: &str| run_in(&folder("tests/faults-table"), call);
    let of_pair = |file| on_faults(&format!("check {file}.rm:Impl {file}.rm:Spec --mocha --json"));
    for (ran, code) in [
        (on_models("check slips.rm:Impl slips.rm:Deaf --mocha --json"), "lang::no-observable"),
        (of_pair("lazy-unread"), "lang::sleeps-unread"),
        (of_pair("event-unread"), "lang::unset-event"),
        (of_pair("rename-typo"), "lang::no-such-variable"),
        (of_pair("wrapped-sum"), "lang::can-wrap"),
        (of_pair("wrapped-constant"), "lang::out-of-range"),
    ] {
        let report = ran.json();
        assert_eq!((ran.code, &report["warnings"][0]["code"]), (0, &json!(code)), "{report}");
    }
}

#[test]
fn the_verdict_names_the_outputs_that_are_free() {
    const NOTE: &str = "Loose may give any value to out, spare";
    let scratch = tempfile::tempdir().unwrap();
    let page = scratch.path().join("page.html");
    for call in ["check slips.rm:Impl slips.rm:Loose", "prove slips.rm"] {
        let ran = on_models(&format!("{call} --html '{}'", page.display()));
        assert!(ran.code == 0 && ran.stdout.contains(NOTE), "{}{}", ran.stdout, ran.stderr);
        assert!(fs::read_to_string(&page).unwrap().contains(NOTE), "{call}");
    }
    let free = json!(["out", "spare"]);
    assert_eq!(on_models("check slips.rm:Impl slips.rm:Loose --json").json()["free"], free);
    assert_eq!(on_models("prove slips.rm --json").json()["results"][0]["free"], free);
    assert_eq!(on_models("check slips.rm:Impl slips.rm:Impl --json").json().get("free"), None);
}
