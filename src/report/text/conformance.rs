//! The text of `replay`, `test` and `simulate`.

use super::coverage::write_commands;
use super::failure::write_objections;
use super::page::{Ink, Page, counted};
use super::{headline, rounds, write_progress, write_relation};
use crate::report::{
    Conformance, Departure, Detail, RejectedRound, Replayed, Simulated, Stats, Status, Table,
    Tested,
};

/// The most rounds of a folded deviation.
const MOST_ROUNDS: usize = 32;

pub fn write(page: &mut Page<'_>, conformance: &Conformance, stats: &Stats) {
    match conformance {
        Conformance::Replayed(replayed) => write_replayed(page, replayed, conformance.status()),
        Conformance::Tested(tested) => write_tested(page, tested, conformance.status(), stats),
        Conformance::Simulated(simulated) => write_simulated(page, simulated),
    }
}

fn write_replayed(page: &mut Page<'_>, replayed: &Replayed, status: Status) {
    let Replayed { module, log, relation, rounds, rejection, unsaid } = replayed;
    let claim = match rejection {
        None => format!("{log} is a run of {module}, of {}", counted(*rounds, "round")),
        Some((line, _)) => format!("{module} cannot match line {line} of {log}"),
    };
    headline(page, status, &claim);
    write_relation(page, relation, module, status);
    if let Some((_, rejection)) = rejection {
        return write_rejection(page, rejection, module, "the log shows");
    }
    write_names(page, "unchecked", "the log never gave a value for", &unsaid.values);
    write_names(
        page,
        "absent",
        "the log never named, and so rules out, the events",
        &unsaid.events,
    );
}

/// A field that ends in a list, unless that is empty.
fn write_names(page: &mut Page<'_>, field: &str, lead: &str, names: &[String]) {
    if !names.is_empty() {
        let names = page.list(names).join(" ");
        page.field(field, &format!("{lead} {names}"));
    }
}

fn write_tested(page: &mut Page<'_>, tested: &Tested, status: Status, stats: &Stats) {
    let Tested { spec, deviations, fired, unfired, noun, .. } = tested;
    let claim = match (&tested.stopped, deviations.len()) {
        _ if tested.breakdown.is_some() => "the program broke down".to_owned(),
        (Some(stopped), 0) => stopped.reason.to_string(),
        (None, 0) if tested.lacks_outputs() => {
            format!("the program did not show every output of {spec}")
        }
        (None, 0) => format!("{spec} allows all that the program did in this test"),
        (_, 1) => format!("the program deviates from {spec}"),
        (_, count) => format!("the program deviates from {spec} in {count} ways"),
    };
    headline(page, status, &claim);
    write_relation(page, &tested.relation, spec, status);
    let (rounds, runs) = (counted(tested.rounds, "round"), counted(tested.runs, "run"));
    page.field("played", &format!("{rounds} in {runs}, with seed {}", tested.seed));
    let total = fired + unfired.len();
    page.field(
        "fired",
        &match tested.knows_reach {
            true => format!(
                "{fired} of {} ({}%)",
                counted(total, &format!("reachable {noun}")),
                100 * fired / total.max(1)
            ),
            false => format!(
                "{fired} of {}; the states are too many to tell which can",
                counted(total, noun)
            ),
        },
    );
    if tested.rounds > 0 && deviations.is_empty() {
        write_names(page, "untested", "the program never gave a value for", &tested.unshown);
    }
    write_names(page, "excused", "--unobserved leaves out", &tested.unobserved);
    if tested.lacks_outputs() {
        page.paragraph(
            "Let the program give each a value, even if that is `false` for an event, or name those \
             that it cannot see with --unobserved.",
        );
        if tested.has_messages {
            page.paragraph("For an event with a value, `null` in the answer to a reset will do.");
        }
    }
    if let Some(stopped) = &tested.stopped {
        write_progress(page, stopped, stats);
    }
    for (number, departure) in (1..).zip(deviations) {
        if deviations.len() > 1 {
            page.end_line();
            page.line(Ink::Bold, &format!("Deviation {number}"));
        }
        write_departure(page, departure, spec);
    }
    // After an early end most commands have had no chance.
    if !unfired.is_empty() && (status == Status::Holds || page.style.detail == Detail::Full) {
        page.paragraph(&format!("These {noun}s did not fire:"));
        write_commands(page, unfired);
    }
}

fn write_departure(page: &mut Page<'_>, departure: &Departure, spec: &str) {
    write_rejection(page, &departure.rejection, spec, "the program answered");
    if !departure.is_repeatable {
        page.paragraph(
            "The program did not do that again on the same inputs. It makes choices of its own, or \
             a reset leaves something behind.",
        );
    }
    if let Some(file) = &departure.saved_in {
        page.paragraph(&format!("The log is in {file}."));
    }
}

fn write_rejection(page: &mut Page<'_>, rejection: &RejectedRound, spec: &str, who: &str) {
    let RejectedRound { round, rounds, explanation } = rejection;
    let shown = &rounds[rounds.len().saturating_sub(page.limit(MOST_ROUNDS))..];
    let (first, width) = (round + 1 - shown.len(), round.to_string().len().max("round".len()));
    page.end_line();
    page.line(Ink::Faint, &format!("  {:>width$}  what was seen", "round"));
    if first > 0 {
        page.line(Ink::Faint, &format!("  {:>width$}", "..."));
    }
    for (number, facts) in (first..).zip(shown) {
        let pieces = if facts.is_empty() { vec!["(nothing)".to_owned()] } else { page.list(facts) };
        page.hang(&format!("  {number:>width$}  "), Ink::Plain, pieces);
    }
    let seen = rejection.seen();
    if !seen.is_empty() {
        page.paragraph(&format!("In round {round}, {who} this:"));
        page.hang("  - ", Ink::Red, page.list(&seen));
    }
    write_objections(page, explanation, spec, *round);
}

fn write_simulated(page: &mut Page<'_>, simulated: &Simulated) {
    let Simulated { module, seed, runs, rounds, watched, trace } = simulated;
    let length = counted(*rounds, "round");
    let Some(seed) = seed else {
        return page.line(Ink::Bold, &format!("The run of {module} has {length}."));
    };
    let what =
        format!("{} of {module}, of {length}, with seed {seed}", counted(*runs, "random run"));
    if watched.is_empty() {
        page.line(Ink::Bold, &what);
    } else {
        page.line(Ink::Bold, &format!("no failure in {what}"));
        page.field("watched", &page.list(watched).join(" "));
        page.field("note", "other runs may fail");
    }
    match trace {
        Some(trace) => {
            let observed: Vec<bool> =
                trace.module.vars.iter().map(|it| it.is_observable()).collect();
            let mut vars: Vec<_> = trace.module.var_ids().collect();
            vars.sort_by_key(|var| !observed[var.index()]);
            let table = Table::of_run(trace, vars, &observed, None, page.style.detail);
            rounds::write(page, &table, module);
        }
        None if watched.is_empty() => {
            page.field("note", "it is too long to show: --save writes it")
        }
        None => {}
    }
}
