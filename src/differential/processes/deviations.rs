//! Deviations and waivers on networks, and the oracle on messages that cross.

use std::time::Duration;

use fastrand::Rng;
use refine_lang::model::{Class, Sort, VarId};

use super::harness::{Case, for_all_networks};
use crate::conformance::Judging;
use crate::deviation::{Fate, Observation, ObservationKind, Setup, Tracking};
use crate::differential::deviations::{expect_both_verdicts, surveys_agree};
use crate::differential::harness::{Fault, Tally, ensure, sources_of};
use crate::engine::Strategy;
use crate::interpret::Walk;
use crate::{Monitor, find_breakdown};

#[test]
fn the_searches_for_deviations_agree_on_networks() {
    let mut tally = Tally::default();
    for_all_networks(|case| {
        if find_breakdown(&case.imp, Strategy::default(), false, &Monitor::default())
            .is_ok_and(|it| it.is_none())
        {
            tally.add(surveys_agree([&case.imp, &case.spec], &case.text, case.answers, case.seed)?);
        }
        Ok(())
    });
    expect_both_verdicts(&tally);
}

/// A run of Spec as a capture shows it: each input a little before its round, and each output a
/// little after. Tells whether some messages crossed.
fn is_accepted(case: &Case) -> Result<bool, Fault> {
    const WINDOW: u64 = 20;
    let (spec, mut rng) = (&case.spec, Rng::with_seed(case.seed));
    let is_message = |var: &VarId| {
        spec[*var].sort == Sort::Event && spec[*var].is_observable() && !spec.is_scratch(*var)
    };
    let is_input = |var: VarId| spec[var].class == Class::External;
    // Atoms may get several inputs in one round, which no capture shows.
    let events = Vec::from_iter(
        spec.var_ids()
            .filter(is_message)
            .filter(|&var| !is_input(var) || spec.network.inputs.iter().any(|it| it[0] == var)),
    );
    let mut quiet = vec![None; spec.vars.len()];
    events.iter().flat_map(|&it| spec.unit_of(it)).for_each(|var| quiet[var.index()] = Some(0));
    let (mut packets, mut last) = (Vec::new(), [0, 0]);
    let rounds = Walk::new(spec, &[], case.seed).take(30).take_while(|it| !it.breaks_down(spec));
    for (now, round) in (WINDOW..).step_by(2).zip(rounds) {
        for &event in events.iter().filter(|it| round.state[it.index()] == 1) {
            let (delay, side) = (rng.u64(1..WINDOW / 2), usize::from(is_input(event)));
            last[side] = last[side].max(if is_input(event) { now - delay } else { now + delay });
            let kind =
                if is_input(event) { ObservationKind::Input } else { ObservationKind::Output };
            let values = spec
                .unit_of(event)
                .iter()
                .map(|&var| (var, Some(round.state[var.index()])))
                .collect();
            packets.push(Observation {
                kind,
                values,
                time: Duration::from_millis(last[side]),
                place: packets.len() + 1,
            });
        }
    }
    packets.sort_by_key(|it| it.time);
    let have_crossed = !packets.is_sorted_by_key(|it| it.place);
    let setup = Setup {
        quiet,
        sees_all: false,
        window: Duration::from_millis(WINDOW),
        ..Setup::of_rounds(spec, true)
    };
    let mut oracle = Judging::plain(sources_of(&case.text)).oracle(spec, setup).unwrap();
    let (mut tracking, mut incidents) = (Tracking::new(&oracle, 100), Vec::new());
    let start = Observation {
        kind: ObservationKind::Round,
        values: Vec::new(),
        time: Duration::ZERO,
        place: 0,
    };
    for packet in [start].into_iter().chain(packets.clone()).filter(|_| !packets.is_empty()) {
        tracking.take(&mut oracle, packet, &mut incidents);
    }
    tracking.settle(&mut oracle, &mut incidents);
    ensure!(incidents.is_empty(), "a run of Spec is rejected: {incidents:?} {packets:?}");
    Ok(have_crossed && tracking.fate == Fate::Followed)
}

#[test]
fn a_run_whose_messages_cross_is_accepted() {
    let mut tally = Tally::default();
    for_all_networks(|case| {
        tally.add([is_accepted(case)?]);
        Ok(())
    });
    tally.expect(true, 10);
}
