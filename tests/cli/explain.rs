//! `check --explain`. The tutorial shows its text.

use serde_json::Value;

use crate::harness::{folder, run_in};

fn steps(arguments: &str) -> Vec<Value> {
    let ran = run_in(&folder("docs/tutorial"), &format!("check {arguments} --explain --json"));
    ran.json()["steps"].as_array().unwrap().clone()
}

fn titles(steps: &[Value]) -> Vec<&str> {
    steps[1..].iter().map(|step| step["title"].as_str().unwrap()).collect()
}

#[test]
fn every_method_is_told_with_its_outcome() {
    let steps = steps("draw.rm:Late draw.rm:Lottery");
    let expected = [
        "The relation is stutter",
        "The Eager witness",
        "That does not suffice",
        "Simulation",
        "That does not suffice",
        "The subset construction",
        "That proves it",
    ];
    assert_eq!(titles(&steps), expected);
    assert_eq!(steps[2]["listing"][0], "module Witness");
    assert_eq!(steps[3]["listing"][1], "round 1: board = closed");
}

#[test]
fn the_atom_that_cannot_idle_is_named() {
    let steps = steps("timed.rm:Timed timed.rm:Brisk");
    assert_eq!(titles(&steps), ["The relation is trace", "A direct search", "That refutes it"]);
    assert!(steps[1]["text"].as_str().unwrap().contains("the atom that controls `light`"));
}

#[test]
fn each_premise_is_told_with_its_assumptions() {
    let steps = steps("handshake.rm:Impl handshake.rm:Spec --decompose always");
    assert_eq!(titles(&steps)[1], "The check goes by parts");
    for (step, (part, assumed)) in steps[3..].iter().zip([("Client", "ack"), ("Server", "req")]) {
        let text = step["text"].as_str().unwrap();
        assert!(text.contains(part) && text.contains(&format!("says of {assumed}.")), "{text}");
    }
    assert_eq!(steps.len(), 5);
}
