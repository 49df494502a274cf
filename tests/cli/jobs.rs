//! `--jobs` and `--stats`: who runs, and what the user is told of it.

use serde_json::Value;

use crate::harness::{folder, on_cases, on_models, run_in};

const ENDLESS: &str = "check counter.rm:Counter counter.rm:NeverFull";

fn paths(object: &Value) -> Vec<String> {
    let path = |engine: &Value| {
        let steps = engine["path"].as_array().unwrap().iter();
        steps.map(|step| step.as_str().unwrap()).collect::<Vec<_>>().join("/")
    };
    object["stats"]["engines"].as_array().unwrap().iter().map(path).collect()
}

fn remove_times(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(remove_times),
        Value::Object(fields) => {
            fields.remove("seconds");
            fields.values_mut().for_each(remove_times);
        }
        _ => {}
    }
}

#[test]
fn one_job_does_the_same_on_every_run() {
    for call in [
        "check ppp/Impl-2.4.0.rm ppp/Spec.rm",
        "check dme/Impl.rm dme/Spec.rm -D N=12 --decompose never",
        "check parity/Parity.rm:Impl parity/Parity.rm:Spec -D N=16 -D Early=true",
    ] {
        let run = || {
            let mut object =
                run_in(&folder("examples"), &format!("{call} --jobs 1 --stats --json")).json();
            remove_times(&mut object);
            object
        };
        let first = run();
        assert!(paths(&first).len() > 4, "{call} is no race: {first}");
        std::thread::scope(|scope| {
            for again in [(); 3].map(|()| scope.spawn(run)) {
                assert_eq!(again.join().unwrap(), first, "{call}");
            }
        });
    }
}

#[test]
fn an_unknown_tells_where_the_time_went() {
    let object = on_models(&format!("{ENDLESS} --search forward --timeout 1 --json")).json();
    assert!(paths(&object).contains(&"direct/forward".to_owned()), "{object}");
    assert_eq!(object["stats"]["not_decomposed"], "NeverFull has only one atom");
    let text = on_models(&format!("{ENDLESS} --timeout 0.3")).stdout;
    assert!(text.contains("runs  seconds  depth"), "{text}");
}

#[test]
fn the_statistics_name_the_variables_behind_the_largest_diagram() {
    let call = "check Parity.rm:Impl Parity.rm:Spec -D N=16 --search saturation --stats --json";
    let stats = &run_in(&folder("examples/parity"), call).json()["stats"];
    let largest = stats["largest_diagram"].as_array().unwrap();
    assert!(largest.iter().any(|it| it["variable"] == "bit"), "{stats}");
    let nodes = stats["engines"].as_array().unwrap().iter().map(|it| it["nodes"].as_u64().unwrap());
    let peak = stats["peak_nodes"].as_u64().unwrap();
    assert!(nodes.clone().max().unwrap() <= peak && peak <= nodes.sum(), "{stats}");
}

#[test]
fn the_solver_alone_builds_no_diagram() {
    for (call, verdict) in [
        ("check light-impl.rm light-spec.rm", "holds"),
        ("check late-pulse.rm:Impl late-pulse.rm:Spec", "fails"),
        ("check same-round.rm:Impl same-round.rm:Spec", "fails"),
    ] {
        let object = on_cases(&format!("{call} --engine sat --json")).json();
        assert_eq!(object["verdict"], verdict, "{call}");
        assert_eq!(object["stats"]["peak_nodes"], 0, "{call}");
    }
}

#[test]
fn a_small_check_starts_only_the_engine_that_answers() {
    let object = on_cases("check light-impl.rm light-spec.rm --jobs 16 --stats --json").json();
    let engines = paths(&object).into_iter().filter(|path| path.starts_with("direct/"));
    assert_eq!(engines.collect::<Vec<_>>(), ["direct/saturation"]);
}

#[test]
fn a_spec_of_one_block_has_work_for_sixteen_jobs() {
    let object = on_models(&format!("{ENDLESS} --jobs 16 --timeout 2 --json")).json();
    let engines = paths(&object).into_iter().filter(|path| path.starts_with("direct/"));
    assert!(engines.count() >= 16, "{object}");
}

#[test]
fn jobs_must_be_a_sensible_number() {
    for jobs in ["0", "1025", "many"] {
        let ran = on_cases(&format!("check light-impl.rm light-spec.rm --jobs {jobs}"));
        assert_eq!(ran.code, 2);
        assert!(ran.stderr.contains("from 1 to 1024"), "{}", ran.stderr);
    }
}
