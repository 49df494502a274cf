//! Slips that would let a specification allow more than its author meant.

use refine_lang::check::free_outputs;
use refine_lang::diagnostic::codes::*;
use refine_lang::model::Guard;
use refine_lang::{Settings, print};

use crate::support::*;

/// A module whose first atom has this heading and these commands.
fn model(outputs: &str, heading: &str, commands: &str) -> String {
    format!(
        "module M
           external a : bool; n : (0..2); k : {{p, q}}; go : event; v : bitvector 64
           interface {outputs}
           {heading} awaits a, n, k, go, v update {commands} endatom
         endmodule"
    )
}

#[test]
fn an_atom_that_sleeps_reads_all_that_it_controls() {
    for kind in ["lazy", "event"] {
        for (outputs, lists, commands) in [
            ("o : bool", "controls o reads a", "[] true -> o' := true"),
            ("o : bool", "controls o", ""),
            ("o : bool private h : bool", "controls o, h reads o", "[] default -> h' := nondet"),
            ("o : array (0..1) of bool", "controls o reads o[0]", ""),
            ("o : bitvector 2", "controls o reads o[1]", "[] true -> o' := 0"),
            ("e : event", "controls e", "[] true -> e? := false"),
        ] {
            let text = model(outputs, &format!("{kind} atom {lists}"), commands);
            assert_refused(&text, SLEEPS_UNREAD);
        }
        load(&model("o : bool", &format!("{kind} atom controls o reads o"), ""));
    }
}

#[test]
fn an_event_is_read_or_set_in_every_round() {
    let with = |commands: &str| model("e : event", "atom controls e", commands);
    for commands in [
        "",
        "[] a' -> e? := true [] ~a' ->",
        "[] a' -> e? := true [] default ->",
        "[] go? -> e? := false",
        "[] n' = 0 -> e? := true [] n' = 2 -> e? := false",
        "[] v' != 12345678901234 -> e? := true",
    ] {
        assert_refused(&with(commands), UNSET_EVENT);
    }
    for commands in [
        "[] true -> e? := nondet",
        "[] go? -> e? := a' [] default -> e? := false",
        "[] go? -> e? := true [] ~go? -> e? := false",
        "[] n' < 2 -> e? := true [] n' = 2 & k' = p -> e? := a' [] k' = q -> e? := false",
    ] {
        load(&with(commands));
    }
    let row = model("e : array (0..1) of event", "atom controls e", "[] true -> e[0]? := a'");
    assert_refused(&row, UNSET_EVENT);
}

#[test]
fn only_names_that_are_there_are_hidden_or_renamed() {
    let cell = "module C interface o : array (0..1) of bool private h : bool
                atom controls o, h update endatom endmodule";
    for composition in [
        "hide p in C endhide",
        "hide h in C endhide",
        "hide o[2] in C endhide",
        "hide o in C[o := p] endhide",
        "hide o in hide o in C endhide endhide",
        "C[p := o]",
        "C[h := g]",
        "C[o[0], o[2] := p, q]",
    ] {
        assert_refused(&format!("{cell} M := {composition}"), NO_SUCH_VARIABLE);
    }
}

#[test]
fn a_name_has_one_define() {
    for text in ["const N = 1 module M endmodule", "#define N 1\nmodule M endmodule"] {
        for (second, settings) in [("3", Settings::default()), ("2", mocha())] {
            let defines = ["2", second].map(|value| ("N".to_owned(), value.to_owned())).into();
            let loaded = Loaded::new(&[("m.rm", text)], None, Settings { defines, ..settings });
            assert_eq!(loaded.codes(), [REPEATED_DEFINE]);
            assert!(loaded.diagnostics[0].is_error());
        }
    }
}

const LIBRARY: &str = "const limit = 2 type phase : {idle, busy} const start = idle
    def top = 3 def over(v) = v > limit def full(v) = v = top def rests(s) = idle = s
    def begins(s) = s = start def raised = flag";

#[test]
fn a_name_in_a_def_means_what_it_does_in_its_own_file() {
    for (guard, meaning) in [
        ("over(x)", "x > 2"),
        ("over(limit)", "limit > 2"),
        ("full(x)", "x = 3"),
        ("rests(s)", "idle = s"),
        ("begins(s)", "s = idle"),
        ("raised", "flag"),
        ("x > limit", "x > limit"),
    ] {
        let inputs = "x, limit, top : (0..3); s, idle, start : phase; flag : bool";
        let module = guarded(inputs, "x, limit, top, s, start, flag", guard);
        for head in ["import \"library.rm\"", LIBRARY] {
            let files = [("m.rm", &*format!("{head}\n{module}")), ("library.rm", LIBRARY)];
            // The atom does not read the variable `idle`, so this is the value.
            let module = Loaded::new(&files, Some("M"), Settings::default()).clean();
            let Guard::When(checked) = &module.atoms[0].update[0].guard else { panic!("{guard}") };
            assert_eq!(print::expr(&module, checked), meaning);
        }
    }
}

#[test]
fn a_variable_does_not_hide_a_name_of_a_property_file() {
    let model = format!("{LIBRARY}\n{}", guarded("x, limit, cap : (0..3)", "x", "true"));
    let codes = |text: &str| property_codes(&model, text, Settings::default());
    assert_eq!(codes("const cap = 2; def above(v) = v > cap; inv above(x);"), [DUPLICATE]);
    assert_eq!(codes("def cap = 2; inv x < cap;"), [DUPLICATE]);
    assert_eq!(codes("def cap(v) = v < 2; inv cap(cap);"), [""; 0]);
    // The model's `def` has the constant, and the property has the variable.
    assert_eq!(codes("inv over((0 : (0..1)));"), [OUT_OF_RANGE]);
    assert_eq!(codes("inv limit[0];"), [BAD_INDEX]);
}

#[test]
fn outputs_that_are_left_to_chance_are_named() {
    let free = |lists: &str, commands: &str| {
        let outputs = "o : bool; t : array (0..1) of bool private h : bool";
        free_outputs(&load(&model(outputs, &format!("atom controls o, t, h {lists}"), commands)))
    };
    assert_eq!(free("", ""), ["o", "t"]);
    assert_eq!(free("reads t", "[] a' -> o' := true"), ["o"]);
    assert_eq!(free("reads o, t", "[] a' -> t'[1] := nondet; h' := nondet"), ["t[1]"]);
    assert_eq!(free("reads t", "[] a' -> o' := true [] ~a' -> o' := false"), [""; 0]);
    assert_eq!(free("reads o, t", "[] a' & ~a' -> o' := nondet"), [""; 0]);
}
