//! Keeps the columns that the author has lined up, such as the arrows of a table of commands.
//!
//! Cells of one sort that stood in one column, some of them padded, stay in one column: the
//! leftmost that fits them all. A second pass finds the same columns, and so changes nothing.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::lines::{Cell, Line, advanced};
use crate::syntax::Token::{self, *};

/// What makes cells of different lines comparable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Stop {
    At(Token),
    After(Token),
}

fn stop(before: &Cell<'_>, cell: &Cell<'_>) -> Option<Stop> {
    match (before.kind, cell.kind) {
        _ if cell.spaces == 0 => None,
        (_, Arrow | Becomes | Colon | Eq | And | Or | Parallel | Reads | Awaits | Comment) => {
            Some(Stop::At(cell.kind))
        }
        (_, Name) if cell.text == "refines" => Some(Stop::At(Name)),
        (Colon | Comma | Semicolon | Text, _) => Some(Stop::After(before.kind)),
        (Controls | Reads | Awaits, _) => Some(Stop::After(Controls)),
        (Private | Interface | External, _) => Some(Stop::After(Private)),
        (_, Name) if cell.text == "when" => Some(Stop::At(Name)),
        (_, OpenCurly) if cell.text == "{" => Some(Stop::At(OpenCurly)),
        (Name, _) if before.text == "shared" => Some(Stop::After(Private)),
        _ => None,
    }
}

/// A line and a cell of it.
type Place = (usize, usize);

/// By the author's column, the cells that are the same occurrence of one stop in their lines.
fn columns(lines: &[Line<'_>]) -> BTreeMap<usize, FxHashMap<(Stop, usize), Vec<Place>>> {
    let mut columns: BTreeMap<usize, FxHashMap<_, Vec<Place>>> = BTreeMap::new();
    let mut comment_above = None;
    for (row, line) in lines.iter().enumerate() {
        let mut add = |cell: usize, key: (Stop, usize)| {
            let column = columns.entry(line.cells[cell].column).or_default();
            column.entry(key).or_default().push((row, cell));
        };
        // A comment that ends a line may go on below.
        let continued = comment_above.take();
        if let [only] = &line.cells[..]
            && only.text.starts_with("--")
            && continued == Some(only.column)
        {
            add(0, (Stop::At(Comment), 1));
            comment_above = continued;
        }
        let mut seen: FxHashMap<Stop, usize> = FxHashMap::default();
        for (at, pair) in (1..).zip(line.cells.windows(2)) {
            if pair[0].column >= pair[1].column || pair[0].text.contains(['\n', '\r']) {
                break;
            }
            let Some(stop) = stop(&pair[0], &pair[1]) else { continue };
            add(at, (stop, *seen.entry(stop).and_modify(|count| *count += 1).or_insert(1)));
            comment_above = pair[1].text.starts_with("--").then_some(pair[1].column);
        }
    }
    columns
}

/// Aligns lines that have no blank one between them.
pub fn paragraph(lines: &mut [Line<'_>]) {
    // For each line, how many cells are settled, and the column after them.
    let mut settled = vec![(0, 0); lines.len()];
    for ((stop, _), places) in columns(lines).into_values().flatten() {
        let is_padded = |&(row, cell): &Place| lines[row].cells[cell].is_padded;
        if stop != Stop::At(Comment) && !places.iter().any(is_padded) {
            continue;
        }
        let mut target = 0;
        for &(row, cell) in &places {
            let (count, column) = settled[row];
            let passed = lines[row].cells[count..cell].iter();
            let column =
                passed.fold(column, |column, cell| advanced(column + cell.spaces, cell.text));
            settled[row] = (cell, column);
            target = target.max(column + lines[row].cells[cell].spaces);
        }
        for (row, cell) in places {
            lines[row].cells[cell].spaces = target - settled[row].1;
        }
    }
}
