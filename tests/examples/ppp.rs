//! `examples/ppp/`: RFC 1661 against pppd 2.4.0.

use std::fs;

use crate::command::{fails, holds, inputs, root};

fn source(file: &str) -> String {
    fs::read_to_string(root().join("examples/ppp").join(file)).unwrap()
}

#[test]
fn the_implementations_differ_only_by_the_repair() {
    let code = |file: &str| -> Vec<String> {
        source(file).lines().filter(|line| !line.trim().starts_with("--")).map(Into::into).collect()
    };
    let (before, after) = (code("Impl-2.4.0.rm"), code("Impl.rm"));
    assert_eq!(before.len(), after.len());
    let changed: Vec<_> = before.iter().zip(&after).filter(|(old, new)| old != new).collect();
    let [(old, new)] = changed[..] else { panic!("{changed:#?}") };
    assert_eq!(*new, format!("{old}; state' := ReqSent"));
}

#[test]
fn the_repaired_pppd_holds() {
    let pair = "examples/ppp/Impl.rm examples/ppp/Spec.rm";
    holds(pair);
    holds(&format!("{pair} --relation stutter"));
    holds(&format!("{pair} -D MaxConfigure=1 -D MaxTerminate=1"));
    holds("examples/ppp/Impl.rm:Fsm examples/ppp/Spec.rm:WithState");
}

#[test]
fn the_rfc_does_nothing_that_the_repaired_pppd_does_not() {
    holds("examples/ppp/Spec.rm examples/ppp/Impl.rm");
}

#[test]
fn pppd_2_4_0_fails_one_event_after_a_terminate_ack_in_opened() {
    let rounds = fails("examples/ppp/Impl-2.4.0.rm examples/ppp/Spec.rm");
    let events = inputs(&rounds);
    assert_eq!(events.len(), 6, "{events:?}");
    assert!(!events.contains(&"Absent"), "{events:?}");
    assert_eq!(events[4], "RTA");
    assert_eq!(rounds[3]["Impl/state"], "Opened");
    assert_eq!(rounds[4]["Impl/state"], "Opened");
}

#[test]
fn stricter_readings_show_the_other_differences() {
    let state = fails("examples/ppp/Impl-2.4.0.rm:Fsm examples/ppp/Spec.rm:WithState");
    assert_eq!(inputs(&state)[4..], ["RTA"]);
    let callbacks = fails("examples/ppp/Impl.rm:Fsm examples/ppp/Spec.rm:WithCallbacks");
    assert_eq!(inputs(&callbacks), ["Open", "Close"]);
    let replies = fails("examples/ppp/Impl.rm examples/ppp/Spec.rm:EveryReply");
    let replies = inputs(&replies);
    assert!(matches!(replies[..], [.., "RCA" | "RCN", "RCA" | "RCN"]), "{replies:?}");
}
