//! Waveforms and ITF traces, read back by other people's crates.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};
use vcd::Command;

use crate::logs::Desk;

fn counterexample(desk: &Desk) -> Vec<Value> {
    let report = desk.json("check types.rm:Impl types.rm:Spec --save run.vcd --save run.itf.json");
    let rounds = report["counterexample"]["trace"].as_array().unwrap().clone();
    assert_eq!(rounds.len(), 3);
    rounds
}

#[test]
fn a_waveform_has_every_value_of_every_round() {
    let desk = Desk::new();
    let (rounds, text) = (counterexample(&desk), desk.read("run.vcd"));
    let mut parser = vcd::Parser::new(text.as_bytes());
    let header = parser.parse_header().unwrap();
    let (mut values, mut read) = (BTreeMap::new(), Vec::new());
    for command in parser {
        let is_set = |bit: vcd::Value| bit == vcd::Value::V1;
        let (code, value) = match command.unwrap() {
            Command::ChangeScalar(code, bit) => (code, json!(is_set(bit))),
            Command::ChangeString(code, name) => (code, json!(name)),
            Command::ChangeVector(code, bits) => {
                (code, json!(bits.iter().fold(0, |word, bit| word << 1 | u64::from(is_set(bit)))))
            }
            Command::Timestamp(1..) => {
                let of = |name: &str| &values[&header.find_var(&["Impl", name]).unwrap().code];
                read.push(json!({
                    "regs": [of("regs(0)"), of("regs(1)")],
                    "mode": of("mode"),
                    "tick": of("tick"),
                    "seen": [of("seen(off)"), of("seen(on)")],
                    "Impl/count": of("count"),
                    "Impl/big": of("big"),
                }));
                continue;
            }
            _ => continue,
        };
        values.insert(code, value);
    }
    assert_eq!(read, rounds);
    assert_eq!(header.find_var(&["Impl", "big"]).unwrap().size, 48);
}

#[test]
fn a_waveform_nests_private_variables_by_their_paths() {
    let desk = Desk::new();
    desk.run("simulate Spec.rm --save run.vcd");
    let header = vcd::Parser::new(desk.read("run.vcd").as_bytes()).parse_header().unwrap();
    assert_eq!(header.find_var(&["Spec", "Rfc1661", "Automaton", "counter"]).unwrap().size, 4);
    assert!(header.find_var(&["Spec", "Rfc1661", "OneReply", "answered"]).is_some());
    assert!(header.find_var(&["Spec", "scr"]).is_some());
}

#[test]
fn an_itf_trace_has_every_value_of_every_round() {
    #[derive(Deserialize)]
    struct State {
        regs: BTreeMap<u64, u64>,
        mode: String,
        tick: bool,
        seen: BTreeMap<String, bool>,
        #[serde(rename = "Impl/count")]
        count: u64,
        #[serde(rename = "Impl/big")]
        big: u64,
    }
    let desk = Desk::new();
    let rounds = counterexample(&desk);
    let trace: itf::Trace<State> = itf::trace_from_str(&desk.read("run.itf.json")).unwrap();
    let read = trace.states.iter().map(|itf::State { value: it, .. }| {
        json!({
            "regs": [it.regs[&0], it.regs[&1]],
            "mode": it.mode,
            "tick": it.tick,
            "seen": [it.seen["off"], it.seen["on"]],
            "Impl/count": it.count,
            "Impl/big": it.big,
        })
    });
    assert_eq!(read.collect::<Vec<_>>(), rounds);
    assert_eq!(
        (trace.vars.len(), trace.states[2].meta.index, trace.loop_index),
        (6, Some(2), None)
    );
}

#[test]
fn an_itf_trace_replays_however_it_is_laid_out() {
    let desk = Desk::new();
    counterexample(&desk);
    let saved = desk.read("run.itf.json");
    let mut trace: Value = serde_json::from_str(&saved).unwrap();
    trace["loop"] = 1.into();
    trace["states"][0]["regs"]["#map"].as_array_mut().unwrap().reverse();
    trace.sort_all_objects();
    let states_first = json!({"states": trace["states"], "#meta": trace["#meta"]}).to_string();
    let windows = format!("\u{feff}{}", saved.replace('\n', "\r\n"));
    for text in [saved, windows, states_first, trace.to_string(), format!("{trace:#}")] {
        desk.write("trace", &text);
        let report = desk.json("replay types.rm:Impl trace");
        assert_eq!(json!([report["rounds"], report["unshown"]]), json!([3, []]), "{text}");
        assert_eq!(desk.json("replay types.rm:Spec trace")["round"], 2, "{text}");
    }
    assert_eq!(desk.json("replay types.rm:Spec run.itf.json")["line"], 6);
    assert_eq!(desk.json("simulate types.rm:Impl --from run.itf.json --rounds 1")["rounds"], 4);
}

#[test]
fn a_damaged_itf_trace_is_an_error_with_its_line() {
    let desk = Desk::new();
    counterexample(&desk);
    let saved = desk.read("run.itf.json");
    let big = |number: &str| format!("{{\"#bigint\":\"{number}\"}}");
    for (text, code, line) in [
        (saved.replace("]}\n", ""), "log::syntax", json!(6)),
        (saved.repeat(2), "log::syntax", json!(8)),
        (saved.replace(&big("9"), &big("16")), "log::bad-value", json!(4)),
        (saved.replace(&big("9"), &big("-9")), "log::bad-value", json!(4)),
        (saved.replace("[\"on\",", "[\"off\","), "log::bad-value", json!(4)),
        ("{\"vars\": [],\n\"states\": []}".into(), "log::empty", Value::Null),
    ] {
        desk.write("trace", &text);
        let error = &desk.json("replay types.rm:Impl trace")["diagnostics"][0];
        assert_eq!(json!([error["code"], error["line"]]), json!([code, line]), "{text}");
    }
}

#[test]
fn a_lasso_keeps_its_loop() {
    let desk = Desk::new();
    desk.write("door.spec", "ltl \"opens\" F (door = open);");
    let report = desk.json("verify door.rm:Impl door.spec --save run.itf.json --save run.jsonl");
    let trace: itf::Trace<itf::Value> = serde_json::from_str(&desk.read("run.itf.json")).unwrap();
    let found = &report["results"][0]["counterexample"];
    assert_eq!(trace.loop_index, Some(found["loop"].as_u64().unwrap()));
    desk.write("report.json", report.to_string());
    for log in ["run.jsonl", "run.itf.json", "report.json"] {
        assert_eq!(desk.json(&format!("replay door.rm:Impl {log}"))["rounds"], trace.states.len());
    }
}

#[test]
fn a_name_that_cannot_be_saved_is_refused_before_the_search() {
    let desk = Desk::new();
    for name in ["door.rm", "nowhere/run.vcd"] {
        let error = desk.json(&format!("check door.rm:Impl door.rm:Spec --save {name}"));
        assert_eq!(error["diagnostics"][0]["code"], "cli::usage");
    }
}
