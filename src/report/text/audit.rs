//! Deviations by their ids, waivers, and requirements.

use super::page::{Ink, Page, counted};
use crate::deviation::{Clause, Deviation};
use crate::report::Audit;

/// What a claim needs behind it.
pub fn up_to(audit: &Audit) -> String {
    match audit.waived.len() {
        0 => String::new(),
        count => format!(", up to {}", counted(count, "waived deviation")),
    }
}

/// The claim of a command that fails for nothing else.
pub fn stale(audit: &Audit) -> String {
    let verb = if audit.unused.len() == 1 { "matches" } else { "match" };
    format!("{} {verb} no deviation", counted(audit.unused.len(), "waiver"))
}

pub fn write_summary(page: &mut Page<'_>, audit: &Audit) {
    let cuts = audit.waived.iter().filter(|it| it.ends_runs).count();
    let runs = match cuts {
        0 => "no run was cut".to_owned(),
        _ => format!("runs were cut at {cuts} of them, and nothing is known of what follows there"),
    };
    if !audit.waived.is_empty() {
        page.field("waived", &format!("{}; {runs}", counted(audit.waived.len(), "deviation")));
    }
}

pub fn write_heading(page: &mut Page<'_>, number: Option<usize>, deviation: &Deviation) {
    let number = number.map_or(String::new(), |it| format!(" {it}"));
    let (level, place) =
        (deviation.level.keyword().to_uppercase(), page.place(deviation.clause.span));
    page.end_line();
    page.line(Ink::Bold, &format!("Deviation{number}, {level} ({place})"));
    page.line(Ink::Red, &format!("  {}", deviation.id));
}

pub fn write(page: &mut Page<'_>, audit: &Audit) {
    if !audit.waived.is_empty() {
        page.paragraph("Waived:");
    }
    for deviation in &audit.waived {
        let cut = if deviation.ends_runs { " (runs end here)" } else { "" };
        page.line(Ink::Plain, &format!("  - {}{cut}", deviation.id));
    }
    if audit.has_stale_waivers() {
        page.paragraph("These waivers matched nothing. Remove each, or give it the id that its deviation has now:");
        for waiver in &audit.unused {
            page.line(Ink::Red, &format!("  - {} ({})", waiver.id, page.place(waiver.span)));
        }
    }
    let Some(requirements) = audit.requirements.as_ref().filter(|_| !audit.are_shared) else {
        return;
    };
    let is_waived = |clause: &Clause| audit.waived.iter().any(|it| it.clause == *clause);
    let (reached, others): (Vec<_>, Vec<_>) =
        requirements.iter().partition(|it| it.1 == Some(true) || is_waived(&it.0));
    let reached = reached.len();
    page.paragraph(&format!(
        "Runs reached {reached} of {}.",
        counted(requirements.len(), "requirement")
    ));
    for (clause, is_reached) in others {
        let how = if is_reached.is_some() { "never reached" } else { "perhaps never reached" };
        page.line(Ink::Plain, &format!("  - {how}: {} ({})", clause.name, page.place(clause.span)));
    }
}
