//! Oversized input is refused with its limit named, and large honest input loads.

use refine_lang::Settings;
use refine_lang::limits::{self, Limit};
use refine_lang::model::{Expr, Guard};

use crate::composition::PARTS;
use crate::support::*;

fn with_guard(guard: &str) -> String {
    guarded("a : bool; x : (0..3)", "a, x", guard)
}

fn with_input(ty: &str) -> String {
    format!("module M external a : {ty} endmodule")
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|at| line(at) + "\n").collect()
}

fn doubling(leaf: &str) -> String {
    format!("{leaf}\n{}M := D60", lines(60, |at| format!("D{} := D{at} || D{at}", at + 1)))
}

#[track_caller]
fn assert_exceeds(loaded: &Loaded, limit: Limit) {
    let shown = loaded.rendered();
    assert_eq!(loaded.diagnostics.len(), 1, "{shown}");
    assert!(shown.contains(&format!("limit of {} {}", limit.most, limit.what)), "{shown}");
    assert!(shown.len() < 2000 && loaded.module.is_none());
}

#[test]
fn deep_nesting_is_refused() {
    with_large_stack(|| {
        let many = |text: &str| text.repeat(100_000);
        for text in [
            with_guard(&format!("{}a{}", many("("), many(")"))),
            with_guard(&many("(")),
            with_guard(&format!("{}a", many("~"))),
            with_guard(&format!("{}x = 0", many("- "))),
            with_guard(&format!("{}x = 0", many("x + "))),
            with_guard(&format!("{}a", many("a <=> "))),
            with_guard(&many("if a then a else ")),
            with_guard(&many("a[")),
            with_guard(&many("exists i in bool : ")),
            format!("def f = {}f{} {}", "(".repeat(1000), ")".repeat(1000), with_guard("f")),
            with_input(&many("array (0..0) of ")),
            format!("M := {}", many("next(")),
            format!("M := {}", many("hide a in ")),
        ] {
            assert_exceeds(&Loaded::text(&text), limits::NESTING);
        }
    });
}

#[test]
fn each_other_limit_is_named() {
    with_large_stack(|| {
        let defines = lines(60, |at| format!("#define A{} $A{at} $A{at}", at + 1));
        let wide = "module D0 external a : array (0..9999) of bool endmodule";
        let wordy = with_guard(&["a"; 5000].join(" & ")).replace("module M", "module D0");
        for (text, limit) in [
            (format!("#define A0 x\n{defines}"), limits::TEXT),
            ("#foreach i = (0..1000000000)\n#endforeach".to_owned(), limits::REPEATS),
            ("#foreach i = (0..1)\n".repeat(100), limits::LOOP_NESTING),
            (with_input("(0..4294967296)"), limits::RANGE),
            (with_input("bitvector 65"), limits::WORD),
            (with_input(&format!("{}bool", "array (0..0) of ".repeat(17))), limits::DIMENSIONS),
            (with_input("array (0..999) of array (0..999) of bool"), limits::ARRAY),
            (doubling(wide), limits::SCALARS),
            (with_guard("forall i in (0..999999999) : a"), limits::TERMS),
            (
                format!(
                    "def f(n) = if n = 0 then a else f(n-1) & f(n-1) fi {}",
                    with_guard("f(40)")
                ),
                limits::TERMS,
            ),
            ("F(n) := F(n + 1) M := F(0)".to_owned(), limits::HIERARCHY),
            (doubling("module D0 endmodule"), limits::INSTANCES),
            (doubling(&wordy.replace("interface", "private")), limits::FLAT_SIZE),
        ] {
            assert_exceeds(&Loaded::text(&text), limit);
        }
        let chain: Vec<_> =
            (0..100).map(|at| (format!("{at}"), format!("import \"{}\"", at + 1))).collect();
        let chain: Vec<_> = chain.iter().map(|(name, text)| (&**name, &**text)).collect();
        assert_exceeds(&Loaded::new(&chain, None, Settings::default()), limits::IMPORT_NESTING);
    });
}

#[test]
fn what_is_just_within_a_limit_loads() {
    with_large_stack(|| {
        assert_eq!(load(&with_input("(0..4294967295)")).vars[0].sort.bits(), 32);
        assert_eq!(load(&with_input("array (0..99999) of bool")).vars.len(), 100_000);
        load(&guarded("v : bitvector 64", "v", "v + 1 = 18446744073709551615"));
        load(&with_guard(&format!("{}a{}", "if a then a else ".repeat(1990), " fi".repeat(1990))));
        load(&with_guard(&format!("{}x = 0", "x + ".repeat(1990))));
    });
}

#[test]
fn a_long_conjunction_becomes_a_shallow_tree() {
    fn depth(expr: &Expr) -> usize {
        1 + expr.operands().into_iter().map(depth).max().unwrap_or(0)
    }
    let module = load(&with_guard(&["a"; 5000].join(" & ")));
    assert!(matches!(&module.atoms[0].update[0].guard, Guard::When(guard) if depth(guard) == 14));
}

#[test]
fn ten_thousand_parts_and_hidden_names_load() {
    let hidden: Vec<String> = (1..=10_000).map(|at| format!("p{at}")).collect();
    let parts: Vec<String> =
        (0..10_000).map(|at| format!("Wire[i, o := p{at}, p{}]", at + 1)).collect();
    let module =
        load(&format!("{PARTS} M := hide {} in {} endhide", hidden.join(", "), parts.join(" || ")));
    assert_eq!((module.atoms.len(), module.vars.len()), (10_000, 10_001));
}
