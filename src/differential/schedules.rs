//! Schedules drawn from a seed, so that small models go through every pause, restart and
//! cancellation that large ones do.

use std::num::NonZero;

use crate::compose::check;
use crate::engine::{Engine, Reduce, Search};
use crate::refinement::{Decompose, Ladder, Options, Relation, Undecided, Verdict};
use crate::schedule::tuning::Tuning;
use crate::schedule::{Fuel, Limits, Monitor, Stop};
use fastrand::Rng;

use crate::differential::agreement::judge;
use crate::differential::generator::{any_pair, network_pair};
use crate::differential::harness::{Fault, Subject, Tally, ensure, for_all_pairs};

/// Even the smallest atom has an action for each command, and any gain is worth another order.
pub const SPLITTING: Tuning = Tuning {
    unsplit_bits: 0,
    split_gain: 1,
    most_tied: 0,
    first_sifting: 32,
    thin_diagrams: 0,
    reordering_below: 1.0,
    ..Tuning::DEFAULT
};

fn drawn_limits(rng: &mut Rng) -> Limits {
    let jobs = NonZero::new([1, 1, 2, 3, 16][rng.usize(..5)]).unwrap();
    Limits { jobs, ..Limits::default() }
}

fn drawn_tuning(rng: &mut Rng) -> Tuning {
    let mut fuel = |most_bits: u32| Fuel::nanos(1 << rng.u32(8..=most_bits));
    Tuning {
        report_every: fuel(14),
        shortest_turn: fuel(18),
        head_start: fuel(18),
        sequential_start: fuel(20),
        memory_grain: 0,
        nodes_per_worker: 2,
        tree_bytes: 1 << 12,
        least_group_order: 2,
        least_payload_bits: 1,
        shuffle: (rng.u8(..4) > 0).then(|| rng.u64(..)),
        ..if rng.bool() { SPLITTING } else { Tuning::DEFAULT }
    }
}

/// It draws the fuel of a turn, the number of jobs, and the order and weights of the engines.
pub fn drawn_monitor(rng: &mut Rng) -> Monitor {
    Monitor::tuned(drawn_limits(rng), drawn_tuning(rng))
}

/// A drawn one every fourth time or so, and otherwise the default.
pub fn monitor_for(rng: &mut Rng) -> Monitor {
    if rng.u8(..4) == 0 { drawn_monitor(rng) } else { Monitor::default() }
}

pub fn drawn_options(rng: &mut Rng) -> Options {
    let relations =
        [None, Some(Relation::Trace), Some(Relation::Stutter), Some(Relation::Simulation)];
    let mut options = Options {
        relation: relations[rng.usize(..4)],
        decompose: [Decompose::Auto, Decompose::Always, Decompose::Never][rng.usize(..3)],
        shortest: rng.u8(..4) == 0,
        ..Options::default()
    };
    match rng.u8(..12) {
        0 => options.engine = Engine::Bdd,
        1 => options.engine = Engine::Sat,
        2 => {
            options.search = [Search::Saturation, Search::Forward, Search::Backward][rng.usize(..3)]
        }
        3 => options.reduce = Reduce::Next,
        4 => options.ladder = [Ladder::Witness, Ladder::Simulation, Ladder::Subset][rng.usize(..3)],
        5 => options.engine = Engine::Explicit,
        _ => {}
    }
    options
}

/// The engines that got a turn, and how the checks ended.
fn under_drawn_schedules(subject: &Subject) -> Result<Vec<String>, Fault> {
    let (rng, mut seen) = (&mut Rng::with_seed(subject.seed), Vec::new());
    for is_tight in [false, false, true] {
        let (options, mut limits, tuning) =
            (drawn_options(rng), drawn_limits(rng), drawn_tuning(rng));
        if is_tight {
            limits.memory = 1 << rng.u32(13..18);
        }
        let monitor = Monitor::tuned(limits, tuning);
        let placed = |fault: Fault| format!("{options:?}, {limits:?}, {tuning:?}: {fault}");
        let checked = check(&subject.imp, &subject.spec, &options, &monitor);
        let outcome = checked.map_err(|error| placed(error.to_string()))?.outcome;
        match &outcome.verdict {
            Verdict::Unknown(Undecided::Stopped(Stop::Memory)) if is_tight => {
                seen.push("out of memory".into())
            }
            // The engines that would have found a shorter run may have had no room.
            Verdict::Fails(found) if is_tight => {
                let relation = outcome.relation.unwrap().relation();
                crate::differential::refutation::verify(subject, relation, found)
                    .map_err(placed)?;
            }
            _ => judge(subject, &options, &outcome).map_err(placed)?,
        }
        let fails_in = match outcome.relation.map(|choice| choice.relation()) {
            Some(Relation::Stutter) => subject.answers.stutter_fails_in,
            _ => subject.answers.trace_fails_in,
        };
        let rounds = outcome.safe_rounds;
        ensure!(
            fails_in.is_none_or(|round| rounds <= round),
            "{}",
            placed(format!("{rounds} rounds are not safe"))
        );
        seen.extend(outcome.method().map(|method| format!("decided by {}", method.name())));
        seen.extend(monitor.statistics().engines.into_iter().filter_map(|mut it| it.path.pop()));
    }
    Ok(seen)
}

#[test]
fn any_schedule_gives_the_verdict_of_the_reference() {
    let mut tally = Tally::default();
    for generate in [any_pair, network_pair] {
        for_all_pairs(generate, |subject| {
            under_drawn_schedules(subject).map(|seen| tally.add(seen))
        });
    }
    for engine in [
        "saturation",
        "forward",
        "backward",
        "next",
        "bounded",
        "induction",
        "IC3",
        "random",
        "explicit",
        "walks",
    ] {
        tally.expect(engine, 20);
    }
    for method in ["direct", "eager", "simulation", "subset", "random", "assume-guarantee"] {
        tally.expect(format!("decided by {method}"), 2);
    }
    for seen in ["forward 2", "diagrams", "solver", "out of memory"] {
        tally.expect(seen, 2);
    }
}
