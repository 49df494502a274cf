//! Constants, parameters, indexed composition, quantifiers and definitions.

use refine_lang::diagnostic::codes;
use refine_lang::model::{Guard, Module};
use refine_lang::{Settings, compose, print};

use crate::composition::{PARTS, composed};
use crate::support::*;

const RING: &str = "Ring(n) := for k in (0..n-1) : Delay[i, o := p[k], p[(k + 1) % n]] endfor\n";

fn observables(module: &Module) -> Vec<String> {
    declarations(module).into_iter().filter(|line| !line.starts_with("private")).collect()
}

fn guard_text(text: &str) -> String {
    let module = load(text);
    match &module.atoms[0].update[0].guard {
        Guard::When(guard) => print::expr(&module, guard),
        Guard::Default => "default".to_owned(),
    }
}

#[test]
fn the_elements_of_a_ring_make_one_array() {
    let ring = composed(&format!("{RING} M := Ring(3)"));
    assert_eq!(observables(&ring), ["interface p : array (0..2) of bool"]);
    assert_eq!(names(&ring, &ring.atoms[2].controls), ["M/Ring/Delay.3/s", "p[0]"]);
    assert_eq!(names(&ring, &ring.atoms[2].reads), ["M/Ring/Delay.3/s", "p[2]"]);
    let watcher = load("module M external p : array (0..2) of bool endmodule");
    assert_eq!(observables(&compose(&watcher, &ring).unwrap()), observables(&ring));
}

#[test]
fn elements_of_different_classes_stay_apart() {
    let chain = "Chain := for k in (0..1) : Wire[i, o := p[k], p[k + 1]] endfor";
    assert_eq!(
        declarations(&composed(&format!("{chain} M := Chain"))),
        ["external p[0] : bool", "interface p[1] : bool", "interface p[2] : bool"]
    );
    assert_eq!(
        declarations(&composed(&format!("{chain} M := hide p in Chain endhide"))),
        ["external p : array (0..0) of bool", "private M/p[1] : bool", "private M/p[2] : bool"]
    );
}

#[test]
fn an_array_is_hidden_and_renamed_whole_or_by_element() {
    let hidden = composed(&format!("{RING} M := hide p in Ring(2) endhide"));
    assert!(declarations(&hidden).contains(&"private M/p : array (0..1) of bool".to_owned()));
    let renamed = composed(&format!("{RING} M := Ring(2)[p := q[0]] || Ring(2)[p := q[1]]"));
    assert_eq!(observables(&renamed), ["interface q : array (0..1) of array (0..1) of bool"]);
    let split = composed(&format!("{RING} M := hide p[0] in Ring(3)[p[2] := last] endhide"));
    assert_eq!(observables(&split), ["interface p[1] : bool", "interface last : bool"]);
}

#[test]
fn elements_take_the_shape_that_a_module_declares() {
    let module = composed(
        "type side : {left, right}
         module Sink external v : bitvector 2; s : array side of bool endmodule
         M := Sink || for k in (0..1) : Wire[o := v[k]] endfor || for k in side : Wire[o := s[k]] endfor",
    );
    assert_eq!(
        observables(&module),
        [
            "interface v : bitvector 2",
            "interface s : array {left, right} of bool",
            "external i : bool"
        ]
    );
}

#[test]
fn a_bitvector_with_a_replaced_bit_is_no_bitvector() {
    let module = composed(
        "module Word external v : bitvector 2; x, y : (0..2) endmodule
         M := (Word[v[0], x := a, v[0]])[v[1], y := b, v[1]]",
    );
    assert_eq!(declarations(&module)[2..], ["external v[0] : (0..2)", "external v[1] : (0..2)"]);
}

#[test]
fn a_recursion_builds_a_tree_of_any_depth() {
    let text = format!(
        "{PARTS}
         module Xor external l, r : bool interface o : bool
           atom controls o awaits l, r init update [] true -> o' := l' ^ r' endatom
         endmodule
         Tree(d) := if d = 0 then Delay
                    else hide l, r in Tree(d - 1)[o := l] || Tree(d - 1)[o := r] || Xor endhide fi"
    );
    let tree = Loaded::new(&[("t.rm", &text)], Some("Tree(4)"), Settings::default()).clean();
    assert_eq!((tree.name.as_str(), tree.atoms.len()), ("Tree", 31));
    assert!(tree.vars.iter().any(|var| var.name == "Tree/Tree.2/Tree.1/Tree.1/Tree.2/Delay/s"));
}

#[test]
fn parameters_reach_types_declarations_and_commands() {
    let module = load(
        "type mode : {up, down}
         module Counter(k, max, way) interface c[k] : (0..max)
           def step = if way = up then 1 else -1 fi
           atom controls c reads c[k] update [] tick: true -> c'[k] := c[k] + step endatom
         endmodule
         M := Counter(0, 3, up) || Counter(1, 3, down)",
    );
    assert_eq!(declarations(&module), ["interface c : array (0..1) of (0..3)"]);
    let text = print::module(&module);
    assert!(text.contains("[] tick: true -> c'[0] := c[0] + 1"), "{text}");
    assert!(text.contains("[] tick: true -> c'[1] := c[1] + 3"), "{text}");
}

#[test]
fn a_const_is_overridden_and_later_ones_follow() {
    let text = "const N = 4 const HALF = N/2
                #define K 8
                module M external x : (0..HALF); y : (0..$K/2) endmodule";
    let load = |settings| declarations(&Loaded::new(&[("m.rm", text)], None, settings).clean());
    assert_eq!(load(Settings::default()), ["external x : (0..2)", "external y : (0..4)"]);
    assert_eq!(load(defining("N", "2 * 5"))[0], "external x : (0..5)");
    assert_eq!(load(defining("K", "2"))[1], "external y : (0..1)");
}

#[test]
fn quantifiers_and_definitions_are_written_out() {
    let inputs = "a : array (0..2) of bool; x : (0..2)";
    let defs = "def any(v, n) = if n < 0 then false else any(v, n - 1) | v[n] fi
                def twice(x) = x + x
                def clash(i) = exists j in (0..2) : j != i & a[j]\n";
    for (guard, expected) in [
        (
            "forall i in (0..2) : a[i] => x = i",
            "(a[0] => x = 0) & (a[1] => x = 1) & (a[2] => x = 2)",
        ),
        ("exists i in (1..2) : a[(i + 1) % 3]", "a[2] | a[0]"),
        ("exists i in (1..0) : a[i]", "false"),
        ("forall i in (1..0) : a[i]", "true"),
        ("any(a, 2)", "a[0] | a[1] | a[2]"),
        ("twice(x + 1) = 0", "x + 1 + (x + 1) = 0"),
        ("exists j in (0..0) : clash(j)", "a[1] | a[2]"),
    ] {
        assert_eq!(guard_text(&format!("{defs}{}", guarded(inputs, "a, x", guard))), expected);
    }
}

#[test]
fn a_prime_passes_through_a_parameter() {
    let text = "def rises(v) = ~v & v'
        module M external a : array (0..1) of bool interface o : bool
          atom controls o reads a awaits a update [] rises(a[1]) -> endatom endmodule";
    assert_eq!(guard_text(text), "~a[1] & a'[1]");
}

#[test]
fn the_new_keywords_stay_usable_as_names() {
    for name in ["in", "inc", "next", "const", "def", "import", "exists", "for", "endfor", "wait"] {
        let module = load(&format!(
            "type {name} : {{{name}, other}}
             module {name} interface {name} : bool; s : {name}
               atom {name} controls {name}, s reads {name}
                 update [] {name} -> {name}' := ~{name}; s' := {name} [] {name} ->
               endatom
             endmodule
             M := hide {name} in {name}[s := t] endhide"
        ));
        assert_eq!(declarations(&module)[0], format!("private M/{name} : bool"));
    }
}

#[test]
fn an_import_brings_in_names_that_keep_their_own_scope() {
    let files = [
        ("top/m.rm", "import \"lib/a.rm\" import \"lib/b.rm\" const OWN = 1 M := A || B"),
        ("top/lib/a.rm", "import \"base.rm\" A := Base(W)[x := a]"),
        ("top/lib/b.rm", "import \"../lib/base.rm\" B := Base(1)[x := b]"),
        ("top/lib/base.rm", "const W = 2 module Base(n) external x : (0..n) endmodule"),
        ("top/lib/../lib/base.rm", "const W = 2 module Base(n) external x : (0..n) endmodule"),
    ];
    let module = Loaded::new(&files, None, defining("W", "5")).clean();
    assert_eq!(declarations(&module), ["external a : (0..5)", "external b : (0..1)"]);
    let leaky = [files[0], files[1], ("top/lib/b.rm", "type t : (0..OWN)"), files[3]];
    assert_eq!(Loaded::new(&leaky, None, Settings::default()).codes(), [codes::UNKNOWN_NAME]);
}
