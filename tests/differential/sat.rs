//! The SAT engine in each of its modes, and in a race with the diagrams, against the reference.

use std::collections::VecDeque;

use fastrand::Rng;
use refine::engine::{self, Strategy};
use refine::monitor::{Monitor, Stop};
use refine::refinement::{Method, Options, Pair, Relation, first_safety_question};
use refine::safety::{Claim, Safety, complete_rounds};
use refine::sat::{self, Answer};
use refine::symbolic::{self, Search};
use refine::{Abort, concrete};
use refine_lang::model::{BinaryOp, Expr, ExprKind, Module, Phase, Time, Value, VarId};

use crate::generator::any_pair;
use crate::harness::{Fault, Subject, Tally, ensure, for_all_pairs, load};
use crate::reference::evaluate::evaluate;
use crate::reference::graph::StateGraph;

/// The lowest rung's question about a pair, and the first round that can break it. The reference
/// gives that where the question is exact, and the diagrams where it has a witness.
pub fn question(subject: &Subject, relation: Relation) -> Result<(Safety, Option<usize>), Fault> {
    let options = Options { relation: Some(relation), ..Options::default() };
    let monitor = Monitor::default();
    let pair = Pair::new(&subject.imp, &subject.spec).map_err(|error| error.to_string())?;
    let (safety, method) = first_safety_question(&pair, &options, &monitor).unwrap();
    let fails_in = match relation {
        Relation::Stutter => subject.answers.stutter_fails_in,
        _ => subject.answers.trace_fails_in,
    };
    if method == Method::Direct {
        return Ok((safety, fails_in));
    }
    let violation = symbolic::find_violation(&safety, Search::Forward, &monitor).unwrap();
    let broken_in = violation.map(|violation| violation.rounds.len() - 1);
    ensure!(broken_in.is_some() || fails_in.is_none(), "the witness proves a pair that fails");
    Ok((safety, broken_in))
}

fn judge(safety: &Safety, broken_in: Option<usize>) -> Result<(), Fault> {
    let monitor = Monitor::default();
    let within = |rounds: usize| sat::find_violation_within(safety, rounds, &monitor);
    let answers = [
        ("both searches", sat::find_violation(safety, &monitor), broken_in),
        (
            "a race from the start",
            engine::race(safety, Strategy::default(), &monitor, 0),
            broken_in,
        ),
        ("IC3", sat::find_violation_by_ic3(safety, &monitor), broken_in),
        ("bounded search", within(broken_in.unwrap_or(3) + 1), broken_in),
        ("too short a search", within(broken_in.unwrap_or(0)), None),
    ];
    for (name, answer, expected) in answers {
        match answer.map_err(|abort| format!("{name}: {abort}"))? {
            Answer::Unsupported => return Err(format!("{name}: unsupported")),
            Answer::Safe => {
                ensure!(expected.is_none(), "{name}: safe, not broken in {expected:?}");
            }
            Answer::Violated(violation) => {
                let last = violation.rounds.len() - 1;
                ensure!(expected == Some(last), "{name}: broken in {last}, not in {expected:?}");
                ensure!(violation.shortest, "{name}: a small model's run is not a shortest");
                let states = complete_rounds(&safety.system, &violation.rounds);
                let states = states.map_err(|abort| format!("{name}: {abort}"))?;
                let phase = if last == 0 { Phase::Init } else { Phase::Update };
                let claim = safety.claims[violation.claim].condition(phase);
                let kept = evaluate(claim, &states[last.saturating_sub(1)], &states[last]);
                ensure!(kept == 0, "{name}: the run keeps the claim that it should break");
                concrete::replay(&safety.system, states).map_err(|e| format!("{name}: {e}"))?;
            }
        }
    }
    Ok(())
}

#[test]
fn refinement_questions_get_the_right_answer() {
    let mut tally = Tally::default();
    for_all_pairs(any_pair, |subject| {
        let mut traits = Vec::new();
        for relation in [Relation::Trace, Relation::Stutter] {
            let (safety, broken_in) = question(subject, relation)?;
            judge(&safety, broken_in).map_err(|fault| format!("{relation:?}, {fault}"))?;
            traits.push(if broken_in.is_some() { "broken" } else { "safe" });
            traits.extend(safety.claims.iter().filter(|c| !c.hidden.is_empty()).map(|_| "hidden"));
        }
        tally.add(traits);
        Ok(())
    });
    tally.expect("safe", 20);
    tally.expect("broken", 20);
    tally.expect("hidden", 3);
}

/// The first round after which the scalars can have the given values.
fn first_round_with(graph: &StateGraph, values: &[(VarId, Value)]) -> Option<usize> {
    let mut seen = vec![false; graph.states().len()];
    let mut queue = VecDeque::from([(None, 0)]);
    while let Some((old, round)) = queue.pop_front() {
        for &new in graph.successors(old) {
            if values.iter().all(|(var, value)| graph.states()[new][var.index()] == *value) {
                return Some(round);
            }
            if !std::mem::replace(&mut seen[new], true) {
                queue.push_back((Some(new), round + 1));
            }
        }
    }
    None
}

fn never(module: &Module, values: &[(VarId, Value)]) -> Safety {
    let has = |&(var, value): &(VarId, Value)| {
        let scalar = Expr::var(var, &module[var].sort, Time::New);
        let value = Expr::new(scalar.sort().clone(), ExprKind::Const(value));
        Expr::binary(BinaryOp::Eq, scalar, value)
    };
    let claims = vec![Claim::invariant(Expr::all(values.iter().map(has)).negated())];
    Safety { system: module.clone(), claims }
}

/// Unlike the two sides of a pair, such a claim shares no expression with the module.
#[test]
fn exactly_the_reachable_states_are_found() {
    let mut tally = Tally::default();
    for_all_pairs(any_pair, |subject| {
        let (graph, mut rng) = (&subject.reference.imp, Rng::with_seed(subject.seed));
        let mut traits = Vec::new();
        for changes in 0..4 {
            let state = &graph.states()[rng.usize(graph.states().len() / 2..graph.states().len())];
            let mut values: Vec<(VarId, Value)> =
                graph.module.var_ids().zip(state.clone()).collect();
            rng.shuffle(&mut values);
            for (var, value) in values.iter_mut().take(changes) {
                *value = rng.u64(..=graph.module[*var].sort.max());
            }
            values.truncate(values.len().saturating_sub(changes % 2));
            let round = first_round_with(graph, &values);
            judge(&never(&graph.module, &values), round).map_err(|f| format!("{values:?}, {f}"))?;
            traits
                .push(round.map_or("unreachable", |round| if round < 3 { "near" } else { "far" }));
        }
        tally.add(traits);
        Ok(())
    });
    tally.expect("unreachable", 20);
    tally.expect("far", 10);
}

/// Spec passes `x + y` through two private words that no atom reads; Impl gives `out` directly.
fn relayed_sum(out: &str) -> Safety {
    let ports = "external go : bool; x, y : bitvector 48 interface out : bitvector 48";
    let text = format!(
        "module Impl {ports}
           atom controls out awaits go, x, y init update [] true -> out' := {out} endatom
         endmodule
         module Spec {ports} private sum, copy : bitvector 48
           atom controls sum awaits go, x, y
             init update [] go' -> sum' := x' + y' [] ~go' -> sum' := x' [] ~go' -> sum' := y'
           endatom
           atom controls copy awaits sum init update [] true -> copy' := ~sum' endatom
           atom controls out awaits copy init update [] true -> out' := ~copy' endatom
         endmodule"
    );
    let (imp, spec) = (load(&text, "Impl").unwrap(), load(&text, "Spec").unwrap());
    let options = Options { relation: Some(Relation::Trace), ..Options::default() };
    first_safety_question(&Pair::new(&imp, &spec).unwrap(), &options, &Monitor::default())
        .unwrap()
        .0
}

#[test]
fn wide_hidden_words_are_eliminated_by_substitution() {
    judge(&relayed_sum("if go' then x' + y' else y' fi"), None).unwrap();
    judge(&relayed_sum("x' + y'"), Some(0)).unwrap();
}

#[test]
fn limits_end_the_search() {
    let safety = relayed_sum("x' + y'");
    let interrupted = Monitor::default();
    interrupted.stop(Stop::Interrupted);
    for (monitor, reason) in [(interrupted, Stop::Interrupted), (Monitor::new(1000), Stop::Memory)]
    {
        let answer = sat::find_violation(&safety, &monitor);
        assert!(matches!(answer, Err(Abort::Stopped(stop)) if stop == reason), "{answer:?}");
    }
}
