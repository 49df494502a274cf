//! A script's results, each under its command.

use super::headline;
use super::page::{Ink, Page, counted};
use crate::report::{AtomStep, Finding, Script, Stats, Status};

/// `write_finding` writes the result of one command.
pub fn write(
    page: &mut Page<'_>,
    script: &Script,
    stats: &Stats,
    write_finding: fn(&mut Page<'_>, &Finding, &Stats),
) {
    for step in &script.steps {
        page.put(Ink::Faint, &format!("{}: ", page.place(step.span)));
        page.line(Ink::Plain, page.sources.snippet(step.span));
        if let Some(AtomStep { guarantees, uses, assumes }) = &step.atom {
            let rows = [
                ("  one step, for the specification's atom of ", guarantees),
                ("  from the implementation's atoms of ", uses),
                ("  assuming the specification's atoms of ", assumes),
            ];
            rows.into_iter()
                .for_each(|(lead, names)| page.hang(lead, Ink::Plain, page.list(names)));
        }
        write_finding(page, &step.finding, stats);
        page.end_line();
    }
    let status = script.status();
    let like = script.steps.iter().filter(|step| step.finding.status() == status).count();
    let all = counted(script.steps.len(), "command");
    let claim = match status {
        Status::Holds => format!("{all} of the script, and no failure"),
        _ => format!("{like} of the script's {all}"),
    };
    headline(page, status, &claim);
}
