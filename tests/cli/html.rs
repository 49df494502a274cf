//! `--html` as a file. `tests/browser/` looks at the page.

use std::fs;

use crate::harness::{folder, on_models, run_in};

const DOOR: &str = "check door.rm:Impl door.rm:Spec";

#[test]
fn the_page_changes_nothing_that_is_printed() {
    let scratch = tempfile::tempdir().unwrap();
    let page = scratch.path().join("report.html");
    let (plain, with) =
        (on_models(DOOR), on_models(&format!("{DOOR} --html '{}'", page.display())));
    assert_eq!((with.code, with.stdout, with.stderr), (1, plain.stdout, plain.stderr));
    assert!(fs::read_to_string(page).unwrap().contains(r#""verdict":"fails""#));
}

#[test]
fn an_error_or_a_limit_replaces_the_last_verdict() {
    let scratch = tempfile::tempdir().unwrap();
    let page = scratch.path().join("report.html");
    let cases = [
        ("check door.rm:Impl door.rm:Impl", "holds"),
        ("check missing.rm door.rm:Spec", "error"),
        ("check counter.rm:Counter counter.rm:NeverFull --timeout 0.1", "unknown"),
    ];
    for (line, verdict) in cases {
        let ran = on_models(&format!("{line} --json --html '{}'", page.display()));
        assert_eq!(ran.json()["verdict"], verdict);
        assert!(fs::read_to_string(&page).unwrap().contains(&format!(r#""verdict":"{verdict}""#)));
    }
}

#[test]
fn a_slip_in_the_name_is_refused_before_the_search_and_destroys_nothing() {
    let scratch = tempfile::tempdir().unwrap();
    let model = fs::read(folder("tests/cli/models/door.rm")).unwrap();
    fs::write(scratch.path().join("door.rm"), &model).unwrap();
    let slips = [("door.rm", "overwrite"), (".", "a folder"), ("no/page.html", "does not exist")];
    for (name, complaint) in slips {
        let ran = run_in(scratch.path(), &format!("{DOOR} --html {name}"));
        assert_eq!((ran.code, ran.stdout.as_str()), (2, ""));
        assert!(ran.stderr.contains(complaint), "{}", ran.stderr);
    }
    assert_eq!(fs::read(scratch.path().join("door.rm")).unwrap(), model);
}
