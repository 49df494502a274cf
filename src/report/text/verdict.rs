//! The lines that every kind of result has: the verdict, the relation, and how far the work got.

use super::page::{Ink, Page, counted};
use crate::report::{RelationUsed, Stats, Status, Stopped};
use crate::schedule::Stop;

pub(super) fn ink(status: Status) -> Ink {
    match status {
        Status::Holds => Ink::Green,
        Status::Fails | Status::Invalid | Status::Fault => Ink::Red,
        Status::Unknown | Status::Interrupted => Ink::Yellow,
    }
}

pub(super) fn headline(page: &mut Page<'_>, status: Status, claim: &str) {
    page.put(ink(status), status.verdict());
    page.line(Ink::Bold, &format!(": {claim}"));
}

pub(super) fn write_relation(
    page: &mut Page<'_>,
    relation: &RelationUsed,
    spec: &str,
    status: Status,
) {
    let why = match relation {
        RelationUsed::Given(_) => String::new(),
        RelationUsed::SpecCanIdle => format!(", since {spec} can idle"),
        RelationUsed::SpecCannotIdle { .. } => format!(", since {spec} cannot idle"),
    };
    page.field("relation", &format!("{}{why}", relation.name()));
    if let (RelationUsed::SpecCannotIdle { atom, span }, Status::Fails) = (relation, status) {
        let place = page.place(*span);
        page.field("", &format!("{atom} ({place}) cannot always stay as it is;"));
        page.field("", "to ignore rounds in which nothing visible happens, use --relation stutter");
    }
}

pub(super) fn write_progress(
    page: &mut Page<'_>,
    Stopped { reason, progress }: &Stopped,
    stats: &Stats,
) {
    let seconds = stats.elapsed.as_secs_f64();
    page.field("stopped", &format!("after {seconds:.1} s, while {}", progress.activity));
    if progress.safe_rounds > 0 {
        let rounds = counted(progress.safe_rounds, "round");
        page.field("searched", &format!("every run of up to {rounds}"));
    }
    if stats.work.peak_nodes > 0 {
        page.field(
            "size",
            &format!("{} at the peak", counted(stats.work.peak_nodes, "diagram node")),
        );
    }
    match reason {
        Stop::Timeout => page.field("hint", "allow more time with --timeout"),
        Stop::Memory => {
            let mebibytes = stats.memory_limit >> 20;
            page.field(
                "hint",
                &format!("the limit was {mebibytes}M; --memory raises it, if the system allows"),
            );
        }
        Stop::Interrupted | Stop::Yield => {}
    }
}

/// What a claim needs behind it if a constraint has cut the runs short.
pub fn within(constraint: Option<&str>) -> String {
    constraint.map_or(String::new(), |text| format!(" within `{text}`"))
}

pub fn write_constraint(page: &mut Page<'_>, constraint: Option<&str>) {
    if let Some(text) = constraint {
        page.field(
            "within",
            &format!("{text}, so no run went on from a state where that is false"),
        );
    }
}
