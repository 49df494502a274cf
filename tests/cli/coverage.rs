//! `refine coverage`, and what `check` says of an Impl that does little.

use serde_json::{Value, json};

use crate::harness::on_models;
use crate::logs::Desk;

fn lines(commands: &Value) -> Value {
    commands.as_array().unwrap().iter().map(|command| command["line"].clone()).collect()
}

#[test]
fn coverage_lists_dead_commands_and_untaken_values() {
    let report = on_models("coverage lift.rm:Spec --json").json();
    assert_eq!(
        json!([report["states"], report["commands"], lines(&report["dead"])]),
        json!(["9", 7, [16]])
    );
    let untaken = report["untaken"].as_array().unwrap().iter();
    let untaken: Value = untaken.map(|it| json!([it["name"], it["values"]])).collect();
    assert_eq!(untaken, json!([["floor", ["4..5"]], ["moving", ["stuck"]], ["alarm", ["true"]]]));
    let profile = &report["profile"];
    let floor = profile["variables"].as_array().unwrap().iter().find(|it| it["name"] == "floor");
    assert_eq!(floor.unwrap()["factor"], 3.0);
    assert_eq!(profile["atoms"][0]["state_nodes"], profile["nodes"]);
}

#[test]
fn the_gaps_of_a_wide_range_are_intervals() {
    let desk = Desk::new();
    let gaps = |next: &str| {
        desk.write(
            "m.rm",
            format!(
                "module M interface x : (0..999999) atom controls x reads x
                   init [] true -> x' := 7 update [] x < 300 -> x' := {next} endatom endmodule"
            ),
        );
        desk.json("coverage m.rm")["untaken"][0].clone()
    };
    assert_eq!(
        gaps("x + 1"),
        json!({"name": "x", "values": ["0..6", "301..999999"], "complete": true})
    );
    let odd = gaps("x + 2");
    assert_eq!(json!([odd["values"][1], odd["complete"]]), json!(["8", false]));
}

#[test]
fn check_always_says_when_impl_does_nothing() {
    let ran = on_models("check lift.rm:Parked lift.rm:Spec");
    assert!(ran.code == 0 && ran.stdout.contains("Parked does nothing"), "{}", ran.stdout);
    assert_eq!(on_models("check lift.rm:Parked lift.rm:Spec --json").json()["inert"], true);
    // No random run finds the key.
    assert_eq!(on_models("check lift.rm:Locked lift.rm:Spec --json").json().get("inert"), None);
}

#[test]
fn check_lists_unexercised_commands_on_request() {
    let check = |options: &str| {
        on_models(&format!("check lift.rm:Locked lift.rm:Spec --json {options}")).json()
    };
    assert_eq!(lines(&check("--unexercised")["unexercised"]), json!([12, 13, 14, 15, 16]));
    assert_eq!(check("").get("unexercised"), None);
}
