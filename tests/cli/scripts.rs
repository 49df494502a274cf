//! `refine run`.

use std::fs;

use serde_json::Value;

use crate::harness::{Ran, folder, run_in};

/// Runs a script that lies, with its models, in another folder than the current one.
fn run(script: impl AsRef<[u8]>, options: &str) -> Ran {
    let root = tempfile::tempdir().unwrap();
    let home = root.path().join("my models");
    fs::create_dir(&home).unwrap();
    for name in ["spool.rm", "spool.spec", "door.rm"] {
        fs::copy(folder("tests/cli/models").join(name), home.join(name)).unwrap();
    }
    fs::write(home.join("script"), script).unwrap();
    run_in(root.path(), &format!("run 'my models/script' {options}"))
}

fn steps(object: &Value) -> &[Value] {
    object["steps"].as_array().unwrap_or_else(|| panic!("{object}"))
}

#[test]
fn each_command_gives_its_result_and_an_early_failure_counts() {
    let script = "\u{feff}# Counts and checks.\r\nread_module spool.rm\r\n  read_spec \"spool.spec\"\r\n\
        inv_check Spool one_waits\r\nsym_trans Spool\r\nsym_search Spool # how many?\r\n\
        enum_search Spooler\r\natl_check Spool possible together\r\nreinit\r\n\
        read_module door.rm\r\ncheck_refine Spec Spec\r\ncheck_simulation Spec Spec\r\nexit\r\nputs $x";
    let ran = run(script, "--json");
    let object = ran.json();
    let steps = steps(&object);
    let field = |name: &str| steps.iter().map(|step| step[name].to_string()).collect::<Vec<_>>();
    assert_eq!(ran.code, 1);
    assert_eq!(field("line"), ["4", "6", "7", "8", "11", "12"]);
    assert_eq!(field("verdict")[..2], ["\"fails\"", "\"holds\""]);
    assert!(steps[1..].iter().all(|step| step["verdict"] == "holds"));
    assert!(steps[1]["states"].is_string() && steps[1]["states"] != steps[2]["states"]);
    assert_eq!(steps[3]["results"][1]["name"], "together");
    assert_eq!(field("relation")[4..], ["\"trace\"", "\"simulation\""]);
}

#[test]
fn a_check_without_names_takes_all_properties_of_its_kind() {
    let script = "read_module spool.rm\nread_spec spool.spec\ninv_check Spool\natl_check Spool";
    let object = run(script, "--json").json();
    let counts = steps(&object).iter().map(|step| step["results"].as_array().unwrap().len());
    assert_eq!(counts.collect::<Vec<_>>(), [7, 6]);
}

#[test]
fn anything_else_is_an_error_that_names_its_line() {
    let lines = [
        "sym_serch Spool",
        "set x 1",
        "sym_search $m",
        "sym_search [lindex Spool 0]",
        "sym_search Spool; exit",
        "sym_search -v Spool",
        "sym_search",
        "sym_search Spol",
        "read_module missing.rm",
        "read_module \"spool.rm",
        "inv_check Spool exclusive",
    ];
    for line in lines {
        let ran = run(format!("read_module spool.rm\n\n{line}\n"), "--json");
        let error = &ran.json()["diagnostics"][0];
        assert_eq!((ran.code, &error["line"]), (2, &3.into()), "{line}");
        assert_eq!(error["code"], "cli::script", "{line}");
    }
    assert_eq!(run("read_module spool.rm\nreinit\nsym_search Spool", "").code, 2);
}

#[test]
fn mochas_scripts_run_and_give_the_verdicts_of_its_logs() {
    let Some(mocha) = crate::needs::shared("mocha") else { return };
    let codes = [
        ("msg", 0),
        ("pete", 1),
        ("pipeline", 0),
        ("resource", 0),
        ("train_control", 1),
        ("tree", 0),
    ];
    for (name, code) in codes {
        let ran = run_in(&mocha, &format!("run {name}/script"));
        assert_eq!(ran.code, code, "{name}: {}{}", ran.stdout, ran.stderr);
    }
    let mut compared = 0;
    for name in ["ZG1_CTL", "ZG2_CTL", "ZG2_ATL"] {
        let log = fs::read_to_string(mocha.join(format!("zhou-gollmann/res_{name}.txt"))).unwrap();
        let logged: Vec<&str> =
            log.lines().filter_map(|line| line.strip_prefix("ATL_CHECK: formula ")).collect();
        let object = run_in(&mocha, &format!("run zhou-gollmann/script_{name}.sl --json")).json();
        let as_logged = |step: &Value| {
            let word = if step["verdict"] == "holds" { "passed" } else { "failed" };
            format!("{} {word}", step["results"][0]["name"])
        };
        assert_eq!(steps(&object).iter().map(as_logged).collect::<Vec<_>>(), logged);
        compared += logged.len();
    }
    assert_eq!(compared, 72);
}
