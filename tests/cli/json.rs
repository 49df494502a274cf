//! The fields that scripts rely on.

use serde_json::json;

use crate::harness::{on_cases, on_models};

#[test]
fn a_trace_has_every_variable_in_its_own_shape() {
    let object = on_models("check types.rm:Impl types.rm:Spec --json").json();
    let round = |regs: [u64; 2], mode: &str, count: u64, tick: bool| {
        json!({
            "regs": regs, "mode": mode, "tick": tick, "seen": [false, true],
            "Impl/count": count, "Impl/big": 1_u64 << 40,
        })
    };
    let trace = [
        round([0, 9], "off", 0, false),
        round([5, 9], "on", 1, true),
        round([10, 9], "on", 2, true),
    ];
    assert_eq!(object["counterexample"], json!({"shortest": true, "trace": trace}));
    assert_eq!(object["relation"], "stutter");
    assert_eq!(object["method"], "direct");
    assert_eq!(object["round"], 2);
}

#[test]
fn the_explanation_points_into_both_modules() {
    let object = on_cases("check same-round.rm:Impl same-round.rm:Spec --json").json();
    insta::assert_snapshot!(serde_json::to_string_pretty(&object["explanation"]).unwrap());
}

#[test]
fn a_lost_game_is_no_counterexample() {
    let call = "check early-choice.rm:Impl early-choice.rm:Spec --relation simulation --json";
    let object = on_cases(call).json();
    assert!(object.get("counterexample").is_none());
    let (play, answers) = (&object["game"]["play"], &object["game"]["answers"]);
    assert_eq!(play.as_array().unwrap().len(), answers.as_array().unwrap().len() + 1);
    assert_eq!(play[2]["shows"] == "coffee", answers[1]["Spec/wantsTea"] == true);
}

#[test]
fn a_count_beyond_64_bits_is_exact() {
    let object = on_models("reach counter.rm:Free -D BITS=64 --json").json();
    assert_eq!(object["states"], (1_u128 << 65).to_string());
}

#[test]
fn an_error_has_its_place() {
    let ran = on_models("reach broken.rm --json");
    let object = ran.json();
    let diagnostic = &object["diagnostics"][0];
    assert_eq!(ran.code, 2);
    assert_eq!(diagnostic["file"], "broken.rm");
    assert_eq!((&diagnostic["line"], &diagnostic["column"]), (&json!(5), &json!(10)));
    assert!(ran.stderr.contains(diagnostic["code"].as_str().unwrap()));
    assert!(ran.stderr.contains(diagnostic["message"].as_str().unwrap()));
}
