//! Inputs that once got a wrong or empty verdict, or none.

use crate::harness::{folder, rows};
use crate::tables::assert_rows;

fn check_rows(is_wanted: impl Fn(&str) -> bool) {
    let table = folder("tests/faults-table");
    let mut rows = rows(&table.join("expected.tsv"));
    rows.retain(|row| is_wanted(&row[0]));
    assert_rows(&table, &rows);
}

#[test]
fn no_verdict_is_wrong_or_empty() {
    check_rows(|call| !call.contains("--timeout"));
}

#[test]
fn no_search_stalls() {
    check_rows(|call| call.contains("--timeout"));
}
