//! `refine export`. The differential tests have other tools confirm what it writes.

use std::fs;

use flussab_aiger::binary::{Config, Parser};

use crate::harness::{command, folder, on_cases, run_in};

const LIGHT: &str = "light-impl.rm light-spec.rm";

fn quoted(path: &std::path::Path) -> String {
    shlex::try_quote(path.to_str().unwrap()).unwrap().into_owned()
}

#[test]
fn a_problem_as_smv() {
    let ran = on_cases(&format!("export --to smv {LIGHT}"));
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));
    insta::assert_snapshot!(ran.stdout);
}

#[test]
fn a_problem_as_aiger_has_one_property_and_a_module_has_outputs() {
    for (modules, properties, has_outputs) in [(LIGHT, 1, false), ("light-impl.rm", 0, true)] {
        let line = format!("export --to aiger {modules}");
        let bytes = command(&folder("tests/cases"), &line).output().unwrap().stdout;
        let circuit =
            Parser::<u32>::from_read(&bytes[..], Config::default()).unwrap().parse().unwrap();
        assert_eq!(circuit.bad_state_properties.len(), properties);
        assert_eq!(!circuit.outputs.is_empty(), has_outputs);
        assert!(circuit.symbols.iter().any(|symbol| symbol.name == "(started)"));
    }
}

#[test]
fn a_file_is_replaced_only_by_a_whole_export() {
    let scratch = tempfile::tempdir().unwrap();
    let path = scratch.path().join("light.smv");
    fs::write(&path, "old").unwrap();
    let failed =
        on_cases(&format!("export --to smv light-impl.rm missing.rm -o {}", quoted(&path)));
    assert_eq!((failed.code, fs::read_to_string(&path).unwrap().as_str()), (2, "old"));

    let ran = on_cases(&format!("export --to smv {LIGHT} --json -o {}", quoted(&path)));
    assert_eq!(ran.json()["verdict"], "holds");
    assert_eq!(
        fs::read_to_string(&path).unwrap(),
        on_cases(&format!("export --to smv {LIGHT}")).stdout
    );
    assert_eq!(fs::read_dir(&scratch).unwrap().count(), 1);
}

#[test]
fn a_wrong_call_names_its_cause() {
    let scratch = tempfile::tempdir().unwrap();
    let model =
        "module M private x : (0..2000000000) atom controls x reads x update endatom endmodule";
    fs::write(scratch.path().join("m.rm"), model).unwrap();
    for (line, cause) in [
        ("export --to smv m.rm", "more values than NuSMV"),
        ("export --to aiger m.rm -o m.rm", "model file"),
        ("export --to aiger m.rm -o nowhere/m.aig", "cannot write"),
        ("export --to aiger m.rm --json", "no room"),
        ("export --to smv m.rm --witness m.rm", "<SPEC>"),
        ("export m.rm", "--to"),
    ] {
        let ran = run_in(scratch.path(), line);
        assert!(ran.code == 2 && ran.stderr.contains(cause), "{line}: {}", ran.stderr);
    }
    assert_eq!(fs::read_to_string(scratch.path().join("m.rm")).unwrap(), model);
}
