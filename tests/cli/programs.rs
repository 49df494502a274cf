//! `refine test` on small shell scripts, well and badly behaved.
#![cfg(unix)]

use serde_json::{Value, json};

use crate::logs::Desk;

const DOOR: &str = r#"while read -r line; do
  case "$line" in
    *'#reset'*) door=shut ;;
    *true*) case $door in shut) door=opening ;; opening) door=$1 ;; open) door=shut ;; esac ;;
    *) [ $door = opening ] && door=open ;;
  esac
  echo "{\"door\": \"$door\"}"
done"#;

fn test(desk: &Desk, options: &str, script: &str) -> Value {
    desk.write("program.sh", script);
    desk.json(&format!("test {options} --save log.jsonl -- sh program.sh"))
}

#[test]
fn a_right_program_passes_and_fires_every_command() {
    let report = test(&Desk::new(), "door.rm:Spec --rounds 300", &DOOR.replace("$1", "open"));
    assert_eq!(json!([report["verdict"], report["rounds"]]), json!(["holds", 300]));
    assert_eq!(report["commands"], json!({"fired": 4, "reachable": 4, "unfired": []}));
}

#[test]
fn a_deviation_is_shrunk_to_a_log_that_replay_rejects() {
    let desk = Desk::new();
    desk.write("door.sh", DOOR);
    let ran = desk.run("test door.rm:Spec --save log.jsonl -- sh door.sh jammed");
    assert_eq!(ran.code, 1);
    insta::assert_snapshot!(ran.stdout);
    assert_eq!(desk.json("replay door.rm:Spec log.jsonl")["round"], 2);
    let spared = desk.json("test door.rm:Spec --rounds 50 --never push! -- sh door.sh jammed");
    assert_eq!(json!([spared["verdict"], spared["commands"]["reachable"]]), json!(["holds", 1]));
}

#[test]
fn going_on_lists_each_deviation_once() {
    let desk = Desk::new();
    let script = DOOR.replace("$1", "jammed").replace("open) door=shut", "open) door=opening");
    let report = test(&desk, "door.rm:Spec --keep-going --rounds 300", &script);
    let deviations = report["deviations"].as_array().unwrap().iter();
    let found: Value =
        deviations.map(|it| json!([it["explanation"]["seen"], it["file"]])).collect();
    assert_eq!(
        found,
        json!([[["door = jammed"], "log.jsonl"], [["door = opening"], "log-2.jsonl"]])
    );
    assert_eq!(desk.json("replay door.rm:Spec log-2.jsonl")["round"], 3);
}

#[test]
fn steering_opens_a_lock_that_chance_would_not() {
    let desk = Desk::new();
    desk.write(
        "lock.rm",
        "module Lock external key : bitvector 32 interface free : event private stage : (0..3)
           atom controls stage, free reads stage, free awaits key
             init [] true -> stage' := 0
             update
               [] stage = 0 & key' = 1234567890 -> stage' := 1
               [] stage = 1 & key' = 987654321 -> stage' := 2
               [] stage = 2 & key' = 555555555 -> free!; stage' := 0
               [] default -> stage' := 0
           endatom
         endmodule",
    );
    let report = test(&desk, "lock.rm --rounds 30", "while read -r line; do echo '{}'; done");
    let rounds = report["counterexample"]["trace"].as_array().unwrap();
    let keys: Value = rounds.iter().map(|round| round["key"].clone()).collect();
    assert_eq!(keys, json!([0, 1234567890, 987654321, 555555555]));
}

#[test]
fn a_program_that_breaks_down_gets_an_error_and_its_log_is_kept() {
    let cases = [
        ("exit 3", "test::ended", "exit status: 3"),
        ("kill -9 $$", "test::ended", "signal: 9"),
        ("exec >&-; sleep 600", "test::ended", "closed its output"),
        ("sleep 600", "test::hung", "no answer for 3 s"),
        ("echo Segmentation fault", "test::rubbish", "`Segmentation fault`"),
        (r#"echo '{"dor": "shut"}'"#, "test::rubbish", "no variable `dor`"),
        (r#"echo '{"door": 4}'"#, "test::rubbish", "4 is no value"),
        (r#"echo '{"push": false}'"#, "test::rubbish", "`push` is an input"),
        (r"printf '{}\n{}\n'", "test::rubbish", "more lines"),
    ];
    for (misdeed, code, words) in cases {
        let desk = Desk::new();
        // `sleep` holds standard error, so the call returns only once it has been ended too.
        let script =
            format!("read -r line; echo '{{\"door\": \"shut\"}}'; read -r line; {misdeed}; true");
        let error = &test(&desk, "door.rm:Spec --patience 3", &script)["diagnostics"][0];
        let message = error["message"].as_str().unwrap();
        assert_eq!(error["code"], code, "{message}");
        assert!(message.starts_with("in round 1,") && message.contains(words), "{message}");
        assert_eq!(desk.read("log.jsonl"), "{\"push\":false,\"door\":\"shut\"}\n{\"push\":true}\n");
    }
}

#[test]
fn a_limit_ends_the_program_too() {
    let report = test(&Desk::new(), "door.rm:Spec --timeout 0.5 --patience 600", "sleep 600; true");
    assert_eq!(report["reason"], "timeout");
}

#[test]
fn no_shell_sees_the_command() {
    let desk = Desk::new();
    let report = desk.json("test door.rm:Spec -- 'touch made; true'");
    assert_eq!(report["diagnostics"][0]["code"], "test::start");
    assert!(!desk.0.path().join("made").exists());
}

#[test]
fn an_output_that_is_never_shown_is_named() {
    let report =
        test(&Desk::new(), "door.rm:Spec --rounds 20", "while read -r line; do echo '{}'; done");
    assert_eq!(report["unshown"], json!(["door"]));
}

#[test]
fn only_some_values_of_an_input_can_be_barred() {
    for setting in ["door=open", "push=false", "push=yes", "psuh!", "push"] {
        let report = Desk::new().json(&format!("test door.rm:Spec --never {setting} -- true"));
        assert_eq!(report["diagnostics"][0]["code"], "cli::setting", "{setting}");
    }
}
