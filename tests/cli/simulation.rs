//! `refine simulate`, at random and step by step.

use serde_json::{Value, json};

use crate::logs::Desk;

#[test]
fn a_seed_fixes_the_run_and_the_run_replays() {
    let desk = Desk::new();
    let run = |seed: u64| {
        desk.json(&format!("simulate Spec.rm --seed {seed} --rounds 50 --save run.jsonl"))["trace"]
            .clone()
    };
    assert_eq!(run(1), run(1));
    assert_ne!(run(1), run(2));
    let saved = desk.read("run.jsonl");
    assert_eq!(serde_json::from_str::<Value>(saved.lines().last().unwrap()).unwrap(), run(2)[49]);
    assert_eq!(desk.json("replay Spec.rm run.jsonl")["rounds"], 50);
}

#[test]
fn a_watched_spec_fails_with_a_run_that_it_rejects() {
    let desk = Desk::new();
    let report = desk.json("simulate door.rm:Impl --spec door.rm:Spec --save run.jsonl");
    assert_eq!(
        json!([report["verdict"], report["counterexample"]["shortest"]]),
        json!(["fails", false])
    );
    assert_eq!(desk.json("replay door.rm:Spec run.jsonl")["round"], report["round"]);
    let passed = desk.run("simulate door.rm:Spec --spec door.rm:Spec --runs 3");
    assert!(
        passed.code == 0 && passed.stdout.starts_with("no failure in 3 random runs"),
        "{}",
        passed.stdout
    );
}

#[test]
fn only_properties_that_a_round_can_break_are_watched() {
    let desk = Desk::new();
    desk.write(
        "door.spec",
        r#"inv "safe" door != jammed; ctl "always" AG (door != jammed); step "slow" door = shut => door' != open;
           step "stuck" door' = door; ltl "opens" F (door = open);"#,
    );
    let watch =
        |only: &str| desk.json(&format!("simulate door.rm:Impl --properties door.spec {only}"));
    for name in ["safe", "always", "stuck"] {
        let result = &watch(&format!("--only slow --only {name}"))["results"][0];
        assert_eq!(json!([result["name"], result["verdict"]]), json!([name, "fails"]));
        let last = result["counterexample"]["trace"].as_array().unwrap().last().unwrap();
        assert_eq!(last["door"], if name == "stuck" { "opening" } else { "jammed" });
    }
    let passed = watch("--only slow --only opens");
    assert_eq!(
        json!([passed["watched"], passed["warnings"][0]["code"]]),
        json!([["slow"], "cli::unwatched"])
    );
    assert_eq!(watch("--only opens")["verdict"], "error");
}

#[test]
fn a_model_too_large_to_check_still_runs() {
    let desk = Desk::new();
    desk.write(
        "cells.rm",
        "module Cell external l : bitvector 32 interface r : bitvector 32
           lazy atom controls r reads r, l update [] true -> r' := (r + l) ^ (l + l + l) endatom
         endmodule
         Cells := for i in (0..299) : Cell[l, r := p[i], p[(i + 7) % 300]] endfor",
    );
    assert_eq!(desk.json("simulate cells.rm --rounds 100")["trace"].as_array().unwrap().len(), 100);
}

#[test]
fn a_run_goes_on_from_a_log_even_with_holes() {
    let desk = Desk::new();
    desk.write("log.jsonl", "{}\n{\"push\": null}\n{\"push\": null, \"door\": \"jammed\"}\n");
    let report = desk.json("simulate door.rm:Impl --from log.jsonl --rounds 2");
    let doors: Value =
        report["trace"].as_array().unwrap().iter().map(|it| it["door"].clone()).collect();
    assert_eq!(doors, json!(["shut", "opening", "jammed", "jammed", "jammed"]));
    assert_eq!(
        desk.json("simulate door.rm:Spec --from log.jsonl")["diagnostics"][0]["code"],
        "log::no-match"
    );
}

#[test]
fn the_user_picks_inputs_and_commands_and_steps_back() {
    let desk = Desk::new();
    let script = "step\npush!\n1\n\nstep door=jammed\nstep 7\nstpe\nstep 1\nback\nstate\nrun\nsave run.jsonl\nquit\nstep\n";
    let ran = desk.pipe("simulate door.rm:Spec -i", script);
    assert_eq!(ran.code, 0);
    insta::assert_snapshot!(format!("{}\n{}", ran.stdout, ran.stderr));
    assert_eq!(desk.json("replay door.rm:Spec run.jsonl")["rounds"], 2);
}

#[test]
fn the_user_continues_from_a_counterexample() {
    let desk = Desk::new();
    desk.run("check Impl-2.4.0.rm Spec.rm --save found.jsonl");
    let script = "back\nstep input = Timeout\nrandom 5\nback 5\n";
    desk.pipe("simulate Impl-2.4.0.rm -i --from found.jsonl --save mine.jsonl", script);
    let rejected = desk.json("replay Spec.rm mine.jsonl");
    assert_eq!(json!([rejected["round"], rejected["explanation"]["seen"]]), json!([6, ["no scr"]]));
}

#[test]
fn rounds_that_were_not_run_are_not_reported_or_saved() {
    let desk = Desk::new();
    desk.write("run.jsonl", "old");
    for more in ["", "--save run.jsonl", "--spec door.rm:Impl --save run.jsonl"] {
        let line = format!("simulate door.rm:Impl --rounds 1000000000000 --timeout 0.3 {more}");
        let report = desk.json(&line);
        assert_eq!(json!([report["reason"], report["rounds"]]), json!(["timeout", null]), "{more}");
        assert_eq!(desk.read("run.jsonl"), "old");
    }
}
