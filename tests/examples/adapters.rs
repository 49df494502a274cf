//! The logs that the READMEs of the adapters cite.

use std::fs::{self, File};
use std::io::{Seek, Write};
use std::process::Command;

use serde_json::{Value, json};

use crate::command::{refine, root};

/// What the adapter answers to the inputs of a log.
fn answers(package: &str, rounds: &[Value]) -> Vec<Value> {
    let mut requests: File = tempfile::tempfile().unwrap();
    for (number, round) in rounds.iter().enumerate() {
        writeln!(requests, "{}", json!({"#reset": number == 0, "input": round["input"]})).unwrap();
    }
    requests.rewind().unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    let output =
        cargo.args(["run", "-q", "-p", package]).current_dir(root()).stdin(requests).output();
    let stdout = output.unwrap().stdout;
    serde_json::Deserializer::from_slice(&stdout).into_iter().map(Result::unwrap).collect()
}

/// Each log is cited, is what the crate does, and is rejected in its last round and no sooner.
fn assert_logs_are_true(folder: &str, package: &str, spec: &str) {
    let readme = fs::read_to_string(root().join(folder).join("README.md")).unwrap();
    let logs: Vec<_> = fs::read_dir(root().join(folder).join("logs")).unwrap().collect();
    assert_eq!(logs.len(), readme.matches("](logs/").count());
    for entry in logs.into_iter().map(Result::unwrap) {
        let (name, text) =
            (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap());
        let rounds: Vec<Value> =
            text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let inputs: Vec<&str> =
            rounds[1..].iter().map(|it| it["input"].as_str().unwrap()).collect();
        assert!(readme.contains(&format!("[`{}`](logs/{name})", inputs.join(" "))), "{name}");
        let answers = answers(package, &rounds);
        assert_eq!(answers.len(), rounds.len(), "{name}");
        for (round, answer) in rounds.iter().zip(answers) {
            for (output, value) in
                round.as_object().unwrap().iter().filter(|(key, _)| *key != "input")
            {
                assert_eq!(
                    answer.get(output).unwrap_or(&json!(false)),
                    value,
                    "{output} in {name}"
                );
            }
        }
        let replayed = refine(&format!("replay --json {spec} {folder}/logs/{name}"));
        let report: Value = serde_json::from_slice(&replayed.stdout).unwrap();
        assert_eq!(report["round"], inputs.len(), "{name}");
    }
}

#[test]
fn the_logs_of_ppproto_are_true() {
    assert_logs_are_true("examples/ppp/ppproto", "ppproto-adapter", "examples/ppp/Spec.rm");
}

#[test]
fn the_logs_of_smoltcp_are_true() {
    let spec = "examples/dhcp/Spec.rm:WithAddress";
    assert_logs_are_true("examples/dhcp/smoltcp", "smoltcp-adapter", spec);
}
