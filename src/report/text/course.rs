//! The requirements and the conditions that led a round to a statement.

use super::page::{Ink, Page};
use crate::report::{Requirement, TestedCondition};

/// A folded report shows the last this many conditions.
const MOST_TESTS: usize = 4;

pub fn write_course(
    page: &mut Page<'_>,
    indent: &str,
    requirements: &[Requirement],
    tests: &[TestedCondition],
) {
    for requirement @ Requirement { text, span, .. } in requirements {
        let (keyword, place) = (requirement.keyword(), page.place(*span));
        page.line(Ink::Yellow, &format!("{indent}{keyword} \"{text}\" ({place})"));
    }
    let left_out = tests.len().saturating_sub(page.limit(MOST_TESTS));
    if left_out > 0 {
        page.line(Ink::Faint, &format!("{indent}({left_out} earlier: --full shows all)"));
    }
    for test in &tests[left_out..] {
        let readings = test.readings(page.sources).into_iter();
        let readings: Vec<String> =
            readings.map(|(text, value)| format!("{text} = {value}")).collect();
        let (words, place) = (page.words(test.span), page.place(test.span));
        let colon = if readings.is_empty() { "" } else { ":" };
        let verdict = format!("`{words}` is {} ({place}){colon}", test.holds);
        let pieces: Vec<String> = std::iter::once(verdict).chain(page.list(&readings)).collect();
        page.hang(indent, Ink::Plain, pieces);
    }
}
