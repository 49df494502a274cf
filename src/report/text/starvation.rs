//! Why a lasso is unfair to Spec, and the fairness that would rule it out.

use refine_lang::model::Strength;

use super::page::{Ink, Page};
use crate::refinement::{ActionRef, Blame, Conduct};
use crate::report::Check;

/// How many of each are shown when folded.
const MOST_ACTIONS: usize = 4;

pub fn write(page: &mut Page<'_>, check: &Check, blame: &Blame) {
    let Check { imp, spec, .. } = check;
    let conduct = match blame.conduct {
        Conduct::Deadlocked => "is deadlocked: no action is enabled",
        Conduct::Asleep => "is asleep: it could act, but no fairness makes it",
        Conduct::BusyInSilence => "is busy in silence: it acts, but shows nothing",
        Conduct::Active => "goes on",
    };
    page.paragraph(&match blame.starved.len() {
        0 => format!("In the loop {imp} {conduct}. {spec} cannot keep that up for ever."),
        1 => format!("In the loop {imp} {conduct}. That starves this action of {spec}:"),
        _ => format!("In the loop {imp} {conduct}. That starves one of these actions of {spec}:"),
    });
    write_actions(page, Ink::Red, blame.starved.iter().map(|action| ("", action)));
    if !blame.remedies.is_empty() {
        page.paragraph(&format!("Any of this fairness in {imp} would rule the run out:"));
        let remedies = blame.remedies.iter().map(|(action, strength)| match strength {
            Strength::Weak => ("fair ", action),
            Strength::Strong => ("strong fair ", action),
        });
        write_actions(page, Ink::Green, remedies);
    }
}

fn write_actions<'a>(
    page: &mut Page<'_>,
    ink: Ink,
    actions: impl ExactSizeIterator<Item = (&'a str, &'a ActionRef)>,
) {
    let (count, most) = (actions.len(), page.limit(MOST_ACTIONS));
    for (lead, action) in actions.take(most) {
        page.line(ink, &format!("  - {lead}{action} ({})", page.place(action.span)));
    }
    page.note_rest(count.saturating_sub(most));
}
