//! `refine witness`, `--witness` and `--assume`.

use crate::harness::{folder, on_cases, on_models, rows};

#[test]
fn a_printed_witness_is_accepted_and_changes_no_verdict() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("witness.rm");
    let mut proofs = 0;
    for row in rows(&folder("tests/cases/expected.tsv")) {
        let pair = format!("{} {}", row[0], row[1]);
        let printed = on_cases(&format!("witness {pair}"));
        assert_eq!(printed.code, 0, "{pair}: {}", printed.stderr);
        std::fs::write(&path, &printed.stdout).unwrap();
        let plain = on_cases(&format!("check {pair} --json")).json();
        let helped =
            on_cases(&format!("check {pair} --json --witness '{}'", path.display())).json();
        assert_eq!(helped["verdict"], plain["verdict"], "{pair}: {helped}");
        if plain["method"] == "eager" && plain["verdict"] == "holds" {
            assert_eq!(helped["method"], "witness", "{pair}");
            proofs += 1;
        }
    }
    assert!(proofs > 0);
}

#[test]
fn json_carries_the_same_witness() {
    let call = "witness eager.rm:Impl eager.rm:Spec";
    assert_eq!(on_cases(&format!("{call} --json")).json()["witness"], on_cases(call).stdout);
}

#[test]
fn a_witness_that_the_method_ignores_is_pointed_out() {
    let call = "check eager.rm:Impl eager.rm:Spec --witness eager.rm:Spec --method subset --json";
    assert_eq!(on_cases(call).json()["warnings"][0]["code"], "cli::unused-witness");
}

#[test]
fn an_assumption_can_make_a_check_hold() {
    let call = "check door.rm:Impl door.rm:Spec --json";
    assert_eq!(on_models(call).code, 1);
    let object = on_models(&format!("{call} --assume door.rm:Patient")).json();
    assert_eq!(object["verdict"], "holds");
    assert_eq!(object["assume"], "Patient");
    assert!(object.get("warnings").is_none());
}

#[test]
fn an_assumption_that_drives_nothing_is_pointed_out() {
    let ran = on_models("check door.rm:Impl door.rm:Spec --assume door.rm:Misspelt");
    assert_eq!(ran.code, 1);
    insta::assert_snapshot!(ran.stderr);
}

#[test]
fn an_assumption_may_not_drive_an_output() {
    let ran = on_models("check door.rm:Impl door.rm:Spec --assume door.rm:Spec --json");
    assert_eq!(ran.code, 2);
    assert_eq!(ran.json()["diagnostics"][0]["file"], "door.rm");
}
