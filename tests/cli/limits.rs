//! Time, memory and Ctrl-C. The work here never ends by itself, so no test depends on speed.

use crate::harness::on_models;

const ENDLESS: &str = "check counter.rm:Counter counter.rm:NeverFull";

#[test]
fn a_timeout_gives_unknown_and_says_how_far_the_search_got() {
    for call in [ENDLESS, "reach counter.rm:Counter"] {
        let ran = on_models(&format!("{call} --timeout 0.3 --json"));
        let object = ran.json();
        assert_eq!((ran.code, ran.stderr.as_str()), (3, ""));
        assert_eq!(object["reason"], "timeout");
        assert!(object["progress"]["activity"].as_str().is_some_and(|it| !it.is_empty()));
        assert!(object["progress"]["rounds"].is_u64());
    }
    let text = on_models(&format!("{ENDLESS} --timeout 0.3")).stdout;
    assert!(text.starts_with("unknown: the time limit was reached\n"), "{text}");
    assert!(text.contains("--timeout"), "{text}");
}

#[test]
fn a_memory_limit_gives_unknown() {
    let ran = on_models("reach scramble.rm --memory 48M --timeout 300 --json");
    assert_eq!(ran.code, 3);
    assert_eq!(ran.json()["reason"], "memory");
}

#[test]
fn more_memory_than_there_is_does_no_harm() {
    assert_eq!(on_models("reach door.rm:Impl --memory 4000T --json").json()["states"], "4");
}

#[cfg(unix)]
mod unix {
    use std::io::Read;
    use std::process::{Command, Stdio};

    use super::ENDLESS;
    use crate::harness::{Ran, command, folder, run_in};

    #[test]
    fn work_that_does_not_return_is_left_behind() {
        let (reader, _silent_writer) = std::io::pipe().unwrap();
        let mut command = command(&folder("tests"), "reach /dev/stdin --timeout 0.1 --json");
        let object = Ran::from(command.stdin(reader).output().unwrap()).json();
        assert_eq!(object["reason"], "timeout");
        assert_eq!(object["progress"]["activity"], "reading the files");
    }

    #[test]
    fn an_endless_file_is_refused() {
        let ran = run_in(&folder("tests"), "reach /dev/zero");
        assert_eq!(ran.code, 2);
        assert!(ran.stderr.contains("exceeds the limit"), "{}", ran.stderr);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_limit_on_address_space_aborts_nothing() {
        let under = |megabytes: u32, call: &str| {
            let script = format!("ulimit -v {megabytes}000 && exec \"$0\" {call} --json");
            let mut shell = Command::new("sh");
            shell.current_dir(folder("examples/dme"));
            let output = shell.args(["-c", &script, env!("CARGO_BIN_EXE_refine")]).output();
            let object = Ran::from(output.unwrap()).json();
            format!("{} {}", object["verdict"], object["reason"])
        };
        let (holds, unknown) = (r#""holds" null"#, r#""unknown" "memory""#);
        for megabytes in (200..=2500).step_by(100) {
            let ending = under(megabytes, "check Impl.rm Spec.rm -D N=20");
            assert!(
                ending == holds || ending == unknown && megabytes < 1000,
                "{megabytes}: {ending}"
            );
        }
        assert_eq!(under(300, "reach ../../tests/cli/models/scramble.rm"), unknown);
    }

    #[test]
    fn an_interrupt_gives_unknown_and_130() {
        let call = format!("{ENDLESS} --assume door.rm:Patient --timeout 300 --json");
        let mut command = command(&folder("tests/cli/models"), &call);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // The warning about the useless assumption shows that the work has begun.
        child.stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        let interrupt = format!("kill -INT {}", child.id());
        assert!(Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());
        let ran = Ran::from(child.wait_with_output().unwrap());
        assert_eq!(ran.code, 130);
        assert_eq!(ran.json()["reason"], "interrupted");
    }
}
