//! The steps of `--explain`, numbered.

use super::page::{Ink, Page};
use crate::report::ExplainedStep;

const MARGIN: &str = "   ";
/// The most lines of a folded listing.
const MOST_LINES: usize = 40;

pub fn write(page: &mut Page<'_>, steps: &[ExplainedStep]) {
    for (at, ExplainedStep { title, text, listing }) in steps.iter().enumerate() {
        page.end_line();
        page.line(Ink::Bold, &format!("{}. {title}", at + 1));
        page.hang(MARGIN, Ink::Plain, text.split(' '));
        let shown = listing.len().min(page.limit(MOST_LINES));
        for line in &listing[..shown] {
            page.put(Ink::Faint, &format!("{MARGIN}| "));
            page.line(Ink::Plain, line);
        }
        if shown < listing.len() {
            let rest = listing.len() - shown;
            page.line(Ink::Faint, &format!("{MARGIN}({rest} more lines: --full shows all)"));
        }
    }
}
