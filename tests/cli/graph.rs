//! `refine graph`.

use crate::harness::{Ran, folder, run_in};

fn graph(arguments: &str) -> Ran {
    run_in(&folder(""), &format!("graph {arguments}"))
}

#[test]
fn architecture() {
    insta::assert_snapshot!(graph("examples/dme/Impl.rm -D N=2").stdout);
}

#[test]
fn awaits() {
    insta::assert_snapshot!(graph("examples/ppp/Impl.rm --show awaits").stdout);
}

#[test]
fn states() {
    insta::assert_snapshot!(graph("docs/tutorial/closing.rm --vars 'state, counter'").stdout);
}

#[test]
fn depth_closes_the_hierarchy() {
    let boxes = |depth: usize| {
        let ran = graph(&format!("docs/tutorial/pipeline.rm --depth {depth}"));
        ran.stdout.lines().filter(|line| line.ends_with("shape = box]")).count()
    };
    assert_eq!([0, 1, 2, 99].map(boxes), [1, 2, 3, 5]);
}

#[test]
fn the_name_of_the_file_picks_the_format() {
    let scratch = tempfile::tempdir().unwrap();
    for (name, start) in [("a.SVG", "<svg "), ("a.dot", "digraph {")] {
        let path = scratch.path().join(name);
        let ran = graph(&format!("examples/ppp/Spec.rm --vars state -o '{}'", path.display()));
        assert_eq!((ran.code, ran.stdout.as_str()), (0, ""), "{}", ran.stderr);
        let text = std::fs::read_to_string(path).unwrap();
        assert!(text.starts_with(start));
        assert_eq!(text.matches("state = ").count(), 10);
    }
}

#[test]
fn what_cannot_be_drawn_is_refused_with_a_way_out() {
    let cases = [
        ("docs/tutorial/closing.rm --vars stat", "did you mean `state`"),
        ("docs/tutorial/closing.rm --vars request", "no state variable"),
        ("docs/tutorial/pipeline.rm --vars work", "has several `work`"),
        ("docs/tutorial/closing.rm --show awaits --vars state", "only states take --vars"),
        ("examples/dme/Impl.rm -D N=200 --to svg", "--to dot"),
        ("examples/dme/Impl.rm -D N=200 --show states", "limit of 256 scalars"),
        ("tests/cli/models/counter.rm:Counter --show states", "a state graph's limit"),
    ];
    for (arguments, complaint) in cases {
        let ran = graph(arguments);
        assert_eq!(ran.code, 2, "{arguments}");
        assert!(ran.stderr.contains(complaint), "{arguments}: {}", ran.stderr);
    }
}
