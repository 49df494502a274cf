//! The examples that come in every size.

use serde_json::Value;

use crate::command::{fails, holds, refine};

fn states(arguments: &str) -> Value {
    let output = refine(&format!("reach --json {arguments}"));
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["states"].take()
}

#[test]
fn the_dme_circuit_has_the_state_counts_that_nusmv_finds() {
    let counts = [
        (2, "502"),
        (3, "6579"),
        (4, "75172"),
        (5, "802425"),
        (6, "8216598"),
        (8, "797393288"),
        (12, "6335654898828"),
    ];
    for (cells, count) in counts {
        assert_eq!(states(&format!("examples/dme/Impl.rm -D N={cells}")), count, "{cells} cells");
    }
}

#[test]
fn the_parity_tree_has_the_state_count_that_nusmv_finds() {
    assert_eq!(states("examples/parity/Parity.rm:Impl -D N=8"), "101847040");
}

#[test]
fn small_and_odd_sizes_hold_and_their_faults_show() {
    let families = [
        ("examples/dme/Impl.rm examples/dme/Spec.rm", "Early", 2),
        ("examples/parity/Parity.rm:Impl examples/parity/Parity.rm:Spec", "Early", 2),
        ("examples/leader/Leader.rm:Impl examples/leader/Leader.rm:Spec", "Eager", 4),
    ];
    for (pair, fault, smallest_faulty) in families {
        for size in [2, 3, 5] {
            holds(&format!("{pair} -D N={size}"));
        }
        let lengths = ["none", "next"].map(|reduce| {
            fails(&format!("{pair} -D N={} -D {fault}=true --reduce {reduce}", smallest_faulty + 1))
                .len()
        });
        assert_eq!(lengths[0], lengths[1], "{pair}");
    }
}

#[test]
fn the_written_proof_of_the_ring_serves_every_size_from_three() {
    for cells in [3, 4, 5, 50] {
        let output = refine(&format!("prove examples/dme/Proof.rm -D N={cells}"));
        assert_eq!(output.status.code(), Some(0), "{cells} cells");
    }
}

#[test]
fn the_dhcp_run_that_breaks_exclusion_has_a_refusal_to_a_client_that_goes_on() {
    let rounds = fails("examples/dhcp/Network-2.0pl5.rm examples/dhcp/Lan.rm:Exclusive");
    let goes_on =
        |round: &Value| (0..2).any(|i| round["input"][i] == "Nak" && round["using"][i] == true);
    assert!(rounds.iter().any(goes_on));
    assert_eq!(rounds.last().unwrap()["using"], serde_json::json!([true, true]));
}

#[test]
fn the_protocols_are_formatted_and_get_no_warnings() {
    let examples = "examples/go-back-n examples/two-phase examples/german examples/treiber";
    for command in ["fmt --check", "lint"] {
        let output = refine(&format!("{command} {examples} docs/modelling"));
        assert!(output.status.success(), "{output:?}");
    }
}
