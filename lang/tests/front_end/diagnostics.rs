//! Each diagnostic as the user sees it, below the text that causes it.

use refine_lang::diagnostic::codes;
use refine_lang::{Diagnostic, Settings, suggest};

use crate::support::*;

const WIRE: &str = "module Wire\n  external input : bool\n  interface output : bool\n  \
    atom controls output awaits input\n    init update [] true -> output' := input'\n  endatom\nendmodule\n";

/// A module `M` with one atom that has these lists and sections.
fn atom(rest: &str) -> String {
    format!(
        "module M\n  external a, b : bool; go : event; t : array (0..3) of bool; v : bitvector 2\n  \
         interface count : (0..3)\n  atom {rest}\n  endatom\nendmodule"
    )
}

fn commands(lines: &[&str]) -> String {
    let lines: String = lines.iter().map(|line| format!("\n      [] {line}")).collect();
    atom(&format!("controls count reads count, a, b, v, t[0] awaits go\n    update{lines}"))
}

fn process(members: &str) -> String {
    format!(
        "process M\n  external i : event\n  private n : int(0..3) = 0; m : {{A, B(v : bool)}} = A\n  \
         {members}\nendprocess"
    )
}

fn texts() -> Vec<(&'static str, String)> {
    let wired = |rest: &str| format!("{WIRE}{rest}");
    vec![
        ("unknown_directive", "#include \"other.rm\"".into()),
        ("unclosed_loop", "#foreach i = (0..3)\nmodule M endmodule".into()),
        ("undefined_paste", "#define SIZE 4\ntype t : (0..$SIZ)".into()),
        ("unclosed_comment", "module M /* endmodule".into()),
        ("typographic_prime", commands(&["a -> count’ := 0"])),
        ("control_character", "module M \u{1b}[31m endmodule".into()),
        ("slips_in_commands", commands(&[
            "a && b ->", "!a ->", "count == 0 ->", "a -> count := 0", "t[0]' ->",
            "a -> count' := if b then 1 else 2", "a -> count' := 0 count' := 1",
        ])),
        ("slips_in_several_items", "type t : (0..)\nmodule A\n  interface x : bool y : bool\n  \
            atom controls x raeds x update endatom\nendmodule\nB := A[x := ]\nC := A ||".into()),
        ("missing_endatom", atom("controls count update\n  atom controls a update")),
        ("keyword_as_name", "module M external init : bool endmodule".into()),
        ("jmocha", "module M is\n  interface x : bool\n  atom controls x init [] true -> x' := true".into()),
        ("infinite_types", "module M\n  external i : int; c : clock\nendmodule".into()),
        ("wait", atom("controls count update\n    wait [] true ->")),
        ("bad_types", "type state : {idle, idle}\ntype r : (1..3)\ntype s : bol\ntype d : (0..1/0)".into()),
        ("unknown_name", commands(&["cuont = 0 ->"])),
        ("path_or_division", "const A = 4\nconst B = 2\nconst C = A/B".into()),
        ("type_mismatches", commands(&["count ->", "a + b = 1 ->", "count = v ->", "a = 2 ->"])),
        ("indices", commands(&["a[0] ->", "v[2] ->", "t = t ->", "t[count] ->", "count * 2 = 0 ->"])),
        ("events", commands(&["go ->", "a? ->", "true -> count!"])),
        ("precedence", commands(&["a | b & a ->", "a => b => a ->"])),
        ("outside_the_range", commands(&["count < 4 ->", "true -> count' := 4", "count < 3 + 1 ->", "t[-1] ->"])),
        ("can_wrap", commands(&["count + 2 <= 3 ->", "count - 1 > 0 ->"])),
        ("sleeps_unread", "module M interface x : bool\n  lazy atom controls x update [] true -> x' := true endatom\nendmodule".into()),
        ("unset_event", "module M external a : bool interface e, f : event\n  atom controls e, f reads a update\n    \
            [] a -> e? := true\n  endatom\nendmodule".into()),
        ("access", atom("controls count awaits b\n    init [] b ->\n    update\n      [] b ->\n      \
            [] a' ->\n      [] count' = 0 ->\n      [] true -> a' := true")),
        ("event_not_read", "module M interface e : event\n  atom controls e update [] true -> e! endatom\nendmodule".into()),
        ("controllers", "module M\n  external a : bool\n  interface b : bool\n  atom controls a, b awaits b update endatom\n  \
            atom controls b update endatom\nendmodule".into()),
        ("no_controller", "module M interface t : array (0..1) of bool\n  atom controls t[0] update endatom\nendmodule".into()),
        ("repeats", commands(&["default ->", "default -> count' := 0; count' := 1"])),
        ("await_cycle", wired("M := Wire || Wire[input, output := output, input]")),
        ("interface_clash", wired("M := Wire || Wire[input := other]")),
        ("type_clash", wired("module Count external output : (0..3) endmodule\nM := Wire || Count")),
        ("renamings", wired("M := Wire[input, output := a]\nN := Wire[input, input := a, b]")),
        ("absent_names", wired("M := hide ouptut in Wire endhide\nN := Wire[other := a]")),
        ("hides_external", wired("M := hide input in Wire endhide")),
        ("unknown_module", wired("M := Wrie")),
        ("contains_itself", "A := B\nB := A".into()),
        ("arguments", "module Cell(i, n) endmodule\nM := Cell(1)".into()),
        ("within_an_instance", "module Cell(n) external x : (0..n - 2) endmodule\n\
            Row(n) := for i in (1..n) : Cell(i) endfor\nM := Row(3)".into()),
        ("within_a_loop", wired("module Sink external p : array (0..1) of bool endmodule\n\
            M := for i in (0..2) : Sink || Wire[output := p[i]] endfor")),
        ("within_a_def", format!("def full = count = 3 & t[1]\n{}", commands(&["full ->"]))),
        ("initial_values", "process M\n  external a : bool = true\n  private n : int(0..3); t : timer = true\nendprocess".into()),
        ("initial_value_of_an_atom", "module M private a : bool = true\n  atom controls a update endatom\nendmodule".into()),
        ("fields", process("action a { n := m.w }\n  action b { m := B }\n  action c when n.v = 0 { }")),
        ("breaks_down", process("private small : int(0..1) = 2")),
        ("not_in_process", process("action a when n' = 0 { }\n  action b when i? { }")),
        ("handlers", process("on n { }\n  on i(x) { }\n  action a { i! }")),
        ("shared_in_a_handler", process("shared x : bool = false\n  on i { x := true }")),
        ("shared_differently", "process A shared x : bool = false endprocess\nprocess B shared x : bool = true endprocess\nM := A || B".into()),
        ("recursive_procedure", process("proc ping { pong }\n  proc pong { ping }\n  action a { ping }")),
        ("handler_cycle", "process Echo\n  external ask : event\n  interface tell : event\n  on ask { tell! }\nendprocess\n\
            M := Echo || Echo[ask, tell := tell, ask]".into()),
        ("slips_in_a_process", process("action a { n = 1 }\n  action b { while n < 3 { n := n + 1 } }\n  action c { n := 1;; }")),
        ("missing_endprocess", "process P\n  action a { }\nM := P".into()),
        ("within_the_library", "import \"std/channels.rm\"\nM := Fifo(bool, 0)".into()),
        ("limit", "type word : bitvector 128".into()),
        ("missing_import", "import \"nowhere.rm\"".into()),
        ("import_cycle", "import \"m.rm\"".into()),
        ("which_module", "module A endmodule\nmodule B endmodule".into()),
    ]
}

fn cases() -> Vec<(&'static str, String, Loaded)> {
    let case = |name, text: String, settings| {
        let loaded = Loaded::new(&[("m.rm", &text)], None, settings);
        (name, text, loaded)
    };
    let plain = texts().into_iter().map(|(name, text)| case(name, text, Settings::default()));
    let defines = ["2", "3"].map(|value| ("N".into(), value.into())).into();
    let twice = Settings { defines, ..Settings::default() };
    let special = [
        case("as_mocha", commands(&["a | b & count < 4 ->"]), mocha()),
        case("unused_define", "const SIZE = 1\nmodule M endmodule".into(), defining("size", "2")),
        case("repeated_define", "const N = 1\nmodule M endmodule".into(), twice),
        case("bad_define", "const SIZE = 1\nmodule M endmodule".into(), defining("SIZE", "two")),
    ];
    let proof = |(name, lemmas): (&'static str, &str)| {
        let text = format!("module M endmodule\n{lemmas}");
        let mut loader = loader(&[("m.rm", &text)], Settings::default());
        loader.lemmas("m.rm".as_ref());
        (name, text, Loaded::by(loader, "m.rm", None))
    };
    let proofs = [
        ("unknown_lemma", "lemma first: M refines M\nlemma second: M refines M by hiding frist"),
        ("circular_lemma", "lemma a: M refines M by hiding b\nlemma b: M refines M by hiding a"),
        ("no_observable", "lemma empty: M refines M"),
        ("induction", "lemma all: M refines M by induction on n"),
    ];
    plain.chain(special).chain(proofs.map(proof)).collect()
}

#[test]
fn diagnostics_read_well() {
    for (name, text, loaded) in cases() {
        let text = text.replace('\u{1b}', "<ESC>");
        insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
            insta::assert_snapshot!(name, format!("{text}\n\n{}", loaded.rendered()));
        });
    }
}

#[test]
fn every_code_has_a_snapshot() {
    let mut shown: Vec<&str> = cases().iter().flat_map(|(_, _, loaded)| loaded.codes()).collect();
    shown.extend(crate::formatting::refused(b"-- \xe9").codes());
    // Only the linter shows this one.
    shown.push(codes::WRAPPED);
    let missing: Vec<_> = codes::ALL.iter().filter(|code| !shown.contains(code)).collect();
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn a_huge_line_is_shown_in_excerpts_with_true_columns() {
    let padding = " ".repeat(1_000_000);
    let shown = Loaded::text(&format!("module M external a,{padding}a{padding}: bool endmodule"))
        .rendered();
    assert!(shown.contains("m.rm:1:1000021") && shown.contains("m.rm:1:19"), "{shown}");
    assert!(shown.len() < 2000);
}

#[test]
fn stray_characters_are_reported_once_a_line() {
    assert_eq!(
        Loaded::text("module préféré\nexternal été : bool endmodule").codes(),
        [codes::CHARACTER; 2]
    );
}

#[test]
fn a_loop_repeats_no_error() {
    let text = commands(&["true ->\n#foreach i = (0..999)\n [] nothing ->\n#endforeach"]);
    assert_eq!(Loaded::text(&text).codes(), [codes::UNKNOWN_NAME]);
}

#[test]
fn colour_is_only_used_on_request() {
    let error = Diagnostic::error("x::y", "bad \u{1b}[2J");
    assert!(!error.render(&Default::default(), false).contains('\u{1b}'));
    let coloured = error.render(&Default::default(), true);
    assert!(coloured.contains('\u{1b}') && !coloured.contains("\u{1b}[2J"));
}

#[test]
fn only_near_names_are_suggested() {
    let known = ["request", "grant", "x", "Pc"];
    assert_eq!(suggest("reqeust", known), Some("request"));
    assert_eq!(suggest("pc", known), Some("Pc"));
    assert_eq!(suggest("y", known), None);
    assert_eq!(suggest("release", known), None);
}
