//! The READMEs of the adapters, and the logs that they cite.

use std::fs::{self, File};
use std::io::{Seek, Write};
use std::process::Command;

use serde_json::{Value, json};

use crate::command::{refine, root};
use crate::pages::run_page;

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
    let output = output.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect()
}

/// Its commands print what it shows. Each log is cited,
/// is what the crate does, and is rejected in its last round and no sooner.
pub fn assert_readme_is_true(folder: &str, package: &str, spec: &str) {
    let page = root().join(folder).join("README.md");
    run_page(&page, root());
    let readme = fs::read_to_string(page).unwrap();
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
