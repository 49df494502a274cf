//! `refine prove` on lemmas by induction: what "for every size" rests on.

use serde_json::{Value, json};

use crate::harness::{folder, run_in};
use crate::proofs::{column, on_text};

const COPY: &str = "module Copy external from : bool interface x : bool
  atom controls x awaits from init update [] true -> x' := from' endatom endmodule
module High interface x : bool
  atom controls x init update [] true -> x' := true endatom endmodule\n";

fn prove(text: &str) -> Value {
    on_text(&format!("{COPY}{text}"), "prove proof.rm --json").json()
}

fn lemma<'a>(object: &'a Value, name: &str) -> &'a Value {
    let results = object["results"].as_array().unwrap_or_else(|| panic!("{object}"));
    results.iter().find(|result| result["name"] == name).unwrap()
}

fn assert_refused(text: &str, code: &str, words: &str) {
    let object = prove(text);
    let errors = object["diagnostics"].as_array().unwrap_or_else(|| panic!("{text}: {object}"));
    let error = errors.iter().find(|error| error["code"] == code);
    let error = error.unwrap_or_else(|| panic!("{text}: {object}"));
    assert_eq!(object["verdict"], "error", "{text}");
    assert!(error["line"].is_u64() && error["help"].is_string(), "{text}");
    assert!(error.to_string().contains(words), "{text}: {error}");
}

#[test]
fn the_past_faults_prove_nothing() {
    let on_faults = |line: &str| run_in(&folder("tests/faults-table"), line).json();
    assert_eq!(lemma(&on_faults("prove induction-hide.rm --json"), "one")["verdict"], "unknown");
    assert_eq!(
        on_faults("prove induction-no-base.rm --json")["diagnostics"][0]["code"],
        "lang::induction"
    );
}

#[test]
fn a_recursion_that_may_not_end_is_refused() {
    let recursions = [
        ("Net(n - 1)", "never end, for n = 0"),
        ("if false then Low else Net(n - 1) fi", "never end, for n = 0"),
        ("if n = n + 1 then Low else Net(n - 1) fi", "never end, for n = 0"),
        ("if n = 0 then Low else Net(n) fi", "never end, for n = 1"),
        ("if n = 0 then Low else Net(n + 1) fi", "never end, for n = 1"),
        ("if n = 0 then Low else Net(n - 2) fi", "never end, for n = 1"),
        ("if n = 0 then Low else Net(3) fi", "never end, for n = 1"),
        ("if n = 0 then Low else Net(n - n / 2) fi", "never end, for n = 1"),
        ("if n = 0 then Low else if n = 5000 then Net(n) else Net(n / 2) fi fi", "for large n"),
        ("if n < 1000000 then Low else Net(2 * n) fi", "for large n"),
        ("if n = 0 then Low else Net(if n > 5000 then n else n - 1 fi) fi", "for large n"),
        ("if n = 0 then Low else for i in (0..0) : Net(n - i) endfor fi", "for n = 1"),
        ("if n <= 0 then Low else Net(n - 1 + (0 : (0..7))) fi", "cannot tell"),
    ];
    for (body, words) in recursions {
        let text = format!("Net(n) := {body} lemma all: Net(n) refines Low by induction on n");
        assert_refused(&text, "lang::induction", words);
    }
}

#[test]
fn a_lemma_names_the_sizes_that_it_covers() {
    let families = [
        ("Net(n) := if n = 0 then Low else Net(n - 1) fi", "Net(n)", "n", "n"),
        ("Net(n) := if n = 3 then Low else Net(n - 1) fi", "Net(n)", "n", "n >= 3"),
        ("Net(n) := if n = 3 then Low else Net(n - 1) fi", "Net(k + 3)", "k", "k"),
        ("Net(n) := if n <= 0 then Low else Net(n - 7) fi", "Net(2 * n)", "n", "n"),
        ("Net(n) := if n = 1 then Low else Net((n + 1) / 2) fi", "Net(n)", "n", "n >= 1"),
        ("Net(i, n) := if i = n then Low else Net(i + 1, n) fi", "Net(1, n)", "n", "n >= 1"),
        (
            "Net(low, high) := if low = high then Low else hide a, b in Copy[from := a]
               || Net(low, (low + high) / 2)[x := a] || Net((low + high) / 2 + 1, high)[x := b] endhide fi",
            "Net(0, n)",
            "n",
            "n",
        ),
        (
            "const Least = 2 def small(k) = k <= Least
             Net(n) := if small(n) then Low else if n % 2 = 0 then Net(n / 2) else Net(n - 1) fi fi",
            "Net(n)",
            "n",
            "n",
        ),
        (
            "Net(r, c) := if c > 0 then Net(r, c - 1) else if r = 1 then Low else Net(r - 1, 9) fi fi",
            "Net(a, b)",
            "a, b",
            "a >= 1, b",
        ),
        (
            "Net(n, odd) := if n = 0 then Low else if odd then Net(n - 1, ~odd) else Net(n, true) fi fi",
            "Net(n, first)",
            "n, first",
            "n, first in {false, true}",
        ),
        (
            "type side : {left, right}
             Net(n, s) := if n = 0 then Low else if s = left then Net(n, right) else Net(n - 1, left) fi fi",
            "Net(n, s)",
            "n, s",
            "n, s in {left, right}",
        ),
    ];
    for (text, imp, sizes, covered) in families {
        let object = prove(&format!("{text} lemma all: {imp} refines Low by induction on {sizes}"));
        let statement = format!("{imp} refines Low, for every {covered}");
        assert_eq!(lemma(&object, "all")["statement"], statement);
        assert_eq!(object["verdict"], "holds", "{text}");
    }
}

#[test]
fn a_network_that_is_missing_at_some_size_is_refused() {
    let networks = [
        // Only the smallest networks have `spare`, so two of them clash.
        (
            "Low || Low[x := spare]",
            "hide a, b in Net(n - 1)[x := a] || Net(n - 1)[x := b] || Low endhide",
            "lang::interface-clash",
            "`spare`",
        ),
        // The network awaits its input, and the invariant does not.
        ("Low || Copy[x := echo]", "Net(n - 1)[from := echo]", "lang::await-cycle", "`echo`"),
        ("Low || Low[x := t]", "Net(n - 1)[t := t[0]]", "lang::limit", "16 interfaces"),
        ("Low", "Net(n - 1, 0)", "lang::arguments", "1 argument"),
        ("Low", "if 6 / (n - 3) = 1 then Low else Net(n - 1) fi", "lang::arithmetic", "n = 3"),
        ("Low", "if n = typo then Low else Net(n - 1) fi", "lang::unknown-name", "`typo`"),
        ("Low", "Any[x := y]", "lang::induction", "does not have `x`"),
    ];
    for (base, step, code, words) in networks {
        let text = format!(
            "Net(n) := if n = 0 then {base} else {step} fi
             lemma all: Net(n) refines Low by induction on n"
        );
        assert_refused(&text, code, words);
    }
}

/// Each step feeds a high bit of the smaller network to `x`. The invariant lacks that bit, so around
/// the invariant the same text would leave it unhidden, and feed a low one.
#[test]
fn a_case_is_wired_as_the_network_is() {
    let steps = [
        "(hide t, old in Net(n - 1)[x := old] || Copy[from := t[0]] endhide) || Both",
        "hide u in (hide u, old in Net(n - 1)[x, t := old, u] || Copy[from := u[0]] endhide)
           || Both || Low[x := u[0]] endhide",
    ];
    for step in steps {
        let text = format!(
            "Both := Low[x := t[0]] || Low[x := t[1]]
             Net(n) := if n = 0 then Low || High[x := t[0]] || Low[x := t[1]] else {step} fi
             lemma all: Net(n) refines Low by induction on n invariant Low || Low[x := t[1]]
             lemma one: Net(1) refines Low by hiding all(1)"
        );
        let verdicts = json!(["holds", "fails", "holds", "unknown", "unknown", "unknown"]);
        assert_eq!(column(&prove(&text), "verdict"), verdicts, "{step}");
    }
}

#[test]
fn the_claim_itself_is_wired_as_the_network_is() {
    let object = prove(
        "Net(n) := if n = 0 then High[x := t[0]] || Low[x := t[1]] else Net(n - 1) fi
         lemma all: (hide t in Net(n) || Copy[from := t[0]] endhide) || Low[x := t[0]] refines Low
           by induction on n invariant Low[x := t[1]]",
    );
    assert_eq!(column(&object, "verdict"), json!(["holds", "holds", "fails", "unknown"]));
}

#[test]
fn a_network_may_show_more_than_the_invariant_and_not_the_same_at_all_sizes() {
    let object = prove(
        "Net(n) := if n = 0 then Low || Any[x := t[0]] || Any[x := t[1]]
           else (hide old, t in Net(n - 1)[x := old] || Copy[from := old] endhide) || High[x := t[0]] fi
         lemma all: Net(n) refines Low by induction on n
         lemma many: Net(40) refines Low by hiding all(40)",
    );
    assert_eq!(object["verdict"], "holds");
    assert_eq!(lemma(&object, "all")["premises"], json!(["all:1", "all:2", "all:3"]));
}

/// Each renaming makes the invariant's atom read one more variable, and that takes away some of the
/// behaviours that the network has.
#[test]
fn a_renaming_may_not_change_what_the_invariant_means() {
    let pairs = [
        (
            "atom controls x reads from init [] true -> x' := false update [] true -> x' := true",
            "atom controls x reads from init [] true -> x' := false update [] true ->",
            "from := x",
            "`x`",
        ),
        (
            "atom controls x reads x init [] true -> x' := false update [] true ->",
            "event atom controls x reads x, from awaits to init [] true -> x' := false
               update [] true -> x' := true",
            "from := to",
            "`to`",
        ),
    ];
    for (base, invariant, renaming, words) in pairs {
        let text = format!(
            "module Base external from, to : bool interface x : bool {base} endatom endmodule
             module Inv external from, to : bool interface x : bool {invariant} endatom endmodule
             Net(n) := if n = 0 then Base else Net(n - 1) fi
             lemma all: Net(n)[{renaming}] refines Low under trace by induction on n invariant Inv"
        );
        assert_refused(&text, "lang::induction", words);
    }
}

#[test]
fn a_ring_may_be_closed_around_the_invariant() {
    let object = prove(
        "module Delay external from : bool interface x : bool
           atom controls x reads from init [] true -> x' := false update [] true -> x' := from endatom
         endmodule
         Net(n) := if n = 0 then Delay else hide old in Net(n - 1)[x := old] || Copy[from := old] endhide fi
         lemma all: Net(n)[from := x] refines Low by induction on n invariant Delay
         lemma least: Net(0)[from := x] refines Low by hiding all(0)
         lemma nine: Net(9)[from := x] refines Low by hiding all(9)",
    );
    assert_eq!(object["verdict"], "holds", "{object}");
}

#[test]
fn a_size_is_not_mistaken_for_a_constant_of_its_name() {
    let object = prove(
        "const n = 0 def first = n = 0
         Net(n) := if n = 0 then Low else if first then High else Low fi fi
         lemma all: Net(n) refines Low by induction on n",
    );
    assert_eq!(column(&object, "verdict"), json!(["holds", "fails", "unknown"]));
}
