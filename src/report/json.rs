//! A report as one JSON object. `docs/command-line.md` lists the fields.

mod audit;
mod conformance;
mod coverage;
mod lemmas;
mod place;
mod refusal;
mod run;
mod starvation;
mod statistics;
mod suite;
mod verification;

use std::io::{self, Write};

use refine_lang::Diagnostic;
use refine_lang::source::{Sources, Span};
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::{
    Certification, Check, Conclusion, Explanation, Failure, FailureKind, Finding, Objection,
    Report, Stopped,
};
use crate::deviation::Deviation;
use crate::refinement::RequirementLevel;
use crate::schedule::Stop;
use crate::traces::{Assignment, Fact, Origin, Trace};
use place::placed;
use run::{JsonRounds, mishap, run_fields};

const FORMAT: u32 = 1;

/// Writes the object on one line. Runs are streamed, since they can be very large.
pub fn write(report: &Report, mut out: impl Write) -> io::Result<()> {
    serde_json::to_writer(&mut out, &Object::new(report))?;
    writeln!(out)
}

#[derive(Serialize)]
struct Object<'a> {
    /// The small fields, which come first.
    #[serde(flatten)]
    head: serde_json::Map<String, Json>,
    #[serde(flatten)]
    evidence: Option<ShownRuns<'a>>,
    stats: Json,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum ShownRuns<'a> {
    Counterexample {
        shortest: bool,
        trace: JsonRounds<'a>,
        #[serde(flatten)]
        beside: serde_json::Map<String, Json>,
    },
    Game {
        play: JsonRounds<'a>,
        answers: JsonRounds<'a>,
        #[serde(flatten)]
        beside: serde_json::Map<String, Json>,
    },
    Trace(JsonRounds<'a>),
}

impl<'a> Object<'a> {
    fn new(report: &'a Report) -> Self {
        let Report { finding, warnings, sources, stats } = report;
        let mut stats = json!({
            "peak_nodes": stats.work.peak_nodes,
            "premises": finding.premises(),
            "seconds": stats.elapsed.as_millis() as f64 / 1000.0,
        });
        report.shown_statistics().into_iter().for_each(|work| statistics::add(&mut stats, work));
        let mut object = Self { head: serde_json::Map::new(), evidence: None, stats };
        object.set("format", FORMAT);
        object.finding(finding, sources);
        if !warnings.is_empty() {
            object.set("warnings", diagnostics(warnings, sources));
        }
        object
    }

    fn finding(&mut self, finding: &'a Finding, sources: &Sources) {
        self.set("verdict", finding.status().verdict());
        match finding {
            Finding::Check(check) => self.check(check, sources),
            Finding::Breakdown(broken) => {
                self.set("breakdown", mishap(&broken.fault, sources));
                self.counterexample(&broken.trace, broken.shortest, sources);
            }
            Finding::Verification(found) => self.verification(found, sources),
            Finding::Script(script) => self.script(script, sources),
            Finding::States { count, within, .. } => {
                self.set("states", count.to_string());
                self.constraint(within.as_deref());
            }
            Finding::Lemmas(lemmas) => self.lemmas(lemmas, sources),
            Finding::Names(names) => self.set("names", &names[..]),
            Finding::Witness(text) => self.set("witness", text.as_str()),
            Finding::Expansion(text) => self.set("text", text.as_str()),
            Finding::Certification(Certification::Accepted { claims, leaves_out_fairness }) => {
                let claim =
                    |(name, relation): &(String, _)| json!({"name": name, "relation": relation});
                self.set("claims", claims.iter().map(claim).collect::<Json>());
                self.set("finite_runs_only", *leaves_out_fairness);
            }
            Finding::Certification(Certification::Rejected(flaw)) => {
                self.set("flaw", flaw.as_str())
            }
            Finding::Review(review) => {
                self.head.extend(review.fields());
                self.set("diagnostics", diagnostics(&review.diagnostics(), sources));
            }
            Finding::Export(_) => {}
            Finding::Partition(partition, _) => {
                self.set("partition", super::partition::json(partition))
            }
            Finding::Conformance(found) => self.conformance(found, sources),
            Finding::Suite(run) => self.head.extend(suite::fields(run)),
            Finding::Survey(survey) => self.survey(survey, sources),
            Finding::Stopped(stopped) => self.stopped(stopped),
            Finding::Invalid(_) | Finding::Fault(_) => {
                self.set("diagnostics", diagnostics(&finding.errors(), sources));
            }
        }
    }

    fn set(&mut self, field: &str, value: impl Into<Json>) {
        self.head.insert(field.to_owned(), value.into());
    }

    fn constraint(&mut self, text: Option<&str>) {
        text.inspect(|&text| self.set("within", text));
    }

    fn check(&mut self, check: &'a Check, sources: &Sources) {
        if let Some(relation) = &check.relation {
            self.set("relation", relation.name());
        }
        if check.level == RequirementLevel::Must {
            self.set("level", "must");
        }
        if check.leaves_out_fairness {
            self.set("finite_runs_only", true);
        }
        self.constraint(check.within.as_deref());
        if !check.inputs.is_empty() {
            self.set("one_at_a_time", &check.inputs[..]);
        }
        if let Some(method) = check.method {
            self.set("method", method.name());
        }
        if let Some(assumption) = &check.assumption {
            self.set("assume", assumption.environment.as_str());
        }
        if let Some(proof) = &check.proof {
            self.set("proof", super::proof::json(proof));
        }
        if !check.free.is_empty() {
            self.set("free", &check.free[..]);
        }
        self.vacuity(&check.vacuity, sources);
        if !check.steps.is_empty() {
            self.set("steps", json!(check.steps));
        }
        if !check.deviations.is_empty() {
            let describe = |(deviation, failure): (&Deviation, &Failure)| {
                let mut object = audit::deviation(deviation, sources);
                object["round"] = failure.trace.last_round().into();
                object["explanation"] = explanation(&failure.explanation, sources);
                object["trace"] = json!(JsonRounds(&failure.trace));
                object
            };
            self.set("deviations", check.named_failures().map(describe).collect::<Json>());
            self.set("all_deviations", check.has_every_deviation);
        }
        self.head.extend(audit::fields(&check.audit, sources));
        match &check.conclusion {
            Conclusion::Holds => {}
            Conclusion::Unsurveyed => self.set("reason", "waivers"),
            Conclusion::Fails(failure) => self.failure(failure, sources),
            Conclusion::Stopped(stopped) => self.stopped(stopped),
            Conclusion::MethodTooWeak => self.set("reason", "method"),
            Conclusion::EngineTooWeak => self.set("reason", "engine"),
            Conclusion::SafeOnly(stopped) => {
                self.set("safety", "holds");
                match stopped {
                    Some(stopped) => self.stopped(stopped),
                    None => self.set("reason", "liveness"),
                }
            }
        }
    }

    fn failure(&mut self, failure: &'a Failure, sources: &Sources) {
        self.set("round", failure.trace.last_round());
        self.set("explanation", explanation(&failure.explanation, sources));
        if let Some(breakdown) = &failure.breakdown {
            self.set("breakdown", mishap(breakdown, sources));
        }
        let trace = &failure.trace;
        match &failure.evidence {
            &FailureKind::Counterexample { shortest } => {
                self.counterexample(trace, shortest, sources)
            }
            FailureKind::Lasso { repeats_from, blame } => {
                self.set("liveness", starvation::blame(blame, sources));
                let mut beside = run_fields(trace, sources);
                beside.insert("loop".to_owned(), (*repeats_from).into());
                let trace = JsonRounds(trace);
                self.evidence = Some(ShownRuns::Counterexample { shortest: false, trace, beside });
            }
            FailureKind::LostGame { answers } => {
                let mut beside = run_fields(trace, sources);
                let answered = run_fields(answers, sources).remove("steps");
                beside.extend(answered.map(|steps| ("answer_steps".to_owned(), steps)));
                let (play, answers) = (JsonRounds(trace), JsonRounds(answers));
                self.evidence = Some(ShownRuns::Game { play, answers, beside });
            }
        }
    }

    fn counterexample(&mut self, trace: &'a Trace, shortest: bool, sources: &Sources) {
        self.set("round", trace.last_round());
        let beside = run_fields(trace, sources);
        self.evidence =
            Some(ShownRuns::Counterexample { shortest, trace: JsonRounds(trace), beside });
    }

    fn stopped(&mut self, Stopped { reason, progress }: &Stopped) {
        let reason = match reason {
            Stop::Timeout => "timeout",
            Stop::Memory => "memory",
            Stop::Interrupted | Stop::Yield => "interrupted",
        };
        self.set("reason", reason);
        self.set(
            "progress",
            json!({"activity": progress.activity, "rounds": progress.safe_rounds}),
        );
    }
}

fn diagnostics(diagnostics: &[Diagnostic], sources: &Sources) -> Json {
    let describe = |Diagnostic { code, message, labels, help, .. }: &Diagnostic| {
        let object = json!({"code": code, "message": message, "help": help});
        placed(object, labels.first().map(|(span, _)| *span), sources)
    };
    diagnostics.iter().map(describe).collect()
}

fn explanation(explanation: &Explanation, sources: &Sources) -> Json {
    let facts = |facts: &[Fact]| facts.iter().map(Fact::to_string).collect::<Json>();
    let describe = |Assignment { facts: values, origin }: &Assignment| {
        let (by, label) = match origin {
            Origin::Input => ("input", None),
            Origin::Command { label, .. } => ("command", label.as_deref()),
            Origin::Uninitialised(_) | Origin::NoGuard(_) => ("no-guard", None),
            Origin::Sleep(_) => ("idle", None),
            Origin::Process { who, .. } => ("process", Some(who.as_str())),
        };
        placed(json!({"values": facts(values), "by": by, "label": label}), origin.span(), sources)
    };
    let moves = |moves: &[Assignment]| moves.iter().map(describe).collect::<Json>();
    let objection = |objection: &Objection| {
        let mut object = json!({
            "atom": objection.atom,
            "before": facts(&objection.before),
            "awaited": facts(&objection.awaited),
            "allowed": moves(&objection.allowed),
        });
        if !objection.broken.is_empty() {
            object["breakdowns"] = objection.broken.iter().map(|it| mishap(it, sources)).collect();
        }
        placed(object, Some(objection.span), sources)
    };
    let objections: Json = explanation.objections.iter().map(objection).collect();
    let suspect =
        |(atom, span): &(String, Span)| placed(json!({"atom": atom}), Some(*span), sources);
    let suspects: Json = explanation.suspects.iter().map(suspect).collect();
    let mut object =
        json!({"did": moves(&explanation.did), "objections": objections, "suspects": suspects});
    if !explanation.refusals.is_empty() {
        object["refusals"] =
            explanation.refusals.iter().map(|it| refusal::refusal(it, sources)).collect();
    }
    object
}
