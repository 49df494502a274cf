//! A breakdown in words: the run, the statement and the value.

use super::course::write_course;
use super::page::{Ink, Page};
use super::rounds;
use super::verdict::headline;
use crate::report::{BrokenDown, Mishap, Status};

pub fn write(page: &mut Page<'_>, broken: &BrokenDown) {
    let (module, round) = (&broken.trace.module.name, broken.trace.last_round());
    headline(page, Status::Fails, &format!("{module} breaks down"));
    page.paragraph(&caption(module, round, broken.shortest));
    rounds::write(page, &broken.table(page.style.detail), module);
    page.end_line();
    write_mishap(page, &format!("In round {round}, "), &broken.fault);
}

pub fn caption(module: &str, round: usize, shortest: bool) -> String {
    match shortest {
        true => format!("A shortest run of {module} that breaks down ends in round {round}:"),
        false => {
            format!("This run of {module} breaks down in round {round}. A shorter one may exist.")
        }
    }
}

pub fn write_mishap(page: &mut Page<'_>, lead: &str, mishap: &Mishap) {
    let Mishap { who, span, .. } = mishap;
    let (words, place) = (page.words(*span), page.place(*span));
    page.line(Ink::Plain, &format!("{lead}{who} breaks down at `{words}` ({place}):"));
    page.line(Ink::Red, &format!("  {}", page.cut(&mishap.message(), LONGEST_CAUSE)));
    page.quote_line(*span);
    write_course(page, "  ", &mishap.requirements, &mishap.tests);
}

/// It can name a value with many elements.
const LONGEST_CAUSE: usize = 400;
