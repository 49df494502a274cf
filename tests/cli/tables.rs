//! Tables of calls with their right answers.

use std::path::Path;

use serde_json::Value;

use crate::harness::run_in;

/// The ways to write a result in the table: a count of states, a verdict, or `fails N`.
fn descriptions(report: &Value) -> Vec<String> {
    if let Some(states) = report["states"].as_str() {
        return vec![states.to_owned()];
    }
    let verdict = report["verdict"].as_str().unwrap();
    let parts = std::iter::once(report).chain(report["results"].as_array().into_iter().flatten());
    let mut runs = parts.filter_map(|part| part["counterexample"]["trace"].as_array());
    let round = runs.next().map(|run| run.len() as u64 - 1).or(report["round"].as_u64());
    let exact = round.filter(|_| verdict == "fails").map(|round| format!("fails {round}"));
    exact.into_iter().chain([verdict.to_owned()]).collect()
}

/// Each row is a call, and the results that are right for it with `|` between them.
pub fn assert_rows(folder: &Path, rows: &[Vec<String>]) {
    assert!(!rows.is_empty());
    let mistake = |row: &Vec<String>| {
        let (call, expected) = (&row[0], &row[1]);
        let found = descriptions(&run_in(folder, &format!("{call} --json")).json());
        let is_right = expected.split('|').any(|one| found.iter().any(|it| it == one));
        (!is_right).then(|| format!("{call}: {}, not {expected}", found[0]))
    };
    let mistakes: Vec<String> = rows.iter().filter_map(mistake).collect();
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n"));
}
