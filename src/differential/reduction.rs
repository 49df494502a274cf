//! Hierarchical reduction changes no answer.

use std::collections::BTreeSet;

use crate::compose;
use crate::engine::{self, Answer, Problem, Reduce};
use crate::refinement::{Decompose, Options, Pair, first_safety_question};
use crate::schedule::Monitor;
use crate::symbolic::order::Variant;
use crate::system::{Claim, Safety};
use fastrand::Rng;
use refine_lang::model::{BinaryOp, Expr, ExprKind, Module, Time, Value, VarId};

use crate::differential::agreement::{each_relation, judge, vary};
use crate::differential::generator::network_pair;
use crate::differential::harness::{Tally, for_all_pairs, load, seeds};
use crate::differential::reference::graph::StateGraph;

/// `None` if `next` is of no use, and otherwise whether it shows the claims to hold. It gives up on
/// a fault, which is told apart by its having got past round 0.
fn reduced(safety: &Safety) -> Option<bool> {
    let monitor = Monitor::default();
    let (_, next, _) = engine::all().find(|(name, ..)| *name == "next").unwrap();
    match next(&Problem::new(safety, &monitor).unwrap(), Variant::default(), &monitor).unwrap() {
        Answer::Holds(_) => Some(true),
        Answer::Fails(_) => Some(false),
        Answer::GaveUp => (monitor.progress().safe_rounds > 0).then_some(false),
    }
}

#[test]
fn next_agrees_with_the_reference_alone_and_with_assume_guarantee() {
    let grid = each_relation(Options { reduce: Reduce::Next, ..Options::default() });
    let grid = vary(&grid, &[Decompose::Never, Decompose::Always], |it, way| it.decompose = way);
    let mut tally = Tally::default();
    for_all_pairs(network_pair, |subject| {
        let monitor = &Monitor::default();
        for options in &grid {
            let checked = compose::check(&subject.imp, &subject.spec, options, monitor).unwrap();
            judge(subject, options, &checked.outcome).map_err(|fault| {
                format!("{:?}, {:?}: {fault}", options.relation, options.decompose)
            })?;
        }
        let pair = Pair::new(&subject.imp, &subject.spec).unwrap();
        let (question, _) = first_safety_question(&pair, &Options::default(), monitor).unwrap();
        tally.add(reduced(&question).map(|holds| if holds { "holds" } else { "fails" }));
        Ok(())
    });
    tally.expect("holds", 3);
    tally.expect("fails", 3);
}

/// The text of one process: a counter `pc`, an output, and commands that look at other outputs.
/// The first also signals the second with `m`, and the constants `k` make the two a cheap subtree.
fn process(rng: &mut Rng, at: usize, count: usize) -> String {
    let (out, next) = (format!("o{at}"), format!("o{}", (at + 1) % count));
    let other = match rng.usize(..8) {
        0 => "input".to_owned(),
        _ => format!("o{}", (at + count - 1) % count),
    };
    let (has_echo, has_event) = (rng.usize(..5) == 0, rng.usize(..6) == 0);
    let (declared, owned, read, started, ballast) = match at {
        0 => (
            "interface m, k1, k2, k3, k4 : bool",
            ", m, k1, k2, k3, k4",
            ", m, k1, k2, k3, k4",
            "; m' := false; k1' := true; k2' := true; k3' := true; k4' := true",
            "",
        ),
        1 => (
            "external m, k1, k2, k3, k4 : bool",
            "",
            ", m, k1, k2, k3, k4",
            "",
            " & k1 & k2 & k3 & k4",
        ),
        _ => ("", "", "", "", ""),
    };
    let mut commands = String::new();
    for from in (0..4).chain(rng.choose_multiple(0..4, 1)) {
        let to = if rng.usize(..4) > 0 { from + 1 } else { rng.usize(..4) }.min(3);
        let sensed = [next.as_str(), &other, if at == 1 { "m" } else { &next }][rng.usize(..3)];
        let guard = match rng.usize(..6) {
            0 | 1 => format!(" & ~{sensed}"),
            2 => format!(" & {sensed}"),
            _ => String::new(),
        };
        let effect = match rng.usize(..8) {
            0 | 1 if from < to => format!("; {out}' := ~{out}"),
            2 => format!("; {out}' := {sensed}"),
            4 | 5 if at == 0 => "; m' := ~m".to_owned(),
            3 if has_event => "; e!".to_owned(),
            _ => String::new(),
        };
        commands += &format!("  [] pc = {from}{guard}{ballast} -> pc' := {to}{effect}\n");
    }
    let echo = match (has_event, has_echo) {
        (true, _) => "atom controls echo reads echo, e awaits e init [] true -> echo' := false update [] e? -> echo' := ~echo endatom".to_owned(),
        (_, true) => "lazy atom controls echo reads echo, pc init [] true -> echo' := false update [] pc = 1 | pc = 2 -> echo' := pc = 1 endatom".to_owned(),
        _ => "lazy atom controls echo reads echo init [] true -> echo' := false update endatom".to_owned(),
    };
    format!(
        "module P{at} external {next}, {other} : bool interface {out} : bool {declared}\n\
         private pc : (0..3); e : event; echo : bool\n\
         lazy atom controls pc, {out}, e{owned} reads pc, {out}, e, {next}, {other}{read}\n\
         init [] true -> pc' := 0; {out}' := false{started}\nupdate\n{commands}endatom\n{echo}\nendmodule\n"
    )
}

/// A ring of three or four processes, most of whose steps are private, in a random hierarchy.
fn ring(rng: &mut Rng) -> String {
    let count = [3, 3, 4][rng.usize(..3)];
    let mut text: String = (0..count).map(|at| process(rng, at, count)).collect();
    let mut parts: Vec<String> = (0..count).map(|at| format!("P{at}")).collect();
    while parts.len() > 1 {
        let at = rng.usize(..parts.len() - 1);
        let right = parts.remove(at + 1);
        parts[at] = format!("({} || {right})", parts[at]);
    }
    text += &format!("Impl := {}\n", parts[0]);
    text
}

/// The question whether the variables never come to have these values. Only the round in which they
/// do breaks the claim, as is usual in refinement.
fn never(module: &Module, values: &[(VarId, Value)]) -> Safety {
    let have_them = |time: Time| {
        Expr::all(values.iter().map(|&(var, value)| {
            let now = Expr::var(var, &module[var].sort, time);
            let constant = Expr::new(now.sort().clone(), ExprKind::Const(value));
            Expr::binary(BinaryOp::Eq, now, constant)
        }))
    };
    let init = have_them(Time::New).negated();
    let update = Expr::any([have_them(Time::Old), init.clone()]);
    Safety { module: module.clone(), claims: vec![Claim { init, update, hidden: Vec::new() }] }
}

/// Each module of the file sets `bad` in a way that the reduction misses if it lacks one precaution.
#[test]
fn next_finds_the_faults_that_lie_behind_internal_steps() {
    let text = include_str!("internal-steps.rm");
    for name in ["Behind", "BehindMany", "Heard", "Stale", "Nested", "Together"] {
        let module = load(text, name).unwrap();
        let bad = module.var_ids().find(|&var| module[var].name == "bad").unwrap();
        let outcome = reduced(&never(&module, &[(bad, 1)]));
        assert!(outcome == Some(false), "{name}: {outcome:?}");
    }
}

/// A pair has one verdict, which a few lost states seldom change. Here every valuation of some
/// variables is asked for, so that any lost one shows.
#[test]
fn next_reaches_exactly_the_valuations_that_the_reference_does() {
    let mut tally = Tally::default();
    // Each ring asks seven questions, so every fourth seed is enough. The shares are of all seeds.
    for seed in seeds().step_by(4) {
        let rng = &mut Rng::with_seed(seed);
        let text = ring(rng);
        let module = load(&text, "Impl").unwrap();
        let graph = StateGraph::explore(&module);
        let is_watchable = |var: &VarId| {
            module[*var].name.starts_with('o')
                || module[*var].name.ends_with("echo") && rng.usize(..4) == 0
        };
        let watchable: Vec<VarId> = module.var_ids().filter(is_watchable).collect();
        let watched = rng.choose_multiple(watchable, 3);
        let project =
            |state: &Vec<Value>| watched.iter().map(|&var| (var, state[var.index()])).collect();
        let reached: BTreeSet<Vec<(VarId, Value)>> = graph.states().iter().map(project).collect();
        let mut outcomes = Vec::new();
        for code in 1..8 {
            let values: Vec<_> =
                (0..).zip(&watched).map(|(bit, &var)| (var, code >> bit & 1)).collect();
            let outcome = reduced(&never(&module, &values));
            let context = format!("REFINE_SEED={seed} REFINE_PAIRS=1, {values:?}\n{text}");
            assert!(outcome.is_none_or(|holds| holds != reached.contains(&values)), "{context}");
            outcomes.extend(outcome);
        }
        tally.add(outcomes);
    }
    tally.expect(true, 6);
    tally.expect(false, 12);
}
