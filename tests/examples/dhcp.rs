//! `examples/dhcp/`: RFC 2131 against the client of ISC dhcp 2.0pl5.

use crate::command::{fails, holds, inputs};

const MESSAGES: &str = "examples/dhcp/Impl-2.0pl5.rm examples/dhcp/Spec.rm";
const ADDRESS_TOO: &str = "examples/dhcp/Impl-2.0pl5.rm examples/dhcp/Spec.rm:WithAddress";
const FRESH: &str = "--assume examples/dhcp/Fresh.rm";
const READINGS: [&str; 2] = ["-D MayPause=true", "-D MayPause=false"];

#[test]
fn d1_a_fresh_client_ignores_a_nak() {
    let refused = ["StartNone", "Offer", "Select", "Nak"];
    assert_eq!(inputs(&fails(&format!("{MESSAGES} {FRESH} -D MayPause=false"))), refused);
    let lazy = fails(&format!("{MESSAGES} {FRESH}"));
    assert_eq!(lazy.len(), 5);
    assert_eq!(inputs(&lazy)[..4], refused);
}

#[test]
fn d3_nothing_is_sent_at_t2() {
    for reading in READINGS {
        let rounds = fails(&format!("{MESSAGES} {FRESH} {reading} -D FixD1=true"));
        assert_eq!(inputs(&rounds), ["StartNone", "Offer", "Select", "Ack", "T1", "T2"]);
        holds(&format!("{MESSAGES} {FRESH} {reading} -D FixD1=true -D FixD3=true"));
    }
}

#[test]
fn d2_a_refused_address_stays_in_use() {
    for reading in READINGS {
        let check = format!("{ADDRESS_TOO} {FRESH} {reading} -D FixD1=true -D FixD3=true");
        let rounds = fails(&check);
        assert_eq!(inputs(&rounds), ["StartNone", "Offer", "Select", "Ack", "T1", "Nak"]);
        assert_eq!(rounds[5]["using"], true);
        holds(&format!("{check} -D FixD2=true"));
    }
}

#[test]
fn d4_an_old_lease_may_be_used_after_discovering() {
    let repairs = "-D FixD1=true -D FixD2=true -D FixD3=true";
    holds(&format!("{ADDRESS_TOO} {repairs}"));
    let against_the_repaired = "examples/dhcp/Impl-2.0pl5.rm examples/dhcp/Impl.rm";
    let rounds = fails(&format!("{against_the_repaired} {repairs} --relation trace"));
    assert_eq!(inputs(&rounds), ["StartValid", "GiveUp", "GiveUp"]);
}

#[test]
fn the_repaired_client_holds() {
    for reading in READINGS {
        holds(&format!("examples/dhcp/Impl.rm examples/dhcp/Spec.rm {reading}"));
        holds(&format!("examples/dhcp/Impl.rm examples/dhcp/Spec.rm:WithAddress {reading}"));
    }
}

#[test]
fn the_repaired_client_is_the_old_one_with_every_switch_on() {
    let switches = "-D FixD1=true -D FixD2=true -D FixD3=true -D FixD4=true --relation trace";
    holds(&format!("examples/dhcp/Impl.rm examples/dhcp/Impl-2.0pl5.rm {switches}"));
    holds(&format!("examples/dhcp/Impl-2.0pl5.rm examples/dhcp/Impl.rm {switches}"));
}
