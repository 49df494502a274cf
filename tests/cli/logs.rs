//! `refine replay`, and the runs that `--save` writes.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{Ran, command, folder, run_in};

/// A folder with copies of some models, for commands that write files.
pub struct Desk(pub TempDir);

impl Desk {
    pub fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        for path in [
            "tests/cli/models/door.rm",
            "tests/cli/models/types.rm",
            "examples/ppp/Spec.rm",
            "examples/ppp/Impl-2.4.0.rm",
        ] {
            desk.write(path.rsplit('/').next().unwrap(), fs::read(folder(path)).unwrap());
        }
        desk
    }

    /// With the files of a folder of the project too.
    pub fn with(path: &str) -> Self {
        let desk = Self::new();
        for entry in fs::read_dir(folder(path)).unwrap().map(Result::unwrap) {
            fs::copy(entry.path(), desk.0.path().join(entry.file_name())).unwrap();
        }
        desk
    }

    /// Replaces a text that the file has.
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} lacks {old}");
        self.write(name, text.replace(old, new));
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// The names of all that is in the folder, in order.
    pub fn files(&self) -> BTreeSet<OsString> {
        fs::read_dir(self.0.path()).unwrap().map(|entry| entry.unwrap().file_name()).collect()
    }

    pub fn run(&self, line: &str) -> Ran {
        run_in(self.0.path(), line)
    }

    pub fn json(&self, line: &str) -> Value {
        let (name, rest) = line.split_once(' ').unwrap_or((line, ""));
        self.run(&format!("{name} --json {rest}")).json()
    }

    pub fn pipe(&self, line: &str, input: &str) -> Ran {
        let mut command = command(self.0.path(), line);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child.wait_with_output().unwrap().into()
    }

    fn replay(&self, module: &str, log: &str) -> Value {
        self.write("log.jsonl", log);
        self.json(&format!("replay {module} log.jsonl"))
    }
}

const JAMS: &str = r#"{"door": "shut"}
{"push": true, "door": "opening"}
{"push": true, "door": "jammed"}
"#;

#[test]
fn a_rejection_names_the_line_and_what_was_seen_and_allowed() {
    let ran = Desk::new().pipe("replay door.rm:Spec -", &JAMS.replacen('\n', "\n\n", 1));
    assert_eq!(ran.code, 1);
    insta::assert_snapshot!(ran.stdout);
}

#[test]
fn what_is_left_out_is_unknown_unless_it_is_an_observable_event() {
    let desk = Desk::new();
    let round = |log: &str| desk.replay("door.rm:Impl --relation trace", log)["round"].clone();
    assert_eq!(round(JAMS), Value::Null);
    assert_eq!(round("{}\n{\"push\": true}\n{}\n{\"door\": \"open\"}"), Value::Null);
    assert_eq!(round("{}\n{}\n{}\n{\"door\": \"open\"}"), 3);
    assert_eq!(round("{}\n{\"push\": null}\n{}\n{\"door\": \"open\"}"), Value::Null);
    assert_eq!(round("{}\n{\"Impl/serviced\": false}"), 1);
    assert_eq!(round("{\"push\": true}"), 0);
}

#[test]
fn a_log_that_gives_no_value_is_refused() {
    let desk = Desk::new();
    let report = json!({"verdict": "fails", "stats": {}, "trace": [{"grant": true}]}).to_string();
    let trace = r#"{"vars": ["a"], "states": [{"a": 1}]}"#;
    for log in
        ["{\"grant\": true}\n{\"grant\": true}", "{}\n{}", "{\"door\": null}", &report, trace]
    {
        let error = &desk.replay("door.rm:Impl --ignore-unknown", log)["diagnostics"][0];
        assert_eq!(error["code"], "log::unrelated", "{log}");
    }
    // Its second round has no `tick`, which is no reason to call it a failure of this module.
    let saved = "{\"#module\": \"Impl\", \"grant\": true}\n{}\n{}\n";
    assert_eq!(desk.replay("types.rm:Impl --relation trace", saved)["verdict"], "error");
    let resumed = desk.json("simulate door.rm:Impl --from log.jsonl");
    assert_eq!(resumed["diagnostics"][0]["code"], "log::unrelated");
    let late = desk.replay("types.rm:Impl --relation trace", "{}\n{}\n{}\n{\"mode\": \"on\"}");
    assert_eq!(json!([late["verdict"], late["line"]]), json!(["fails", 2]));
}

#[test]
fn a_log_that_ends_after_its_brace_is_an_error() {
    let desk = Desk::new();
    desk.write("cut.jsonl", "{\r\n\n");
    assert_eq!(run_in(desk.0.path(), "replay door.rm:Impl cut.jsonl").code, 2);
}

#[test]
fn the_observables_that_a_log_never_gave_are_named() {
    let desk = Desk::new();
    let report = desk.replay("types.rm:Impl", r#"{"regs": [0, null], "mode": "off"}"#);
    assert_eq!(
        json!([report["unshown"], report["absent"]]),
        json!([["regs[1]", "seen"], ["tick"]])
    );
    let text = desk.run("replay types.rm:Impl log.jsonl").stdout;
    assert!(text.contains("value for regs[1], seen\n") && text.contains("events tick\n"), "{text}");
}

#[test]
fn a_flawed_line_is_an_error_with_its_place() {
    let desk = Desk::new();
    let cases = [
        (r#"{"mode": "on""#, "log::syntax", 13),
        (r#"["mode"]"#, "log::syntax", 7),
        (r#"{} {}"#, "log::syntax", 4),
        (r#"{"tick": true, "mdoe": "on"}"#, "log::unknown-name", 16),
        (r#"{"count": 1}"#, "log::unknown-name", 2),
        (r#"{"mode": "On"}"#, "log::bad-value", 2),
        (r#"{"tick": 1}"#, "log::bad-value", 2),
        (r#"{"Impl/count": 6}"#, "log::bad-value", 2),
        (r#"{"Impl/count": -1}"#, "log::bad-value", 2),
        (r#"{"Impl/count": 0.5}"#, "log::bad-value", 2),
        (r#"{"regs": [16, 0]}"#, "log::bad-value", 2),
        (r#"{"regs": [5]}"#, "log::bad-value", 2),
        (r#"{"mode": "on", "mode": "off"}"#, "log::repeated", 2),
    ];
    for (line, code, column) in cases {
        let error =
            &desk.replay("types.rm:Impl", &format!("{{}}\n\n{line}\n{{}}\n"))["diagnostics"][0];
        let place = json!([error["code"], error["file"], error["line"], error["column"]]);
        assert_eq!(place, json!([code, "log.jsonl", 3, column]), "{line}");
    }
    assert_eq!(desk.replay("types.rm:Impl", "\n \n")["diagnostics"][0]["code"], "log::empty");
    assert_eq!(desk.json("replay types.rm:Impl .")["diagnostics"][0]["code"], "log::unreadable");
    let stamped = r##"{"#at": 1, "time": 2, "regs": [0.0, null]}"##;
    assert_eq!(desk.replay("types.rm:Impl --ignore-unknown", stamped)["verdict"], "holds");
    assert!(!desk.pipe("replay types.rm:Impl -", "{\"\\u001b[2J\": 1}").stderr.contains('\x1b'));
}

/// A text as editors on several systems save it.
pub fn variants(text: &str) -> [Vec<u8>; 7] {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    };
    [
        text.replace('\n', "\r\n").into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        format!("\u{feff}{text}").into_bytes(),
        utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes),
        utf16(text, u16::to_be_bytes),
        format!("\n{}\n\n", text.replace('\n', "\n \t\n")).into_bytes(),
        text.trim_end().as_bytes().to_vec(),
    ]
}

#[test]
fn files_as_people_save_them_give_the_same_result() {
    let desk = Desk::new();
    for (model, log) in variants(&desk.read("door.rm")).into_iter().zip(variants(JAMS)) {
        desk.write("saved.rm", model);
        desk.write("saved.jsonl", log);
        assert_eq!(desk.json("replay saved.rm:Impl saved.jsonl")["rounds"], 3);
        let rejected = desk.json("replay saved.rm:Spec saved.jsonl");
        assert_eq!(
            json!([rejected["round"], rejected["explanation"]["seen"]]),
            json!([2, ["door = jammed"]])
        );
    }
}

#[test]
fn a_saved_counterexample_replays_as_it_is() {
    let desk = Desk::new();
    let report = desk.json("check Impl-2.4.0.rm Spec.rm --save run.jsonl");
    desk.write("line.json", report.to_string());
    desk.write("indented.json", format!("{report:#}"));
    for file in ["run.jsonl", "line.json", "indented.json"] {
        assert_eq!(desk.json(&format!("replay Impl-2.4.0.rm {file}"))["rounds"], 7);
        assert_eq!(desk.json(&format!("replay Spec.rm {file}"))["round"], 6);
    }
    desk.write(
        "forged.jsonl",
        desk.read("run.jsonl").replace("retransmits\":9", "retransmits\":8"),
    );
    assert_eq!(desk.json("replay Impl-2.4.0.rm forged.jsonl")["round"], 2);
    desk.write("holds.json", desk.json("check Spec.rm Spec.rm").to_string());
    assert_eq!(desk.json("replay Spec.rm holds.json")["diagnostics"][0]["code"], "log::no-run");
}

#[test]
fn the_private_variables_of_a_saved_run_are_not_those_of_another_module() {
    let desk = Desk::new();
    let module = |start: bool, more: &str| {
        format!(
            "module M interface o : bool private p : bool; {more} : bool
               atom controls o, p, {more} init update [] true -> o' := true; p' := {start} endatom
             endmodule"
        )
    };
    desk.write("a.rm", module(true, "x"));
    desk.write("b.rm", module(false, "y"));
    desk.run("simulate a.rm --save run.jsonl");
    assert_eq!(desk.json("replay b.rm run.jsonl")["rounds"], 20);
}

/// The peak of resident memory once the log has been read from a pipe, in KiB.
#[cfg(target_os = "linux")]
fn peak_after(desk: &Desk, module: &str, lines: impl Iterator<Item = String>) -> usize {
    let mut command = command(desk.0.path(), &format!("replay --json {module} -"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = std::io::BufWriter::new(child.stdin.take().unwrap());
    let rounds = lines.map(|line| writeln!(input, "{line}").unwrap()).count();
    input.flush().unwrap();
    let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    drop(input);
    assert_eq!(Ran::from(child.wait_with_output().unwrap()).json()["rounds"], rounds);
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    peak.trim_end_matches("kB").trim().parse().unwrap()
}

#[test]
#[cfg(target_os = "linux")]
fn ten_times_the_log_takes_no_more_memory() {
    const NOISE_KIB: usize = 4 << 10;
    let desk = Desk::new();
    let lap = [
        r#""Up""#,
        r#""Open","scr":true"#,
        r#""RCA""#,
        r#""RCRgood","sca":true"#,
        r#""Down""#,
        r#""Close""#,
    ];
    let log = |rounds: usize| {
        let inputs = [r#""Absent""#].into_iter().chain(lap.into_iter().cycle());
        inputs.take(rounds).map(|rest| format!("{{\"input\":{rest}}}"))
    };
    let (short, long) =
        (peak_after(&desk, "Spec.rm", log(50_000)), peak_after(&desk, "Spec.rm", log(500_000)));
    assert!(long <= short + NOISE_KIB, "{short} KiB, and then {long}");
}
