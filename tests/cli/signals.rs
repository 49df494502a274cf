//! Signals and limits leave no process and no temporary file. The work never ends by itself.
#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::harness::{Ran, command};
use crate::logs::Desk;

const SIGNALS: [Signal; 3] = [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP];
const ENDLESS: &str = "simulate --json door.rm:Impl --rounds 1000000000000 --save run.jsonl";
/// Starts a child, an orphan in a session of its own, and one that ignores SIGTERM.
const BROOD: &str = r#"exec 2>/dev/null
sleep 600 >&2 & echo $! >>pids
(setsid sleep 600 >&2 & echo $! >>pids)
(trap '' TERM; exec sleep 600 >&2) & echo $! >>pids
echo $$ >>pids
touch ready
"#;

fn wait_until(is_met: impl Fn() -> bool) {
    let since = Instant::now();
    while !is_met() {
        assert!(since.elapsed() < Duration::from_secs(120));
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn start(command: &mut Command) -> Child {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn send(child: &Child, signal: Signal) {
    kill(Pid::from_raw(child.id().cast_signed()), signal).unwrap();
}

fn assert_is_interrupted(child: Child, signal: Signal) {
    send(&child, signal);
    let ran = Ran::from(child.wait_with_output().unwrap());
    assert_eq!((ran.code, &ran.json()["reason"]), (130, &"interrupted".into()), "{signal}");
}

fn is_running(pid: &str) -> bool {
    let status = std::fs::read_to_string(Path::new("/proc").join(pid).join("status"));
    status.is_ok_and(|status| !status.contains("(zombie)"))
}

fn assert_none_is_left(desk: &Desk) {
    let pids = desk.read("pids");
    assert_eq!(pids.lines().count(), 4);
    assert_eq!(pids.lines().find(|pid| is_running(pid)), None, "of {pids}");
}

#[test]
fn a_signal_while_saving_leaves_the_old_file_and_no_other() {
    for signal in SIGNALS {
        let desk = Desk::new();
        desk.write("run.jsonl", "old");
        let before = desk.files();
        let child = start(&mut command(desk.0.path(), ENDLESS));
        wait_until(|| desk.files() != before);
        assert_is_interrupted(child, signal);
        assert_eq!((desk.files(), &*desk.read("run.jsonl")), (before, "old"));
    }
}

#[test]
fn work_that_is_left_behind_leaves_no_temporary_file() {
    let desk = Desk::new();
    assert!(
        Command::new("mkfifo").arg(desk.0.path().join("unread.vcd")).status().unwrap().success()
    );
    let before = desk.files();
    let line = "simulate --json door.rm:Impl --save run.jsonl --save unread.vcd";
    let child = start(&mut command(desk.0.path(), line));
    wait_until(|| desk.files() != before);
    assert_is_interrupted(child, Signal::SIGTERM);
    assert_eq!(desk.files(), before);
}

#[test]
fn a_signal_ends_all_that_a_program_has_started() {
    for signal in SIGNALS {
        let desk = Desk::new();
        desk.write("program.sh", format!("{BROOD}wait"));
        let line = "test --json door.rm:Spec --patience 600 -- sh program.sh";
        let child = start(command(desk.0.path(), line).env("TMPDIR", desk.0.path()));
        wait_until(|| desk.0.path().join("ready").exists());
        let before = desk.files();
        assert_is_interrupted(child, signal);
        assert_none_is_left(&desk);
        assert_eq!(desk.files(), before);
    }
}

#[test]
fn a_program_that_ends_by_itself_leaves_nothing_either() {
    for (rest, verdict) in
        [(r#"while read -r line; do echo '{"door": "shut"}'; done"#, "holds"), ("exit 1", "error")]
    {
        let desk = Desk::new();
        desk.write("program.sh", format!("{BROOD}{rest}"));
        let report = desk.json("test door.rm:Spec --rounds 5 --save log.jsonl -- sh program.sh");
        assert_eq!(report["verdict"], verdict);
        assert_none_is_left(&desk);
    }
}

#[test]
fn a_child_that_the_shell_left_us_is_spared() {
    let desk = Desk::new();
    let script = r#"sleep 600 >/dev/null 2>&1 & echo $! >pids
        exec "$0" test door.rm:Spec --save log.jsonl -- true"#;
    let mut shell = Command::new("sh");
    shell.current_dir(desk.0.path()).args(["-c", script, env!("CARGO_BIN_EXE_refine")]);
    assert_eq!(shell.output().unwrap().status.code(), Some(2));
    let pid = desk.read("pids");
    assert!(is_running(pid.trim()));
    kill(Pid::from_raw(pid.trim().parse().unwrap()), Signal::SIGKILL).unwrap();
}

#[test]
fn under_nohup_a_hangup_ends_nothing() {
    let desk = Desk::new();
    let before = desk.files();
    let mut nohup = Command::new("nohup");
    nohup.current_dir(desk.0.path()).arg(env!("CARGO_BIN_EXE_refine"));
    let child = start(nohup.args(ENDLESS.split(' ')).args(["--timeout", "2"]));
    wait_until(|| desk.files() != before);
    send(&child, Signal::SIGHUP);
    assert_eq!(Ran::from(child.wait_with_output().unwrap()).json()["reason"], "timeout");
    assert_eq!(desk.files(), before);
}
