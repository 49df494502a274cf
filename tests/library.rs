//! The library, through its public API alone.

use std::fs;
use std::path::{Path, PathBuf};

use refine::lang::model::Module;
use refine::lang::source::Sources;
use refine::lang::{Dialect, Loader, Settings, module_from_text};
use refine::{
    Abort, Detail, Error, Monitor, Options, PropertyVerdict, ReplayOptions, Replayed, Report,
    Standing, Status, Stop, Style, Trace, Undecided, Verdict, VerifyOptions, check, prove, replay,
    verify,
};
use serde_json::Value as Json;

fn file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/library").join(name)
}

fn loader() -> Loader {
    Loader::new(Settings::default(), Box::new(|path: &Path| fs::read(path)))
}

fn counters<const N: usize>(names: [&str; N]) -> ([Module; N], Sources) {
    let mut loader = loader();
    let modules = names.map(|name| loader.module(&file("counter.rm"), Some(name)).unwrap());
    (modules, loader.finish().0)
}

fn values(trace: &Trace, name: &str) -> Vec<u64> {
    (0..=trace.last_round()).map(|round| trace.value(round, name).unwrap()).collect()
}

fn code(error: Error) -> &'static str {
    let Error::Input(diagnostics) = error else { panic!("{error}") };
    diagnostics[0].code
}

/// All three renderings give the verdict. Returns the object.
#[track_caller]
fn rendered(report: &Report, status: Status) -> Json {
    assert_eq!(report.status(), status);
    let text = report.text(Style { colour: false, detail: Detail::Full });
    assert!(text.lines().any(|line| line.starts_with(status.verdict())), "{text}");
    assert!(report.html(&[]).contains(&format!("\"verdict\":\"{}\"", status.verdict())));
    let object: Json = serde_json::from_str(&report.json()).unwrap();
    assert_eq!(object["verdict"], status.verdict());
    object
}

#[test]
fn a_refinement_holds() {
    let (([imp, spec], sources), monitor) = (counters(["Even", "Any"]), Monitor::default());
    let checked = check(&imp, &spec, &Options::default(), &monitor).unwrap();
    assert!(matches!(checked.outcome.verdict, Verdict::Holds) && checked.trace.is_none());
    assert!(!monitor.statistics().engines.is_empty());
    let report = Report::of_check(&imp, &spec, checked, &sources, &monitor).unwrap();
    rendered(&report, Status::Holds);
    assert!(report.html(&[&imp, &spec]).len() > report.html(&[]).len());
    let brief = report.text(Style::default());
    assert!(report.with_statistics().text(Style::default()).len() > brief.len());
}

#[test]
fn a_counterexample_is_read_by_name() {
    let (([imp, spec], sources), monitor) = (counters(["Even", "Each"]), Monitor::default());
    let options = Options { shortest: true, ..Options::default() };
    let checked = check(&imp, &spec, &options, &monitor).unwrap();
    let trace = checked.trace.as_ref().unwrap();
    assert_eq!(values(trace, "n"), [0, 2]);
    assert_eq!((trace.value(2, "n"), trace.value(0, "m")), (None, None));
    let report = Report::of_check(&imp, &spec, checked, &sources, &monitor).unwrap();
    assert_eq!(rendered(&report, Status::Fails)["counterexample"]["trace"][1]["n"], 2);
}

#[test]
fn words_elements_and_members_have_names() {
    let text = "
        module M(k)
          interface word : bitvector 3; flags : array (0..1) of bool; mode : {Off, On}
          atom controls word, flags, mode
            init update [] true -> word' := k; flags'[0] := false; flags'[1] := true; mode' := On
          endatom
        endmodule
        Impl := M(6)
        Spec := M(1)";
    let [imp, spec] = ["Impl", "Spec"].map(|name| module_from_text(text, name).unwrap());
    let checked = check(&imp, &spec, &Options::default(), &Monitor::default()).unwrap();
    let trace = checked.trace.unwrap();
    let mut shown: Vec<String> =
        trace.names().map(|name| format!("{name}={}", trace.text(0, name).unwrap())).collect();
    shown.sort();
    assert_eq!(shown, ["flags[0]=false", "flags[1]=true", "mode=On", "word=6"]);
}

#[test]
fn a_spec_without_outputs_is_taken_only_as_mocha_would() {
    let (([imp, spec], _), monitor) = (counters(["Even", "Listener"]), Monitor::default());
    let refusal = code(check(&imp, &spec, &Options::default(), &monitor).unwrap_err());
    assert_eq!(refusal, refine::lang::diagnostic::codes::NO_OBSERVABLE);
    let as_mocha = Options { dialect: Dialect::Mocha, ..Options::default() };
    let checked = check(&imp, &spec, &as_mocha, &monitor).unwrap();
    assert!(matches!(checked.outcome.verdict, Verdict::Holds));
    let Err(Abort::Failed(error)) = replayed("Listener", "{\"n\": 1}").0 else { panic!() };
    assert_eq!(code(error), refusal);
}

#[test]
fn a_stopped_check_is_unknown() {
    let (([imp, spec], sources), monitor) = (counters(["Even", "Any"]), Monitor::default());
    monitor.stop(Stop::Timeout);
    let checked = check(&imp, &spec, &Options::default(), &monitor).unwrap();
    assert!(matches!(checked.outcome.verdict, Verdict::Unknown(Undecided::Stopped(Stop::Timeout))));
    rendered(&Report::of_check(&imp, &spec, checked, &sources, &monitor).unwrap(), Status::Unknown);
}

#[test]
fn each_property_gets_its_verdict() {
    let (mut loader, model, monitor) = (loader(), file("counter.rm"), Monitor::default());
    let module = loader.module(&model, Some("Even")).unwrap();
    let written = loader.property_file(&file("counter.spec")).unwrap();
    let all = loader.properties(&written, &written.select(&[]).unwrap(), &model, &module).unwrap();
    let options = VerifyOptions { shortest: true, ..VerifyOptions::default() };
    let found = verify(&module, &all, &options, &monitor).unwrap();
    let verdicts: Vec<_> = found.results.iter().map(|it| (&*it.name, it.verdict)).collect();
    assert_eq!(verdicts, [("even", PropertyVerdict::Holds), ("zero", PropertyVerdict::Fails)]);
    assert_eq!(values(found.results[1].trace().unwrap(), "n"), [0, 2]);
    assert_eq!(found.results[1].repeats_from(), None);
    rendered(&Report::of_verification(found, loader.sources(), &monitor), Status::Fails);
}

#[test]
fn each_lemma_gets_its_standing() {
    let (mut loader, monitor) = (loader(), Monitor::default());
    let lemmas = loader.lemmas(&file("proof.rm")).unwrap();
    let found = prove(lemmas, &Options { shortest: true, ..Options::default() }, &monitor).unwrap();
    let [right, wrong] = &found.all[..] else { panic!("{found:?}") };
    assert!(matches!(right.standing, Standing::Proved) && right.trace().is_none());
    assert!(matches!(wrong.standing, Standing::Refuted));
    assert_eq!(values(wrong.trace().unwrap(), "n"), [0, 2]);
    rendered(&Report::of_lemmas(found, loader.sources(), &monitor), Status::Fails);
}

fn replayed(name: &str, log: &str) -> (Result<Replayed, Abort>, Sources) {
    let ([module], mut sources) = counters([name]);
    let (options, monitor) = (ReplayOptions::default(), Monitor::default());
    (replay(&module, "the.log", log.as_bytes(), &mut sources, &options, &monitor), sources)
}

#[test]
fn a_log_is_a_run_up_to_its_first_wrong_round() {
    for (last, place, status) in [(0, None, Status::Holds), (3, Some((2, 3)), Status::Fails)] {
        let (found, sources) =
            replayed("Even", &format!("{{\"n\":0}}\n{{\"n\":2}}\n{{\"n\":{last}}}"));
        let found = found.unwrap();
        assert_eq!(found.rejected_round().zip(found.rejected_line()), place);
        rendered(&Report::of_replay(found, &sources, &Monitor::default()), status);
    }
}

#[test]
fn a_flaw_in_a_log_is_shown_in_its_line() {
    let (found, sources) = replayed("Even", "{\"n\": 0}\n{\"n\": 17}");
    let Err(Abort::Failed(Error::Input(errors))) = found else { panic!("{found:?}") };
    let shown = errors[0].render(&sources, false);
    assert!(shown.contains("the.log") && shown.contains("{\"n\": 17}"), "{shown}");
}
