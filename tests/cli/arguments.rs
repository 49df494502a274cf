//! Module references, option values, wrong calls, and output that cannot be written.

use crate::harness::{Ran, command, folder, on_cases, on_models, run_in};

#[test]
fn a_wrong_call_is_an_error_in_text_and_in_json() {
    for (call, complaint) in [
        ("chekc a b", "chekc"),
        ("check light-impl.rm", "<SPEC>"),
        ("check light-impl.rm light-spec.rm --relation weak", "stutter"),
        ("reach light-impl.rm --frobnicate", "--frobnicate"),
        ("reach light-impl.rm --timeout -1", "positive number of seconds"),
        ("reach light-impl.rm --timeout 0", "positive number of seconds"),
        ("reach light-impl.rm --timeout NaN", "positive number of seconds"),
        ("reach light-impl.rm --timeout 1e99", "positive number of seconds"),
        ("reach light-impl.rm --memory 512", "512M"),
        ("reach light-impl.rm --memory lots", "512M"),
        ("reach light-impl.rm -D N", "N=8"),
        ("reach light-impl.rm -D =8", "N=8"),
        ("reach light-impl.rm -D WIDTH=8", "WIDTH"),
        ("reach light-impl.rm:", "after the colon"),
        ("reach light-impl.rm:Imlp", "Imlp"),
        ("reach absent.rm:Impl", "absent.rm"),
        ("reach ab:sent.rm", "ab:sent.rm"),
        ("reach ''", "FILE"),
        ("check light-impl.rm wrap.rm:Spec", "Spec"),
    ] {
        let text = on_cases(call);
        assert_eq!((text.code, text.stdout.as_str()), (2, ""), "{call}");
        assert!(text.stderr.contains(complaint), "{call}: {}", text.stderr);
        let object = on_cases(&format!("{call} --json")).json();
        assert_eq!(object["verdict"], "error", "{call}");
        for field in ["code", "message", "file", "line", "column"] {
            assert!(object["diagnostics"][0].get(field).is_some(), "{call}: {object}");
        }
    }
}

#[test]
fn help_names_every_option() {
    let help = on_cases("check -h");
    assert_eq!(help.code, 0);
    insta::assert_snapshot!(help.stdout);
}

#[test]
fn one_run_tells_the_errors_of_both_files() {
    let object = on_models("check broken.rm absent.rm --json").json();
    assert_eq!(object["diagnostics"].as_array().unwrap().len(), 2, "{object}");
}

#[test]
fn defines_change_the_model() {
    assert_eq!(on_models("reach counter.rm:Counter -D BITS=3 --json").json()["states"], "8");
    assert_eq!(on_models("reach counter.rm:Counter -DBITS=4 --json").json()["states"], "16");
}

#[test]
fn mocha_mode_turns_a_refusal_into_a_warning() {
    assert_eq!(on_models("reach mixed.rm").code, 2);
    let ran = on_models("reach mixed.rm --mocha --json");
    assert_eq!(ran.json()["states"], "1");
    assert!(ran.stderr.contains(ran.json()["warnings"][0]["message"].as_str().unwrap()));
}

#[cfg(unix)]
#[test]
fn paths_may_have_colons_and_any_bytes() {
    use std::os::unix::ffi::OsStrExt;

    let directory = tempfile::tempdir().unwrap();
    let place = |name: &[u8]| {
        let path = directory.path().join(std::ffi::OsStr::from_bytes(name));
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::copy(folder("tests/cases/light-impl.rm"), &path).map(|_| path)
    };
    for name in ["a:b.rm", "v1:2/light.rm", "light:Spec"] {
        place(name.as_bytes()).unwrap();
        for suffix in ["", ":Impl"] {
            let object = run_in(directory.path(), &format!("reach {name}{suffix} --json")).json();
            assert_eq!(object["states"], "3", "{name}{suffix}");
        }
    }
    // Some file systems take only UTF-8.
    if let Ok(path) = place(b"caf\xe9.rm") {
        let mut reference = path.into_os_string();
        reference.push(":Impl");
        let output = command(directory.path(), "reach --json").arg(reference).output().unwrap();
        assert_eq!(Ran::from(output).json()["states"], "3");
    }
}

#[test]
fn a_reader_that_has_left_changes_no_verdict() {
    for format in ["--full", "--json"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let call = format!("check event-twice.rm:Impl event-twice.rm:Spec {format}");
        let ran =
            Ran::from(command(&folder("tests/cases"), &call).stdout(writer).output().unwrap());
        assert_eq!((ran.code, ran.stderr.as_str()), (1, ""));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_result_that_cannot_be_written_is_an_error() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let mut command = command(&folder("tests/cases"), "witness eager.rm:Impl eager.rm:Spec");
    let ran = Ran::from(command.stdout(full).output().unwrap());
    assert_eq!(ran.code, 2);
    assert!(ran.stderr.contains("cannot write the result"), "{}", ran.stderr);
}
