//! A run for the stepper: each signal's values, each round's moves, and what Spec allowed.

use std::collections::BTreeSet;

use refine_lang::model::{AtomId, Module, Sort, Type, VarId};
use serde_json::{Value as Json, json};

use super::places::Places;
use crate::report::graph::{Parts, local};
use crate::report::text::excerpt;
use crate::report::{
    BrokenDown, Check, Conclusion, Detail, Entry, Exhibit, ExhibitKind, Failure, Objection,
    PropertyResult, Table,
};
use crate::traces::{Act, Assignment, Fact, Origin, Signal, Trace};

pub struct Runs<'a> {
    pub places: Places<'a>,
    pub all: Vec<Json>,
}

/// Why a signal matters, the strongest reason first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Interest {
    /// Spec objects to its last value.
    Disputed,
    /// Spec or the property speaks of it.
    Watched,
    Observable,
    Private,
}

impl Runs<'_> {
    /// The position of the run, if the check fails.
    pub fn add_failure(&mut self, title: &str, check: &Check) -> Option<usize> {
        let Conclusion::Fails(failure) = &check.conclusion else { return None };
        self.add_one_failure(title, check, failure)
    }

    pub fn add_one_failure(
        &mut self,
        title: &str,
        check: &Check,
        failure: &Failure,
    ) -> Option<usize> {
        let (trace, explanation) = (&failure.trace, &failure.explanation);
        let interest = |var: VarId| match failure.observed[var.index()] {
            true if explanation.disputed.contains(&var) => Interest::Disputed,
            true => Interest::Watched,
            false => by_class(&trace.module, var),
        };
        let mut run = self.run(trace, &Table::new(failure, Detail::Full), interest);
        let objections: Json = explanation.objections.iter().map(|it| self.objection(it)).collect();
        let suspects = explanation.suspects.iter();
        let suspects: Json = suspects
            .map(|(atom, span)| json!({"atom": atom, "place": self.places.number(*span)}))
            .collect();
        run["title"] = title.into();
        run["caption"] = excerpt::failure_caption(check, failure).into();
        run["remarks"] = excerpt::failure_remarks(self.places.sources, check, failure).into();
        run["repeatsFrom"] = failure.repeats_from().into();
        run["spec"] = check.spec.as_str().into();
        let dispute = json!({
            "imp": check.imp,
            "spec": check.spec,
            "did": self.moves(&explanation.did),
            "states": explanation.spec_states,
            "allStates": explanation.all_spec_states || trace.last_round() == 0,
            "objections": objections,
            "suspects": suspects,
        });
        if failure.breakdown.is_none() && failure.repeats_from().is_none() {
            run["dispute"] = dispute;
        }
        self.all.push(run);
        Some(self.all.len() - 1)
    }

    pub fn add_breakdown(&mut self, broken: &BrokenDown) {
        let trace = &broken.trace;
        let mut run =
            self.run(trace, &broken.table(Detail::Full), |var| by_class(&trace.module, var));
        run["title"] = "Breakdown".into();
        run["caption"] =
            excerpt::breakdown_caption(&trace.module.name, trace.last_round(), broken.shortest)
                .into();
        run["remarks"] = excerpt::mishap(self.places.sources, &broken.fault).into();
        self.all.push(run);
    }

    pub fn add_exhibit(&mut self, result: &PropertyResult, exhibit: &Exhibit) -> usize {
        let trace = &exhibit.trace;
        let interest = |var: VarId| match exhibit.mentioned[var.index()] {
            true => Interest::Watched,
            false => by_class(&trace.module, var),
        };
        let table = match exhibit.shape {
            ExhibitKind::Step => Table::of_lone_step(trace, &exhibit.vars()),
            _ => exhibit.table(Detail::Full),
        };
        let mut run = self.run(trace, &table, interest);
        run["title"] = result.name.as_str().into();
        run["caption"] = excerpt::exhibit_caption(result, exhibit).into();
        run["remarks"] = excerpt::exhibit_remarks(self.places.sources, result, exhibit).into();
        run["repeatsFrom"] = exhibit.repeats_from().into();
        self.all.push(run);
        self.all.len() - 1
    }

    fn run(&mut self, trace: &Trace, table: &Table, interest: impl Fn(VarId) -> Interest) -> Json {
        let module = &*trace.module.skeleton();
        let controllers = module.controllers();
        let mut users: Vec<Vec<usize>> = vec![Vec::new(); module.vars.len()];
        for (at, atom) in module.atoms.iter().enumerate() {
            atom.reads.iter().chain(&atom.awaits).for_each(|var| users[var.index()].push(at));
        }
        let describe = |signal: &Signal| {
            let first = signal.vars[0];
            let users: BTreeSet<usize> =
                signal.vars.iter().flat_map(|var| &users[var.index()]).copied().collect();
            let (rounds, values) = history(trace, signal);
            json!({
                "name": signal.name,
                "label": local(module, &signal.name),
                "shape": match signal.sort() { Some(Sort::Event) => "event", Some(Sort::Bool) => "bit", _ if signal.ty.is_event() => "message", _ => "bus" },
                "interest": signal.vars.iter().map(|&var| interest(var)).min(),
                "observable": module[first].is_observable(),
                "atom": controllers[first.index()].map(AtomId::index),
                "users": users,
                "rounds": rounds,
                "values": values,
            })
        };
        let mut signals = signals(trace);
        signals.sort_by_cached_key(|signal| signal.vars.iter().map(|&var| interest(var)).min());
        let (components, atoms) = (Parts::components(module, usize::MAX), Parts::atoms(module));
        let mut run = json!({
            "components": components.names,
            "atoms": atoms.names,
            "owners": components.owners,
        });
        run["signals"] = signals.iter().map(describe).collect();
        run["rounds"] = (table.entries.iter())
            .filter_map(|entry| match entry {
                Entry::Round { number, step, moves, answers, answering_step, .. } => {
                    let first_process = module.atoms.len() - module.network.processes.len();
                    let mut made = Vec::from_iter(moves.iter().map(|it| self.made(&it.facts, &it.origin)));
                    for act in step.acts.iter().filter(|act| !act.is_silent()) {
                        made.push(self.act(trace, *number, act, first_process));
                    }
                    let mut answered = Vec::from_iter(answers.iter().map(|it| self.made(&it.facts, &it.origin)));
                    answered.extend(answering_step.acts.iter().map(|act| {
                        json!({"facts": [], "note": act.to_string(), "place": act.span.map(|it| self.places.number(it))})
                    }));
                    Some(json!({"moves": made, "answers": answered}))
                }
                Entry::Gap { .. } => None,
            })
            .collect();
        run
    }

    /// As a move, with its actor as an atom of the skeleton.
    fn act(&mut self, trace: &Trace, round: usize, act: &Act, first_process: usize) -> Json {
        let sent = trace.facts(round, act.messages.iter().map(|message| message.event));
        let origin =
            act.span.map_or(Origin::Input, |span| Origin::Process { who: act.heading(), span });
        let mut made = self.made(&[sent, act.changes.clone()].concat(), &origin);
        made["actor"] = act.actor.process().map(|process| first_process + process).into();
        made
    }

    fn moves(&mut self, moves: &[Assignment]) -> Json {
        moves.iter().map(|Assignment { facts, origin }| self.made(facts, origin)).collect()
    }

    fn made(&mut self, facts: &[Fact], origin: &Origin) -> Json {
        let note = match origin {
            Origin::Input => "input",
            Origin::Command { label, .. } => label.as_deref().unwrap_or_default(),
            Origin::Uninitialised(_) => "no init",
            Origin::NoGuard(_) => "no guard is true",
            Origin::Sleep(_) => "idle",
            Origin::Process { who, .. } => who,
        };
        let place = origin.span().map(|span| self.places.number(span));
        let facts: Json = facts.iter().map(|it| json!([it.name, it.to_string()])).collect();
        json!({"facts": facts, "note": note, "place": place})
    }

    fn objection(&mut self, objection: &Objection) -> Json {
        let Objection { atom, span, before, awaited, allowed, disabled, .. } = objection;
        let facts = |facts: &[Fact]| facts.iter().map(Fact::to_string).collect::<Json>();
        json!({
            "atom": atom,
            "place": self.places.number(*span),
            "before": facts(before),
            "awaited": facts(awaited),
            "allowed": self.moves(allowed),
            "disabled": disabled.iter().map(|origin| self.made(&[], origin)).collect::<Json>(),
        })
    }
}

fn by_class(module: &Module, var: VarId) -> Interest {
    if module[var].is_observable() { Interest::Observable } else { Interest::Private }
}

/// A word whose bits have different controllers falls apart, as it does in moves.
fn signals(trace: &Trace) -> Vec<Signal> {
    let split = |signal: &Signal| -> Vec<Signal> {
        let controller = trace.controller(signal.vars[0]);
        if signal.sort().is_none()
            || signal.vars.iter().all(|&var| trace.controller(var) == controller)
        {
            return vec![signal.clone()];
        }
        let name = |var: VarId| trace.module[var].name.clone();
        let bit = |&var: &VarId| Signal { name: name(var), ty: Type::BOOL, vars: vec![var] };
        signal.vars.iter().map(bit).collect()
    };
    trace.signals.all().iter().flat_map(split).collect()
}

/// The rounds in which the value differs from the one before, round 0 among them, and the values.
fn history(trace: &Trace, signal: &Signal) -> (Vec<usize>, Vec<String>) {
    let differs = |round: usize| {
        let (old, new) = (trace.state(round - 1), trace.state(round));
        signal.vars.iter().any(|var| old[var.index()] != new[var.index()])
    };
    let rounds = (0..=trace.last_round()).filter(|&round| round == 0 || differs(round));
    rounds.map(|round| (round, signal.value(trace.state(round)).to_string())).unzip()
}
