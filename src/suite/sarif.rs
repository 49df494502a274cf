//! The result of a suite as SARIF 2.1.0. A deviation stands at its requirement, and a waiver suppresses it.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value as Json, json};

use crate::classes::distinct;
use crate::report::Status;
use crate::report::suite::{Cited, FilePlace, SuiteRun};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
const RULES: [(&str, &str); 4] = [
    ("deviation", "The implementation does what the specification does not allow"),
    ("entry", "An entry of the suite did not pass"),
    ("stale-waiver", "A waiver matches no deviation"),
    ("coverage", "Too few requirements are reached"),
];

/// In a message, `[text](target)` is a link, and braces make a placeholder unless they are doubled.
fn plain(text: &str) -> String {
    text.replace("](", "] (").replace('{', "{{").replace('}', "}}")
}

fn result(
    rule: &str,
    level: &str,
    message: &str,
    FilePlace { file, line, column }: &FilePlace,
) -> Json {
    let scheme = if Path::new(file).is_absolute() { "file://" } else { "" };
    let uri = format!("{scheme}{}", utf8_percent_encode(file, ESCAPED));
    json!({
        "ruleId": rule,
        "level": level,
        "message": {"text": plain(message)},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line, "startColumn": column}}}],
    })
}

pub fn json(run: &SuiteRun) -> Json {
    let regular = || run.entries.iter().filter(|it| !it.is_expected_to_fail);
    let found = || {
        regular().flat_map(|entry| {
            entry.deviations.iter().chain(&entry.waived).map(move |it| (&entry.name, it))
        })
    };
    let mut results = Vec::new();
    for key in distinct(found().map(|(_, it)| (&it.id, &it.reason))) {
        let own = Vec::from_iter(found().filter(|(_, it)| (&it.id, &it.reason) == key));
        let (Cited { id, place, level, reason, .. }, entries) =
            (own[0].1, Vec::from_iter(own.iter().map(|it| it.0.as_str())));
        let level = if level.as_deref() == Some("should") { "warning" } else { "error" };
        let mut result =
            result("deviation", level, &format!("{id} (in {})", entries.join(", ")), place);
        result["partialFingerprints"] = json!({"deviation/v1": id});
        result["suppressions"] =
            reason.iter().map(|it| json!({"kind": "external", "justification": it})).collect();
        results.push(result);
    }
    let unexplained = run.entries.iter().filter(|it| {
        it.status != Status::Holds && (it.deviations.is_empty() || it.is_expected_to_fail)
    });
    let others = unexplained
        .map(|it| result("entry", "error", &format!("{}: {}", it.name, it.claim), &it.place));
    let stale = run.stale.iter().map(|it| {
        result("stale-waiver", "error", &format!("No deviation has the id {}", it.id), &it.place)
    });
    let start = FilePlace { file: run.file.clone(), line: 1, column: 1 };
    let coverage =
        run.lacks_coverage().then(|| result("coverage", "error", &run.coverage_in_words(), &start));
    // Either every result has suppressions, or none has.
    results.extend(others.chain(stale).chain(coverage).map(|mut it| {
        it["suppressions"] = json!([]);
        it
    }));
    let rules = RULES.map(|(id, text)| json!({"id": id, "shortDescription": {"text": text}}));
    let driver = json!({"name": "refine", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
    json!({"version": "2.1.0", "runs": [{"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}]})
}
