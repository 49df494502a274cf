//! The fields of `replay`, `test` and `simulate`, which `docs/conformance.md` lists.

use refine_lang::source::Sources;
use serde_json::{Value as Json, json};

use super::coverage::commands;
use super::{JsonRounds, Object, ShownRuns, diagnostics, explanation};
use crate::report::{Conformance, Departure, RejectedRound, Replayed, Simulated, Tested};
use crate::traces::Fact;

impl<'a> Object<'a> {
    pub(super) fn conformance(&mut self, conformance: &'a Conformance, sources: &Sources) {
        match conformance {
            Conformance::Replayed(replayed) => self.replayed(replayed, sources),
            Conformance::Tested(tested) => self.tested(tested, sources),
            Conformance::Simulated(simulated) => self.simulated(simulated),
        }
    }

    fn replayed(&mut self, replayed: &Replayed, sources: &Sources) {
        self.set("relation", replayed.relation.name());
        self.set("rounds", replayed.rounds);
        self.set("unshown", replayed.unsaid.values.clone());
        self.set("absent", replayed.unsaid.events.clone());
        if let Some((line, rejection)) = &replayed.rejection {
            self.set("round", rejection.round);
            self.set("line", *line);
            self.set("explanation", reasons(rejection, sources));
        }
    }

    fn tested(&mut self, tested: &Tested, sources: &Sources) {
        self.set("relation", tested.relation.name());
        self.set("seed", tested.seed);
        self.set("rounds", tested.rounds);
        self.set("runs", tested.runs);
        let reachable = tested.knows_reach.then_some(tested.fired + tested.unfired.len());
        let unfired = commands(&tested.unfired, sources);
        self.set(
            "commands",
            json!({"fired": tested.fired, "reachable": reachable, "unfired": unfired}),
        );
        self.set("unshown", [&tested.unshown[..], &tested.unobserved].concat());
        self.set("unobserved", tested.unobserved.clone());
        let describe = |Departure { rejection, log, is_repeatable, saved_in }: &Departure| {
            json!({
                "round": rejection.round,
                "repeatable": is_repeatable,
                "file": saved_in,
                "explanation": reasons(rejection, sources),
                "trace": log,
            })
        };
        self.set("deviations", tested.deviations.iter().map(describe).collect::<Json>());
        if let Some(first) = tested.deviations.first() {
            self.set("round", first.rejection.round);
            self.set("counterexample", json!({"shortest": false, "trace": first.log}));
        }
        if let Some(stopped) = &tested.stopped {
            self.stopped(stopped);
        } else if tested.lacks_outputs() {
            self.set("reason", "unshown");
        }
        if let Some(error) = &tested.breakdown {
            self.set("diagnostics", diagnostics(std::slice::from_ref(error), sources));
        }
    }

    fn simulated(&mut self, simulated: &'a Simulated) {
        self.set("seed", simulated.seed);
        self.set("runs", simulated.runs);
        self.set("rounds", simulated.rounds);
        self.set("watched", simulated.watched.clone());
        self.evidence = simulated.trace.as_ref().map(|trace| ShownRuns::Trace(JsonRounds(trace)));
    }
}

fn reasons(rejection: &RejectedRound, sources: &Sources) -> Json {
    let mut all = explanation(&rejection.explanation, sources);
    let seen: Json = rejection.seen().iter().map(Fact::to_string).collect();
    json!({"seen": seen, "objections": all["objections"].take(), "suspects": all["suspects"].take()})
}
