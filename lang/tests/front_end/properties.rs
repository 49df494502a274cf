//! The syntax of property files.

use std::path::Path;
use std::time::{Duration, Instant};

use refine_lang::Settings;

use crate::support::*;

fn names(text: &str) -> Option<Vec<String>> {
    let file = loader(&[("p.spec", text)], Settings::default()).property_file(Path::new("p.spec"));
    file.map(|file| file.names().map(str::to_owned).collect())
}

#[test]
fn properties_without_a_name_are_counted_by_kind_from_0() {
    let text = "atl A G a; inv \"own\" a; inv a; atl \"other\" A G a; atl A F a; ltl G a; inv a;";
    assert_eq!(names(text).unwrap(), ["atl0", "own", "inv0", "other", "atl1", "ltl0", "inv1"]);
}

#[test]
fn a_bracket_holds_a_formula_or_an_expression() {
    let formulas = [
        "(a : bool)",
        "(forall i in (0..1) : F a[i])",
        "(forall i in bool : i : bool)",
        "(mu Z : exists i in bool : EX Z)",
        "(exists U in R : U) = A[exists U in R : U]",
        "(a | b)[0] & (x + 1) = 2",
        "A [a[U] U A[U]] & E [U U U] & A [a? W (b)]",
        "E [[P]] X a & <<controls a[0]>> F (x) = 1",
        "exists & in U mu",
        "(x + 1) in s & (m) is Data & (if a then m else k fi).n = 1 & F (x) in {1, 2}",
        "A [x in {a, b} U s = {}] & E [m is Data U head(q).n = 0] & A[x in U] = A[m is R]",
        "N in s & A is Data & E in {a} & (X U {a} = s) & (X U 1 = x)",
        "G in U is & F in & (G is W in)",
        "G in ~> F is = 1",
        "(F 1 = count x in s : x > 0) & (count x in s : p) < 2 & (F count U in)",
        "(F m = Data(n: 1, ok: true)) & (forall x in s + {a} : F x in t)",
    ];
    for formula in formulas {
        assert!(names(&format!("mu {formula};")).is_some(), "{formula}");
    }
}

/// Reading the inner text again at each level would take a minute for some, and for ever for others.
#[test]
fn nested_text_is_read_once() {
    let levels = [
        ("(", ") = b"),
        ("(", " : bool)"),
        ("F (", ") = b"),
        ("A[", "]"),
        ("A [a U ", "]"),
        ("(forall i in bool : ", ")"),
        ("exists i in bool : a & ", ""),
        ("forall i in bool : forall j in bool : a & (", ")"),
        ("forall i in bool : mu Z : a U (", ")"),
        ("b = ~ ~ a = (", ")"),
        ("{", "} = s"),
        ("(", ") in s"),
        ("(", ").n is Data"),
        ("Data(n: ", ")"),
        ("forall i in (", ") : a"),
        ("1 = count i in s : (", ")"),
        ("N in {", "}"),
        ("b = (forall i in bool : forall j in bool : a | ", ")"),
    ];
    with_large_stack(move || {
        let wide = "a & ".repeat(20_000);
        let time = |text: &str, is_legal: bool| {
            let start = Instant::now();
            assert_eq!(names(&format!("mu {text};")).is_some(), is_legal, "{:.60}", text);
            start.elapsed()
        };
        let allowed = 20 * time(&format!("({wide}a) = b"), true) + Duration::from_secs(1);
        for (open, close) in levels {
            for (last, is_legal) in [("a", true), ("+", false)] {
                let text = format!("{}({wide}{last}){}", open.repeat(500), close.repeat(500));
                let taken = time(&text, is_legal);
                assert!(taken < allowed, "`{open}{last}{close}` takes {taken:?}");
            }
        }
    });
}

/// Each level can be read as a quantifier and as a test, so trying both doubles the work.
#[test]
fn no_text_is_read_again_and_again() {
    with_large_stack(|| {
        for (open, close) in [("count in in (", ")"), ("exists is in {", "}")] {
            let text = format!("inv a = {}a{};", open.repeat(200), close.repeat(200));
            let mut loader = loader(&[("p.spec", &text)], Settings::default());
            assert!(loader.property_file(Path::new("p.spec")).is_none());
            let errors = loader.finish().1;
            assert!(errors.len() == 1, "{errors:?}");
        }
    });
}
