//! Each part of the standard library keeps its promises, and a faulty copy of it does not.

use std::fs;

use refine_lang::StandardFile;

use crate::command::{refine_in, root};

struct Promise {
    file: &'static str,
    /// Of `standard/Observed.rm`.
    module: &'static str,
    property: &'static str,
    /// A text of the file, and what the faulty copy has in its place.
    fault: (&'static str, &'static str),
}

const PROMISES: &[Promise] = &[
    Promise {
        file: "std/channels.rm",
        module: "CountedFifo",
        property: "inv last = 0 | last = before + 1;",
        fault: ("{ queue := append(queue, m) }", "{ queue := {m} + queue }"),
    },
    Promise {
        file: "std/channels.rm",
        module: "CountedLossy",
        property: "inv last = 0 | last > before;",
        fault: ("{ get!(m); queue := tail(queue) }", "{ get!(m) }"),
    },
    Promise {
        file: "std/channels.rm",
        module: "CountedLossy",
        property: "reachable sent = 2 & before = 0 & last = 2;",
        fault: ("action lose when size(queue) > 0", "action lose when false"),
    },
    Promise {
        file: "std/channels.rm",
        module: "CountedUnordered",
        property: "inv last <= sent;",
        fault: ("duplicate(m in held)", "duplicate(m in T)"),
    },
    Promise {
        file: "std/channels.rm",
        module: "CountedUnordered",
        property: "reachable last < before; reachable last = 1 & before = 1;",
        fault: ("duplicate(m in held)", "duplicate(m in held) when false"),
    },
    Promise {
        file: "std/queue.rm",
        module: "WatchedQueue",
        property: "inv ~wrong;",
        fault: ("get!(head(queue))", "get!(queue[size(queue) - 1])"),
    },
    Promise {
        file: "std/register.rm",
        module: "WatchedRegister",
        property: "inv load? => loaded = stored;",
        fault: ("memory := v", "either { memory := v } or { }"),
    },
    Promise {
        file: "std/lock.rm",
        module: "WatchedLock",
        property: "inv size(inside) <= 1 & ~wrong;",
        fault: (" when holder = empty", ""),
    },
];

#[test]
fn each_promise_holds_and_a_faulty_copy_breaks_it() {
    for Promise { file, module, property, fault: (right, wrong) } in PROMISES {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        fs::copy(root().join("tests/examples/standard/Observed.rm"), path("m.rm")).unwrap();
        fs::write(path("m.spec"), property).unwrap();
        let assert_exit = |code: i32| {
            let output = refine_in(folder.path(), &format!("verify m.rm:{module} m.spec --jobs 1"));
            assert_eq!(output.status.code(), Some(code), "{module}: {property}\n{output:?}");
        };
        assert_exit(0);
        let text = StandardFile::named(file.as_ref()).unwrap().text;
        assert_eq!(text.matches(right).count(), 1, "{right}");
        fs::create_dir(path("std")).unwrap();
        fs::write(path(file), text.replace(right, wrong)).unwrap();
        assert_exit(1);
    }
}

#[test]
fn every_file_is_built_in_and_has_a_promise_and_a_place_in_the_manual() {
    let manual = fs::read_to_string(root().join("docs/standard-library.md")).unwrap();
    assert_eq!(fs::read_dir(root().join("lang/std")).unwrap().count(), StandardFile::ALL.len());
    for file in StandardFile::ALL {
        assert!(PROMISES.iter().any(|it| it.file == file.name), "{}", file.name);
        for heading in file.text.lines().filter_map(|line| line.strip_prefix("process ")) {
            assert!(manual.contains(&heading.replace("type ", "")), "{heading}");
        }
    }
}
