//! The table of rounds.

use super::page::{Ink, Page, counted, wrap};
use crate::report::{Entry, Table};
use crate::traces::{Assignment, Origin};

/// The middle column is wrapped at this width.
const CHANGES_WIDTH: usize = 56;
/// The most answers of Spec in a folded round.
const MOST_ANSWERS: usize = 4;

struct Row {
    round: String,
    ink: Ink,
    changes: String,
    origin: String,
}

pub fn write(page: &mut Page<'_>, table: &Table, spec: &str) {
    let mut rows = Rows { page, rows: Vec::new() };
    rows.add("round", Ink::Faint, ["what changed"], "by");
    for entry in &table.entries {
        rows.entry(entry, spec);
    }
    let rows = rows.rows;
    let round_width = rows.iter().map(|row| row.round.len()).max().unwrap_or(0);
    let widths = rows.iter().filter(|row| !row.origin.is_empty()).map(|row| row.changes.len());
    let changes_width = widths.max().unwrap_or(0).min(CHANGES_WIDTH);
    page.end_line();
    for Row { round, ink, changes, origin } in rows {
        page.put(Ink::Bold, &format!("  {round:>round_width$}  "));
        page.put(ink, &format!("{changes:<changes_width$}  "));
        page.line(Ink::Faint, &origin);
    }
    if !table.quiet.is_empty() {
        page.end_line();
        page.hang("  throughout: ", Ink::Faint, page.list(&table.quiet));
    }
}

struct Rows<'a> {
    page: &'a Page<'a>,
    rows: Vec<Row>,
}

impl Rows<'_> {
    fn add(
        &mut self,
        round: &str,
        ink: Ink,
        pieces: impl IntoIterator<Item = impl AsRef<str>>,
        origin: &str,
    ) {
        let (mut round, mut origin) = (round.to_owned(), origin.to_owned());
        for (at, line) in wrap(pieces, CHANGES_WIDTH - 2).into_iter().enumerate() {
            let changes = if at == 0 { line } else { format!("  {line}") };
            let (round, origin) = (std::mem::take(&mut round), std::mem::take(&mut origin));
            self.rows.push(Row { round, ink, changes, origin });
        }
    }

    fn add_move(
        &mut self,
        lead: Option<String>,
        ink: Ink,
        Assignment { facts, origin }: &Assignment,
    ) {
        self.add("", ink, lead.into_iter().chain(self.page.list(facts)), &self.origin(origin));
    }

    /// Who gave some values, in a few words.
    fn origin(&self, origin: &Origin) -> String {
        match origin {
            Origin::Input => "input".to_owned(),
            Origin::Command { label: None, span } => self.page.place(*span),
            Origin::Command { label: Some(label), span } => {
                format!("{} ({label})", self.page.place(*span))
            }
            Origin::Uninitialised(span) => format!("{} (no init)", self.page.place(*span)),
            Origin::NoGuard(span) => format!("{} (no guard is true)", self.page.place(*span)),
            Origin::Sleep(span) => format!("{} (idle)", self.page.place(*span)),
        }
    }

    fn entry(&mut self, entry: &Entry, spec: &str) {
        match entry {
            Entry::Round { number, moves, other_atoms, answers } => {
                let first = self.rows.len();
                moves.iter().for_each(|made| self.add_move(None, Ink::Plain, made));
                if moves.is_empty() {
                    self.add(
                        "",
                        Ink::Faint,
                        [if *number == 0 { "(start)" } else { "(nothing)" }],
                        "",
                    );
                }
                self.rows[first].round = number.to_string();
                self.note_more(*other_atoms);
                let shown = answers.len().min(self.page.limit(MOST_ANSWERS));
                for answer in &answers[..shown] {
                    self.add_move(Some(format!("{spec} answers:")), Ink::Yellow, answer);
                }
                self.note_more(answers.len() - shown);
            }
            Entry::Gap { first, last, reached } => {
                let note = format!("(rounds {first} to {last}: --full shows them)");
                self.add("...", Ink::Faint, [note], "");
                if !reached.is_empty() {
                    let lead = ["by then".to_owned()].into_iter();
                    self.add("", Ink::Plain, lead.chain(self.page.list(reached)), "");
                }
            }
        }
    }

    fn note_more(&mut self, atoms: usize) {
        if atoms > 0 {
            self.add(
                "",
                Ink::Faint,
                [format!("({}: --full shows all)", counted(atoms, "more atom"))],
                "",
            );
        }
    }
}
