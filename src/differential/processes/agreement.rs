//! `refine` says about a network what the reference says.

use fastrand::Rng;
use refine_lang::model::Module;

use super::harness::{Case, for_all_networks};
use super::reference::Cause;
use super::reference::graph::{Graph, label};
use super::runs::{follow, has_the_same_rounds};
use crate::compose::check;
use crate::differential::agreement::judge_verdict;
use crate::differential::harness::{Fault, Tally, ensure};
use crate::differential::reference::lts::Silence;
use crate::differential::reference::traces::macrostate_after;
use crate::differential::schedules::{drawn_options, monitor_for};
use crate::engine::{Search, count_states, find_breakdown};
use crate::refinement::{Options, Refutation, Relation, Verdict, aligned};
use crate::report;
use crate::schedule::Progress;

/// The module on its own. It gives the causes of the breakdowns that were shown.
fn agrees_alone(case: &Case, side: (&Module, &Graph), rng: &mut Rng) -> Result<Vec<Cause>, Fault> {
    let (module, graph) = side;
    let t0 = std::time::Instant::now(); let mut causes = Vec::from_iter(has_the_same_rounds(case, side)?); super::harness::tick("rounds", t0);
    let (name, earliest, strategy) = (&module.name, graph.breaks_down_in(), drawn_options(rng).strategy());
    let found = find_breakdown(module, strategy, true, &monitor_for(rng));
    let Some(found) = found.map_err(|it| format!("no search for a breakdown: {it:?}"))? else {
        ensure!(earliest.is_none(), "a breakdown is missed: {name} has one in round {earliest:?}");
        let (count, expected) = (count_states(module, &monitor_for(rng)), graph.state_count());
        ensure!(count == Ok(expected.into()), "a wrong count: {name} has {expected} states, not {count:?}");
        return Ok(causes);
    };
    let (cause, last) = (follow(case, side, &found.run.rounds)?.cause, found.run.rounds.len() - 1);
    ensure!(cause.is_some(), "a run does not break down: in {name}");
    ensure!(
        earliest == Some(last) || !found.shortest && strategy.search == Search::Saturation,
        "a late breakdown: {name} has one in round {earliest:?}, before {last}, under {strategy:?}"
    );
    causes.extend(cause);
    Ok(causes)
}

fn refutes(case: &Case, relation: Relation, evidence: &Refutation) -> Result<(), Fault> {
    let (reference, answers) = (&case.reference, case.answers);
    let (imp, _) = aligned(&case.imp, &case.spec).map_err(|it| it.to_string())?;
    let example = match evidence {
        Refutation::Run(example) => example,
        Refutation::Game(game) => {
            ensure!(relation == Relation::Simulation, "a lost game refutes only a simulation");
            return follow(case, (&imp, &reference.imp), &game.run.rounds).map(drop);
        }
    };
    let (silence, earliest) = match relation {
        Relation::Stutter => (Silence::Hidden, answers.stutter_fails_in),
        _ => (Silence::Counts, answers.trace_fails_in),
    };
    let (run, last) = (follow(case, (&imp, &reference.imp), &example.run.rounds)?, example.run.rounds.len() - 1);
    let step = |at: usize| {
        let old = run.states[..at].last().map(|it| it[0]);
        label(&reference.imp_view, old, run.states[at][0], silence)
    };
    let (labels, spec) = (Vec::from_iter((0..run.states.len()).map(step)), reference.spec_lts(silence));
    ensure!(!macrostate_after(&spec, &labels[..last]).is_empty(), "Spec is lost before the last round");
    ensure!(run.cause.is_some() || macrostate_after(&spec, &labels).is_empty(), "Spec can follow the run");
    ensure!(
        !example.shortest || earliest == Some(last),
        "a long run: it ends in round {last}, a shortest in {earliest:?}"
    );
    Ok(())
}

fn agrees(case: &Case, options: &Options, rng: &mut Rng) -> Result<(), Fault> {
    let checked = check(&case.imp, &case.spec, options, &monitor_for(rng));
    let checked = checked.map_err(|error| format!("the check was refused: {error:?}"))?;
    let outcome = &checked.outcome;
    judge_verdict(case.answers, options, outcome, |relation, it| refutes(case, relation, it))?;
    if matches!(outcome.verdict, Verdict::Fails(_)) {
        let (imp, spec) = (case.imp.clone(), case.spec.clone());
        let report = report::Check::new(imp, spec, None, checked, Progress::default());
        report.map_err(|error| format!("no report: {error:?}"))?;
    }
    Ok(())
}

#[test]
fn networks_agree_with_the_reference() {
    let mut tally = Tally::default();
    for_all_networks(|case| {
        let (rng, mut causes) = (&mut Rng::with_seed(case.seed), Vec::new());
        for side in case.modules() {
            let t0 = std::time::Instant::now(); causes.extend(agrees_alone(case, side, rng)?); super::harness::tick("alone", t0);
        }
        let trace = Options { relation: Some(Relation::Trace), ..Options::default() };
        for options in [Options::default(), trace, drawn_options(rng)] {
            let t0 = std::time::Instant::now(); agrees(case, &options, rng).map_err(|fault| format!("{fault}: under {options:?}"))?; super::harness::tick(&format!("check{:?}{:?}", options.engine, options.ladder), t0); if t0.elapsed().as_secs() > 1 { println!("SLOW {} {options:?}", case.seed); std::fs::write(format!("/tmp/ref/{}.rm", case.seed), &case.text).unwrap(); }
        }
        tally.add(causes);
        tally.add([(case.answers.stutter_fails_in.map(|it| it.min(4)), case.reference.imp.breaks_down_in().is_some())]);
        tally.add([case.reference.imp.state_count().next_power_of_two()]);
        Ok(())
    });
    println!("{tally:#?}");
}
