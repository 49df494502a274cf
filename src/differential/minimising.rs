//! A minimal equivalent proves just what holds, and its text has the runs of its original.

use refine_lang::model::Module;
use refine_lang::pair::SilentRounds;

use crate::Monitor;
use crate::compose::{check, minimal_text};
use crate::differential::generator::{any_pair, network_pair};
use crate::differential::harness::{Fault, Tally, ensure, for_all_pairs, load};
use crate::differential::processes::agreement::within_limit;
use crate::differential::processes::generator::parts::network_with_proofs;
use crate::differential::processes::harness::{for_some_networks, for_some_texts};
use crate::differential::reference::Answers;
use crate::differential::written_proofs::holds;
use crate::engine::{Strategy, find_breakdown};
use crate::refinement::{Ladder, Options, Refutation, Relation, Undecided, Verdict};

/// A longer text takes long to check.
const MOST_LINES: usize = 150;

fn verdict(
    [imp, spec]: [&Module; 2],
    relation: Relation,
    ladder: Ladder,
) -> Result<Verdict, Fault> {
    let options = Options { relation: Some(relation), ladder, ..Options::default() };
    let monitor = &Monitor::default();
    let Some(checked) = within_limit(monitor, || check(imp, spec, &options, monitor)) else {
        return Ok(Verdict::Unknown(Undecided::Method));
    };
    checked.map(|it| it.outcome.verdict).map_err(|error| format!("a check is refused: {error}"))
}

fn proves(pair: [&Module; 2], answers: Answers) -> Result<Vec<&'static str>, Fault> {
    let mut seen = Vec::new();
    for relation in [Relation::Stutter, Relation::Trace, Relation::Simulation] {
        let Ok(found) = verdict(pair, relation, Ladder::Minimisation) else { continue };
        let is_proved = matches!(found, Verdict::Holds | Verdict::Fails(Refutation::Lasso(_)));
        let is_true = holds(answers, relation);
        ensure!(is_true || !is_proved, "a false claim is proved: under {relation:?}");
        if relation != Relation::Simulation {
            seen.push(if is_true { "holds" } else { "fails" });
            seen.push(if is_true == is_proved { "is exact" } else { "is missed" });
        }
    }
    Ok(seen)
}

fn prints(module: &Module, silence: SilentRounds) -> Result<Option<&'static str>, Fault> {
    let monitor = &Monitor::default();
    let text = within_limit(monitor, || minimal_text(module, "Minimal", silence, monitor));
    let Some(Ok(text)) = text else { return Ok(None) };
    if text.lines().count() > MOST_LINES {
        return Ok(None);
    }
    let least =
        load(&text, "Minimal").map_err(|it| format!("a minimal text is refused: {it}\n{text}"))?;
    let breaks_down =
        |it| find_breakdown(it, Strategy::default(), false, monitor).unwrap().is_some();
    let relation = if text.contains("`stutter`") { Relation::Stutter } else { Relation::Trace };
    let is_broken = breaks_down(module);
    ensure!(is_broken == breaks_down(&least), "a minimal text breaks down otherwise:\n{text}");
    for pair in [[module, &least], [&least, module]].into_iter().filter(|_| !is_broken) {
        let found = verdict(pair, relation, Ladder::Auto)?;
        if matches!(found, Verdict::Unknown(_)) {
            return Ok(None);
        }
        let is_equal = matches!(found, Verdict::Holds | Verdict::Fails(Refutation::Lasso(_)));
        ensure!(is_equal, "a minimal text has other runs: than {}\n{text}", pair[1].name);
    }
    Ok(Some(if text.contains("endprocess") { "a process" } else { "an atom" }))
}

fn agrees(pair: [&Module; 2], answers: Answers, seed: u64, tally: &mut Tally) -> Result<(), Fault> {
    let silence = if seed.is_multiple_of(4) { SilentRounds::Count } else { SilentRounds::Vanish };
    tally.add(proves(pair, answers)?.into_iter().chain(prints(pair[0], silence)?));
    Ok(())
}

#[test]
fn minimising_keeps_the_runs_of_atoms() {
    let mut tally = Tally::default();
    let generate =
        |seed: u64| if seed.is_multiple_of(2) { any_pair(seed) } else { network_pair(seed) };
    for_all_pairs(generate, |it| agrees([&it.imp, &it.spec], it.answers, it.seed, &mut tally));
    println!("{tally:#?}");
    for (seen, percent) in [("holds", 30), ("fails", 20), ("is exact", 95), ("an atom", 60)] {
        tally.expect(seen, percent);
    }
}

#[test]
fn minimising_keeps_the_runs_of_processes() {
    let mut tally = Tally::default();
    for_some_networks(|it| agrees([&it.imp, &it.spec], it.answers, it.seed, &mut tally));
    for_some_texts(network_with_proofs, |it| {
        agrees([&it.imp, &it.spec], it.answers, it.seed, &mut tally)
    });
    println!("{tally:#?}");
    for (seen, percent) in [("holds", 10), ("fails", 10), ("is exact", 36), ("a process", 10)] {
        tally.expect(seen, percent);
    }
}
