//! `refine verify`.

use std::fs;

use serde_json::Value;

use crate::harness::{Ran, on_models, rows, run_in};

/// `n` stays at 0 as long as it likes, is 1 for one round, and then stays at 2.
pub const STEPS: &str = "module M interface n : (0..2); go : bool
  lazy atom First controls go reads go
    init [] true -> go' := false update [] true -> go' := true endatom
  atom controls n reads n, go init [] true -> n' := 0 update [] go & n != 2 -> n' := n + 1 endatom
  endmodule";

/// A coin is tossed in each round. One guesser sees it first, and the other does not.
const GUESS: &str = "module M external coin : bool interface peek, blind : bool; hit : event
  atom Peeker controls peek awaits coin
    init [] true -> peek' := coin' update [] true -> peek' := nondet endatom
  atom Blind controls blind init update [] true -> blind' := nondet endatom
  atom Judge controls hit reads hit awaits blind, coin update [] blind' = coin' -> hit! endatom
  endmodule";

pub fn verify(model: &str, properties: impl AsRef<[u8]>, rest: &str) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("m.rm"), model).unwrap();
    fs::write(folder.path().join("m.spec"), properties).unwrap();
    run_in(folder.path(), &format!("verify m.rm m.spec --json {rest}"))
}

fn verdicts(object: &Value) -> Vec<&str> {
    let results = object["results"].as_array().unwrap_or_else(|| panic!("{object}"));
    results.iter().map(|result| result["verdict"].as_str().unwrap()).collect()
}

fn assert_verdicts(model: &str, cases: &[(&str, &str)]) {
    for (properties, verdict) in cases {
        assert_eq!(verdicts(&verify(model, properties, "").json()), [*verdict], "{properties}");
    }
}

#[test]
fn reports() {
    let names = ["", "strong_enough", "done", "served", "together", "alone", "vacuous"];
    let shown = names.map(|name| {
        let call = format!("verify spool.rm spool.spec {name}");
        let Ran { stdout, stderr, .. } = on_models(&call);
        format!("$ refine {}\n{stderr}{stdout}", call.trim_end())
    });
    insta::assert_snapshot!(shown.join("\n"));
}

#[test]
fn eventually_always_is_not_eventually_inevitably_always() {
    let cases = [
        ("ltl F G n != 1;", "holds"),
        ("ctlstar A F G n != 1;", "holds"),
        ("ctlstar A F A G n != 1;", "fails"),
        ("ctl AF AG n != 1;", "fails"),
        ("ctl AF AG n != 1 with fair atom First;", "holds"),
    ];
    assert_verdicts(STEPS, &cases);
}

#[test]
fn a_team_knows_only_what_it_awaits() {
    let cases = [
        ("atl <<Peeker>> G peek = coin;", "holds"),
        ("atl <<Blind>> X blind = coin;", "fails"),
        ("atl [[Blind]] X blind != coin;", "holds"),
        ("atl <<Blind>> F hit?;", "fails"),
        ("atl E F hit?;", "holds"),
        ("atl <<Peeker>> X peek = blind;", "fails"),
        ("atl <<Peeker, Blind>> X peek = blind;", "holds"),
        ("atl <<Peeker, Blind>> X blind = coin;", "holds"),
        ("atl <<>> X hit? | [[]] X hit?;", "holds"),
    ];
    assert_verdicts(GUESS, &cases);
}

#[test]
fn a_position_has_one_choice_whatever_events_led_to_it() {
    let model = "module M interface e : event; n : (0..2); b : bool
      atom controls e update [] true -> e? := nondet endatom atom Team controls n update endatom
      atom controls b update endatom endmodule";
    let object = verify(model, "atl <<Team>> G (b | ~b); ctl EX e?;", "").json();
    let choices = object["results"][0]["witness"]["choices"].as_array().unwrap();
    let positions: Vec<String> = choices.iter().map(|choice| choice["at"].to_string()).collect();
    assert_eq!(positions, ["[]", "[\"b = true\"]"]);
}

#[test]
fn operators_group_as_documented() {
    let cases = [
        ("inv TRUE | FALSE & FALSE;", "holds"),
        ("inv (true | false & false) = true;", "holds"),
        ("atl A G n = 0 | n = 0;", "holds"),
        ("atl A (n = 0 | n = 1 W n = 2);", "holds"),
        ("ctl E [n = 0 U n = 1];", "holds"),
        ("atl A N ~n = 2;", "holds"),
        ("ctl n = 1 ~> n = 2;", "holds"),
        ("const N = 2 def last = n = N ltl G (N - 1 = n => X last);", "holds"),
        ("ctl forall i in (0..2) : EF n = i;", "holds"),
        ("ctl exists i in (0..2) : AG n = i;", "fails"),
        ("mu mu X : n = 2 | EX X;", "holds"),
    ];
    assert_verdicts(STEPS, &cases);
    let named_like_operators = "module M external A, E, F, R : bool endmodule";
    assert_verdicts(named_like_operators, &[("atl E (E U F) | A | ~A & E F R;", "holds")]);
}

#[test]
fn mixed_operators_are_refused_or_bind_as_in_mocha() {
    let model = "module M external a, b, c : bool endmodule";
    let readings = [
        ("a => b <=> c", "a => (b <=> c)"),
        ("a <=> b => c", "(a <=> b) => c"),
        ("a => b => c", "(a => b) => c"),
        ("a ^ b & c", "a ^ (b & c)"),
        ("a & b ^ c", "(a & b) ^ c"),
        ("a ^ b | c", "a ^ (b | c)"),
        ("a | b ^ c", "(a | b) ^ c"),
        ("c ^ a | b & c <=> a => b => c <=> a", "(((c ^ (a | (b & c))) <=> a) => b) => (c <=> a)"),
    ];
    for (mixed, meant) in readings {
        // With `=` the brackets hold expressions, and with `<=>` formulas.
        for same in ["<=>", "="] {
            let property = format!("inv ({mixed}) {same} ({meant});");
            let refused = verify(model, &property, "").json();
            assert_eq!(refused["diagnostics"][0]["code"], "lang::precedence", "{property}");
            assert_eq!(
                verdicts(&verify(model, &property, "--mocha").json()),
                ["holds"],
                "{property}"
            );
        }
    }
    assert_verdicts(
        model,
        &[("inv (a ^ b <=> c | a & b) <=> ((a ^ b) <=> (c | (a & b)));", "holds")],
    );
}

#[test]
fn a_def_of_the_model_groups_as_in_the_model() {
    let model = "def p = a | b & c module M external a, b, c : bool endmodule";
    assert_eq!(verdicts(&verify(model, "inv p => c;", "--mocha").json()), ["holds"]);
    assert_eq!(verify(model, "inv p => c;", "").code, 2);
}

#[test]
fn what_cannot_be_checked_soundly_is_refused_with_its_place() {
    let cases = [
        ("fair n = 1; ltl G n = 0;", "property::no-fair-run"),
        ("fair atom First; atl <<First>> F n = 2;", "property::fairness"),
        ("mu mu Z : EX Z with fair go;", "property::fairness"),
        ("inv go with fair go;", "property::fairness"),
        ("mu mu Z : ~EX Z;", "property::not-monotone"),
        ("mu nu Z : (Z <=> go);", "property::not-monotone"),
        ("mu nu Z : (Z => go);", "property::not-monotone"),
        ("ctl A F G go;", "property::logic"),
        ("ltl F A G go;", "property::logic"),
        ("ctlstar <<First>> F go;", "property::logic"),
        ("inv G go;", "property::logic"),
        ("inv go';", "property::logic"),
        ("ltl go => go U n = 2;", "lang::precedence"),
        ("inv go => go => go;", "lang::precedence"),
        ("atl <<Frist>> F go;", "lang::unknown-name"),
        ("inv n = 3;", "lang::out-of-range"),
        ("invv go;", "lang::syntax"),
        ("inv \"a\" go inv \"b\" go;", "lang::syntax"),
        ("module M endmodule", "lang::syntax"),
    ];
    for (properties, code) in cases {
        let error = &verify(STEPS, properties, "").json()["diagnostics"][0];
        assert_eq!((&error["code"], &error["line"]), (&code.into(), &1.into()), "{properties}");
    }
    for (properties, names) in
        [("", ""), ("fair go; -- inv go;", ""), ("inv \"a\" go;", "b"), ("inv go;", "inv1")]
    {
        let object = verify(STEPS, properties, names).json();
        assert_eq!(object["diagnostics"][0]["code"], "property::unknown");
    }
}

#[test]
fn formulas_beyond_the_limits_are_refused() {
    let deep = format!("ltl {}go{};", "G (".repeat(5000), ")".repeat(5000));
    let wide = "ltl exists i in (0..19) : G ~w[i];".to_owned();
    let model = "module M external go : bool; w : bitvector 20 endmodule";
    for properties in [deep, wide] {
        assert_eq!(verify(model, properties, "").json()["diagnostics"][0]["code"], "lang::limit");
    }
}

#[test]
fn eighty_properties_share_one_system_and_any_failure_counts() {
    let true_ones =
        ["inv n != 1 | go;", "ctl EF n = 2;", "ltl G (n = 1 => X n = 2);", "reachable n = 2;"];
    for (at, failure) in [(0, "inv n != 2;"), (41, "ltl F go;"), (79, "step n' = n;")] {
        let line = |line: usize| if line == at { failure } else { true_ones[line % 4] };
        let ran = verify(STEPS, (0..80).map(line).collect::<String>(), "");
        let object = ran.json();
        let expected: Vec<_> = (0..80).map(|n| if n == at { "fails" } else { "holds" }).collect();
        assert_eq!((ran.code, verdicts(&object)), (1, expected));
        assert_eq!(object["stats"]["systems"], 1);
    }
}

#[test]
fn the_suggested_fairness_can_be_pasted() {
    let result = &verify(STEPS, "ltl F n = 2;", "").json()["results"][0];
    assert_eq!(result["counterexample"]["loop"], 1);
    let advice = &result["advice"][0];
    assert_eq!(advice["suffices"], true);
    assert_eq!(advice["missing"], serde_json::json!(["fair atom First;"]));
    assert_verdicts(STEPS, &[("fair atom First; ltl F n = 2;", "holds")]);
}

#[test]
fn names_match_in_latin_1_and_in_utf_8() {
    let latin_1: &[u8] = b"-- caf\xe9\r\ninv \"s\xfbret\xe9\" n != 2;\r\ninv \"other\" TRUE;\r\n";
    let with_mark = "\u{feff}inv \"sûreté\" n != 2;\ninv \"other\" TRUE;";
    for file in [latin_1, with_mark.as_bytes()] {
        assert_eq!(verdicts(&verify(STEPS, file, "sûreté").json()), ["fails"]);
    }
    let alike = verify(STEPS, b"inv \"\xe9\" TRUE; inv \"\xe8\" FALSE;", "é");
    assert!(alike.code == 2 && alike.stderr.contains("UTF-8"), "{}", alike.stderr);
}

#[test]
fn a_limit_keeps_the_verdicts_that_were_found() {
    let model = "module M interface n : bitvector 60
      atom controls n reads n
      init [] true -> n' := 0 update [] true -> n' := n + 1 endatom endmodule";
    let ran = verify(model, "inductive n >= 0; ctl AF n[59];", "--timeout 2");
    assert_eq!((ran.code, verdicts(&ran.json())), (3, vec!["holds", "unknown"]));
}

#[test]
fn mochas_property_files_give_mochas_results() {
    let Some(mocha) = crate::needs::shared("mocha") else { return };
    let mut rows = rows(&mocha.join("expected.tsv"));
    rows.retain(|row| row[0].starts_with("verify"));
    assert!(rows.len() >= 5);
    for (row, engine) in rows.iter().flat_map(|row| ["auto", "sat"].map(|engine| (row, engine))) {
        let result =
            &run_in(&mocha, &format!("{} --json --engine {engine}", row[0])).json()["results"][0];
        let found = match result["counterexample"]["trace"].as_array() {
            Some(trace) => format!("fails {}", trace.len() - 1),
            None => result["verdict"].as_str().unwrap().to_owned(),
        };
        assert_eq!(found, row[1], "{} with {engine}", row[0]);
    }
}
