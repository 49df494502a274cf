//! No output destroys a file that it should not.
#![cfg(unix)]

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::os::unix::net::UnixListener;
use std::path::PathBuf;
use std::process::Command;

use crate::harness::{Ran, command};
use crate::logs::Desk;

/// Each way to write a file, with an ending that it takes. `MODEL` and `OUT` are filled in.
const WRITERS: [(&str, &str); 11] = [
    ("check MODEL:Impl MODEL:Spec --html OUT", "html"),
    ("verify MODEL:Impl door.spec --html OUT", "html"),
    ("prove MODEL --html OUT", "html"),
    ("check MODEL:Impl MODEL:Spec --save OUT", "jsonl"),
    ("verify MODEL:Impl door.spec --save OUT", "vcd"),
    ("simulate MODEL:Impl --save OUT", "itf.json"),
    ("test MODEL:Spec --save OUT -- sh jam.sh", "jsonl"),
    ("graph MODEL:Impl -o OUT", "dot"),
    ("graph MODEL:Impl --to svg -o OUT", "svg"),
    ("export --to smv MODEL:Impl -o OUT", "smv"),
    ("export --to aiger MODEL:Impl -o OUT", "aig"),
];

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("door.spec", "inv \"safe\" door != jammed;");
    desk.write("jam.sh", r#"while read -r line; do echo '{"door": "jammed"}'; done"#);
    desk
}

fn path(desk: &Desk, name: &str) -> PathBuf {
    desk.0.path().join(name)
}

/// `prepare` gets the name of the output, and gives the model to read and the file to keep.
fn assert_all_refuse(complaint: &str, prepare: impl Fn(&Desk, &str) -> (String, String)) {
    for (line, ending) in WRITERS {
        let (desk, output) = (desk(), format!("out.{ending}"));
        let (model, kept) = prepare(&desk, &output);
        let before = (desk.read(&kept), desk.files());
        let ran = desk.run(&line.replace("MODEL", &model).replace("OUT", &output));
        assert_eq!((ran.code, ran.stdout.as_str()), (2, ""), "{line}");
        assert_eq!(ran.stderr.matches(complaint).count(), 1, "{line}: {}", ran.stderr);
        assert_eq!((desk.read(&kept), desk.files()), before, "{line}");
    }
}

#[test]
fn no_output_replaces_an_input() {
    assert_all_refuse("is the input", |desk, output| {
        desk.write(output, desk.read("door.rm"));
        (format!("./{output}"), output.into())
    });
    assert_all_refuse("is the input", |desk, output| {
        fs::hard_link(path(desk, "door.rm"), path(desk, output)).unwrap();
        ("door.rm".into(), output.into())
    });
    assert_all_refuse("is the input", |desk, output| {
        desk.write(output, desk.read("door.rm"));
        symlink(output, path(desk, "link.rm")).unwrap();
        ("link.rm".into(), output.into())
    });
}

#[test]
fn no_output_replaces_an_imported_file() {
    let desk = desk();
    desk.write("library.smv", "type bit : (0..1)");
    desk.write("main.rm", "import \"library.smv\"\nmodule M external b : bit endmodule");
    let ran = desk.run("export --to smv main.rm -o library.smv");
    assert!(ran.code == 2 && ran.stderr.contains("is the input"), "{}", ran.stderr);
    assert_eq!(desk.read("library.smv"), "type bit : (0..1)");
}

#[test]
fn no_output_replaces_a_log_or_what_a_program_reads() {
    let (desk, log) = (desk(), "{\"door\": \"shut\"}\n");
    desk.write("run.jsonl", log);
    desk.write("other-2.jsonl", log);
    for line in [
        "simulate door.rm:Impl --from run.jsonl --save ./run.jsonl",
        "simulate door.rm:Impl --from - --save run.jsonl",
        "test door.rm:Spec --save run.jsonl -- sh jam.sh run.jsonl",
        "test door.rm:Spec --save other.jsonl --keep-going -- sh jam.sh --in=other-2.jsonl",
    ] {
        let input = File::open(path(&desk, "run.jsonl")).unwrap();
        let mut command = command(desk.0.path(), line);
        if line.contains("--from -") {
            command.stdin(input);
        }
        let ran = Ran::from(command.output().unwrap());
        assert!(ran.code == 2 && ran.stderr.contains("is the input"), "{line}: {}", ran.stderr);
    }
    let typed = "step\nsave run.jsonl\nsave new.jsonl\nstep\nsave new.jsonl\n";
    let ran = desk.pipe("simulate door.rm:Impl -i --from run.jsonl", typed);
    assert_eq!(ran.stderr.matches("cannot write").count(), 1, "{}", ran.stderr);
    assert_eq!((&*desk.read("run.jsonl"), desk.read("new.jsonl").lines().count()), (log, 3));
}

#[test]
fn no_output_replaces_a_read_only_file() {
    assert_all_refuse("read-only", |desk, output| {
        desk.write(output, "{}");
        fs::set_permissions(path(desk, output), Permissions::from_mode(0o444)).unwrap();
        ("door.rm".into(), output.into())
    });
}

#[test]
fn no_output_replaces_a_file_of_another_kind() {
    for (victim, complaint) in [("notes.txt", "another kind"), ("types.rm", "model file")] {
        assert_all_refuse(complaint, |desk, output| {
            desk.write("notes.txt", "milk");
            symlink(victim, path(desk, output)).unwrap();
            ("door.rm".into(), victim.into())
        });
    }
    let desk = desk();
    for (line, victim) in [
        ("export --to smv door.rm:Impl -o", "notes"),
        ("export --to smv door.rm:Impl -o", "other.spec"),
        ("export --to aiger door.rm:Impl -o", "door.smv"),
        ("graph door.rm:Impl --to dot -o", "door.svg"),
        ("simulate door.rm:Impl --save", "build.log"),
    ] {
        desk.write(victim, "milk");
        assert_eq!(desk.run(&format!("{line} {victim}")).code, 2, "{line}");
        assert_eq!(desk.read(victim), "milk");
    }
    let _socket = UnixListener::bind(path(&desk, "socket.smv")).unwrap();
    symlink("loop.smv", path(&desk, "loop.smv")).unwrap();
    for name in ["socket.smv", "loop.smv", "folder.smv/"] {
        let before = desk.files();
        assert_eq!(desk.run(&format!("export --to smv door.rm:Impl -o {name}")).code, 2, "{name}");
        assert_eq!(desk.files(), before);
    }
    assert!(path(&desk, "socket.smv").metadata().unwrap().file_type().is_socket());
}

#[test]
fn an_output_replaces_an_earlier_one_or_an_empty_file() {
    let desk = desk();
    for (line, name) in [
        ("export --to smv door.rm:Impl -o", "problem"),
        ("export --to aiger door.rm:Impl -o", "circuit"),
        ("simulate door.rm:Impl --save", "run.log"),
    ] {
        desk.write(name, "");
        assert_eq!([(); 2].map(|()| desk.run(&format!("{line} {name}")).code), [0, 0], "{line}");
    }
    symlink("later.dot", path(&desk, "link.dot")).unwrap();
    assert_eq!(desk.run("graph door.rm:Impl -o link.dot").code, 0);
    assert!(path(&desk, "link.dot").is_symlink() && desk.read("later.dot").starts_with("digraph"));
}

#[test]
fn two_outputs_are_never_one_file() {
    let desk = desk();
    symlink("page.html", path(&desk, "run.vcd")).unwrap();
    symlink("run.jsonl", path(&desk, "run-2.jsonl")).unwrap();
    for line in [
        "check door.rm:Impl door.rm:Spec --save a.vcd --save ./a.vcd",
        "check door.rm:Impl door.rm:Spec --html page.html --save run.vcd",
        "test door.rm:Spec --keep-going --save run.jsonl -- sh jam.sh",
    ] {
        let ran = desk.run(line);
        assert!(ran.code == 2 && ran.stderr.contains("another output"), "{line}: {}", ran.stderr);
    }
    let printed = File::create(path(&desk, "both.html")).unwrap();
    let mut check = command(desk.0.path(), "check door.rm:Impl door.rm:Spec --html both.html");
    assert_eq!(check.stdout(printed).output().unwrap().status.code(), Some(2));
}

#[test]
fn standard_output_is_written_to_and_not_replaced() {
    let desk = desk();
    for (line, start) in [
        ("export --to smv door.rm:Impl -o /dev/stdout", "-- Written"),
        ("graph door.rm:Impl -o /dev/fd/1", "digraph"),
        ("check door.rm:Impl door.rm:Impl --html /dev/stdout", "<!"),
    ] {
        let piped = desk.run(line);
        assert!(piped.code == 0 && piped.stdout.starts_with(start), "{line}: {}", piped.stderr);
        desk.write("all.txt", "before\n");
        let mut all = File::options().append(true).open(path(&desk, "all.txt")).unwrap();
        let status = command(desk.0.path(), line).stdout(all.try_clone().unwrap()).status();
        assert!(status.unwrap().success(), "{line}");
        std::io::Write::write_all(&mut all, b"after\n").unwrap();
        let text = desk.read("all.txt");
        assert!(
            text.starts_with(&format!("before\n{start}")) && text.ends_with("after\n"),
            "{line}"
        );
        assert_eq!(desk.json(line)["verdict"], "error", "{line}");
    }
}

#[test]
fn a_pipe_or_a_device_is_written_to_and_not_replaced() {
    let desk = desk();
    let pipe = path(&desk, "pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let reader = std::thread::spawn(move || fs::read_to_string(pipe).unwrap());
    assert_eq!(desk.run("graph door.rm:Impl -o pipe").code, 0);
    assert!(reader.join().unwrap().starts_with("digraph"));
    assert!(path(&desk, "pipe").metadata().unwrap().file_type().is_fifo());
    assert_eq!(desk.json("graph door.rm:Impl -o /dev/null")["verdict"], "holds");
}
