//! `refine lint`: what it warns of, and what it must not.

use crate::formatting::folder_with;
use crate::harness::{on_models, run_in};

/// The codes for `m.rm`, without their prefixes.
fn lint_files(files: &[(&str, &str)], arguments: &str) -> Vec<String> {
    let object = run_in(folder_with(files).path(), &format!("lint --json {arguments}")).json();
    let found = object["diagnostics"].as_array().unwrap();
    assert_eq!(object["verdict"], if found.is_empty() { "holds" } else { "fails" }, "{object}");
    found.iter().map(|it| it["code"].as_str().unwrap()["lint::".len()..].to_owned()).collect()
}

#[track_caller]
fn expect(text: &str, codes: &[&str]) {
    assert_eq!(lint_files(&[("m.rm", text)], "m.rm"), codes, "{text}");
}

/// A module `M` with one atom that controls `x`, and has `rest` from its `reads` on.
fn with_atom(heading: &str, externals: &str, kind: &str, rest: &str) -> String {
    format!(
        "{heading} {externals} interface x : (0..2)\n{kind} atom controls x {rest}\nendatom endmodule\n"
    )
}

fn plain(externals: &str, rest: &str) -> String {
    with_atom("module M", externals, "", rest)
}

#[test]
fn each_warning_has_its_place_and_a_hint() {
    let ran = on_models("lint untidy.rm");
    assert_eq!((ran.code, &*ran.stderr), (1, ""));
    insta::assert_snapshot!(ran.stdout);
    let manual = include_str!("../../docs/lint-and-format.md");
    let codes: Vec<&str> =
        include_str!("../../src/lint/codes.rs").split('"').skip(1).step_by(2).collect();
    assert!(!codes.is_empty());
    for code in codes {
        assert!(ran.stdout.contains(code) && manual.contains(&format!("| `{code}` |")), "{code}");
    }
}

#[test]
fn an_error_in_one_file_hides_no_warning_of_another() {
    let object = on_models("lint broken.rm untidy.rm --json").json();
    assert_eq!((&object["verdict"], &object["errors"]), (&"error".into(), &1.into()));
    assert_eq!(object["diagnostics"][1]["file"], "untidy.rm");
    assert_eq!(on_models("lint untidy.rm -D Absent=1").code, 2);
}

#[test]
fn guards_are_decided_within_their_types() {
    expect(&plain("", "reads x update [] x != 0 & x != 1 & x != 2 ->"), &["never-true"]);
    expect(&plain("", "reads x update [] (x + 1 : (0..2)) < x ->"), &[]);
    expect(&plain("", "reads x update [] x < 2 -> [] x = 2 -> [] default ->"), &["never-true"]);
    expect(&plain("", "reads x update [] x < 2 -> [] default ->"), &[]);
    let event = "external e : event";
    expect(&plain(event, "reads x, e awaits e init [] e? -> update"), &["never-true"]);
    expect(&plain(event, "reads x, e awaits e init update [] e? ->"), &[]);
}

#[test]
fn a_repeated_guard_is_dead_only_if_it_always_is() {
    let looped = |bounds| {
        plain("", &format!("reads x update\n#foreach i = {bounds}\n[] x < $i ->\n#endforeach"))
    };
    expect(&looped("(0..1)"), &[]);
    expect(&looped("(0..0)"), &["never-true"]);
    let family = with_atom("module M(n)", "", "", "reads x update [] x < n ->");
    expect(&format!("{family} A := M(0)"), &["never-true"]);
    let files = [("m.rm", &*format!("{family} A := M(0)")), ("b.rm", "import \"m.rm\" B := M(1)")];
    assert!(lint_files(&files, "m.rm b.rm").is_empty());
}

#[test]
fn a_switch_that_is_off_is_no_slip() {
    let switched = |heading, name| {
        with_atom(
            heading,
            "external y : bool",
            "",
            &format!("reads x, y update [] {name} & y -> [] ~{name} -> [] default ->"),
        )
    };
    expect(&switched("const On = false module M", "On"), &[]);
    expect(&switched("#define On false\nmodule M", "$On"), &[]);
    expect(&(switched("module M(on)", "on") + "A := M(false)"), &[]);
}

#[test]
fn uses_are_found_through_definitions_and_triggers() {
    let (input, lists) = ("external y : bool", "reads x, y awaits y update");
    let heading = "def changes(v) = v' != v module M";
    expect(&with_atom(heading, input, "", &format!("{lists} [] changes(y) ->")), &[]);
    let local =
        with_atom("module M", input, "def rises = y' & ~y", &format!("{lists} [] rises ->"));
    expect(&local, &[]);
    expect(&with_atom("module M", input, "event", lists), &[]);
    expect(&plain(input, lists), &["unused-read", "unused-await"]);
}

#[test]
fn a_variable_is_arbitrary_only_by_oversight() {
    let input = "external y : bool";
    expect(&plain(input, "awaits y update [] y' -> x' := 0 [] ~y' -> x' := nondet"), &[]);
    expect(&plain(input, "awaits y update [] y' -> x' := 0 [] default -> x' := 1"), &[]);
    expect(&plain("", "update"), &[]);
    expect(&plain(input, "awaits y update [] y' -> x' := 0 [] default ->"), &["arbitrary"]);
    expect(&plain("", "init [] true -> x' := 0 update"), &["arbitrary"]);
    expect(&plain("", "update [] true -> x' := 0 [] false ->"), &["never-true"]);
}

#[test]
fn wrapping_by_a_named_size_is_meant() {
    expect(
        &with_atom("const N = 3 module M", "", "", "reads x update [] true -> x' := x + N - 1"),
        &[],
    );
    expect(&plain("", "reads x update [] true -> x' := x + 3"), &["wrapped"]);
}

#[test]
fn a_comment_allows_its_codes_on_one_line() {
    let allow = "-- lint: allow wrapped, lint::unused-variable since Impl has it";
    expect(
        &format!("module M external a : bool {allow}\nexternal b : bool endmodule"),
        &["unused-variable"],
    );
    expect(&format!("module M\n{allow}\n-- More.\nexternal a : bool\nendmodule"), &[]);
    expect("module M external a : bool -- lint: allow arbitrary\nendmodule", &["unused-variable"]);
}

#[test]
fn a_guard_beyond_the_budget_is_counted_and_not_blamed() {
    let externals = "external a : array (0..63) of bitvector 32; i, j : (0..63)";
    let text = plain(
        externals,
        "reads x, a, i, j update [] (a[i] + a[j] : bitvector 32) < a[i + j] & a[i] != a[i] ->",
    );
    let object = run_in(folder_with(&[("m.rm", &text)]).path(), "lint m.rm --json").json();
    assert_eq!((&object["verdict"], &object["undecided"]), (&"holds".into(), &1.into()));
}
