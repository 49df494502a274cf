//! A report as text for people.

mod conformance;
mod coverage;
mod dialogue;
pub(super) mod excerpt;
mod failure;
mod lemmas;
mod page;
mod proof;
mod review;
mod rounds;
mod script;
mod statistics;
mod steps;
mod verification;

use page::{Ink, Page, counted};

pub use dialogue::Dialogue;
pub use page::Style;
pub(super) use page::wrap;

use super::{Check, Conclusion, Finding, RelationUsed, Report, Stats, Status, Stopped};
use crate::refinement::{Attempt, AttemptResult, Method};
use crate::schedule::Stop;

/// The text for standard output. It is empty for an error, which has only diagnostics.
pub fn render(report: &Report, style: Style) -> String {
    let mut page = Page { text: String::new(), sources: &report.sources, style };
    write_finding(&mut page, &report.finding, &report.stats);
    report.shown_statistics().into_iter().for_each(|work| statistics::write(&mut page, work));
    page.text
}

fn write_finding(page: &mut Page<'_>, finding: &Finding, stats: &Stats) {
    match finding {
        Finding::Check(check) => write_check(page, check, stats),
        Finding::Verification(found) => verification::write(page, found, stats),
        Finding::Script(found) => script::write(page, found, stats),
        Finding::States { module, count } => {
            let plural = if count.is_one() { "" } else { "s" };
            page.line(Ink::Plain, &format!("{module} has {count} reachable state{plural}"));
        }
        Finding::Lemmas(all) => lemmas::write(page, all, stats),
        Finding::LemmaNames(names) => names.iter().for_each(|name| page.line(Ink::Plain, name)),
        Finding::Witness(text) => text.lines().for_each(|line| page.line(Ink::Plain, line)),
        Finding::Partition(partition, notation) => {
            let text = super::partition::text(partition, *notation);
            text.lines().for_each(|line| page.line(Ink::Plain, line));
        }
        Finding::Review(review) => review::write(page, review),
        Finding::Conformance(found) => conformance::write(page, found, stats),
        Finding::Survey(survey) => coverage::write(page, survey),
        Finding::Stopped(stopped) => {
            headline(page, stopped.status(), &stopped.reason.to_string());
            write_progress(page, stopped, stats);
        }
        Finding::Export(_) | Finding::Invalid(_) | Finding::Fault(_) => {}
    }
}

fn ink(status: Status) -> Ink {
    match status {
        Status::Holds => Ink::Green,
        Status::Fails | Status::Invalid | Status::Fault => Ink::Red,
        Status::Unknown | Status::Interrupted => Ink::Yellow,
    }
}

fn headline(page: &mut Page<'_>, status: Status, claim: &str) {
    page.put(ink(status), status.verdict());
    page.line(Ink::Bold, &format!(": {claim}"));
}

fn write_check(page: &mut Page<'_>, check: &Check, stats: &Stats) {
    let Check { imp, spec, conclusion, .. } = check;
    let assuming = (check.assumption.as_ref())
        .map_or(String::new(), |assumed| format!(", assuming {}", assumed.environment));
    let claim = match conclusion {
        Conclusion::Holds => format!("{imp} refines {spec}{assuming}"),
        Conclusion::Fails(_) => format!("{imp} does not refine {spec}{assuming}"),
        Conclusion::Stopped(stopped) => stopped.reason.to_string(),
        Conclusion::MethodTooWeak => {
            format!("this method cannot tell whether {imp} refines {spec}")
        }
        Conclusion::EngineTooWeak => {
            format!("this engine cannot tell whether {imp} refines {spec}")
        }
    };
    headline(page, conclusion.status(), &claim);
    write_summary(page, check);
    if let Some(free) = coverage::free_outputs(page, check) {
        page.field("free", &free);
    }
    coverage::write_inertia(page, check);
    match conclusion {
        Conclusion::Holds => check.proof.iter().for_each(|proof| proof::write(page, proof)),
        Conclusion::Fails(failure) => failure::write(page, check, failure),
        Conclusion::Stopped(stopped) => write_progress(page, stopped, stats),
        Conclusion::MethodTooWeak => page.field("hint", "leave out --method to try them all"),
        Conclusion::EngineTooWeak => page.field("hint", "leave out --engine to try them all"),
    }
    coverage::write_exercise(page, check);
    steps::write(page, &check.steps);
}

fn write_relation(page: &mut Page<'_>, relation: &RelationUsed, spec: &str, status: Status) {
    let why = match relation {
        RelationUsed::Given(_) => String::new(),
        RelationUsed::SpecCanIdle => format!(", since {spec} can idle"),
        RelationUsed::SpecCannotIdle { .. } => format!(", since {spec} cannot idle"),
    };
    page.field("relation", &format!("{}{why}", relation.name()));
    if let (RelationUsed::SpecCannotIdle { atom, span }, Status::Fails) = (relation, status) {
        let place = page.place(*span);
        page.field("", &format!("{atom} ({place}) cannot always stay as it is;"));
        page.field("", "to ignore rounds in which nothing visible happens, use --relation stutter");
    }
}

fn write_summary(page: &mut Page<'_>, check: &Check) {
    let spec = &check.spec;
    if let Some(relation) = &check.relation {
        write_relation(page, relation, spec, check.conclusion.status());
    }
    if let Some(method) = check.method {
        page.field("method", method.name());
    }
    for &Attempt { method, result } in &check.attempts {
        if let AttemptResult::Inconclusive { round } = result {
            let ending = match method {
                Method::Subset => {
                    "found no run that fails, but that makes no simulation".to_owned()
                }
                _ => format!("broke down in round {round} of a run that {spec} can follow"),
            };
            page.field("tried", &format!("{}, which {ending}", attempted(method)));
        }
    }
    if let Some(assumed) = &check.assumption {
        let inputs = match assumed.drives.as_slice() {
            [] => format!("no input of {}", check.imp),
            inputs => page.list(inputs).join(" "),
        };
        page.field("assuming", &format!("{}, which drives {inputs}", assumed.environment));
    }
}

fn attempted(method: Method) -> &'static str {
    match method {
        Method::Direct => "the direct search",
        Method::Eager => "the Eager witness",
        Method::Witness => "the given witness",
        Method::Simulation => "simulation",
        Method::Subset => "the subset construction",
        Method::AssumeGuarantee => "assume-guarantee",
        Method::Random => "random runs",
    }
}

fn write_progress(page: &mut Page<'_>, Stopped { reason, progress }: &Stopped, stats: &Stats) {
    let seconds = stats.elapsed.as_secs_f64();
    page.field("stopped", &format!("after {seconds:.1} s, while {}", progress.activity));
    if progress.safe_rounds > 0 {
        let rounds = counted(progress.safe_rounds, "round");
        page.field("searched", &format!("every run of up to {rounds}"));
    }
    if stats.work.peak_nodes > 0 {
        page.field(
            "size",
            &format!("{} at the peak", counted(stats.work.peak_nodes, "diagram node")),
        );
    }
    match reason {
        Stop::Timeout => page.field("hint", "allow more time with --timeout"),
        Stop::Memory => {
            let mebibytes = stats.memory_limit >> 20;
            page.field(
                "hint",
                &format!("the limit was {mebibytes}M; --memory raises it, if the system allows"),
            );
        }
        Stop::Interrupted | Stop::Yield => {}
    }
}
