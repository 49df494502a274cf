//! The reference itself, against answers that were found without it.

use std::fs;

use refine_lang::model::Level;
use refine_lang::syntax::ast::Item;

use super::reference::pair::{Pair, explore};
use super::reference::parse;
use crate::differential::harness::project;
use crate::differential::reference::lts::Silence;

/// The rows with these take the reference too long.
const SLOW: [&str; 5] =
    ["N=6", "N=3", "Reordered", "german.rm:Spec -D BUG", "treiber.rm:Spec -D BUG"];

/// The file with what it imports, and with the constants of `-D`.
fn items(file: &str, defines: &[&str]) -> Vec<Item> {
    let read =
        |file: &str| fs::read_to_string(project().join("tests/processes").join(file)).unwrap();
    let line = |line: &str| {
        let mut given = defines.iter().filter_map(|it| it.split_once('='));
        match given.find(|(name, _)| line.starts_with(&format!("const {name} ="))) {
            Some((name, value)) => format!("const {name} = {value}\n"),
            None if line.starts_with("import") => read(line.split('"').nth(1).unwrap()),
            None => format!("{line}\n"),
        }
    };
    parse(&read(file).lines().map(line).collect::<String>())
}

fn answer(command: &str) -> String {
    let words: Vec<&str> = command.split(' ').collect();
    let (file, imp) = words[1].split_once(':').unwrap();
    let items = items(file, &words);
    if words[0] == "reach" {
        return explore(&items, imp, Level::Should, usize::MAX).unwrap().state_count().to_string();
    }
    let spec = words[2].split_once(':').unwrap().1;
    let pair = Pair::new(&items, [imp, spec], Level::Should, usize::MAX).unwrap();
    let counts_rounds = words.contains(&"trace") || !pair.spec.can_idle();
    let failure = pair.fails_in(if counts_rounds { Silence::Counts } else { Silence::Hidden });
    failure.map_or("holds".to_owned(), |round| format!("fails {round}"))
}

#[test]
fn the_reference_reproduces_the_rows_of_the_table() {
    let table = fs::read_to_string(project().join("tests/processes/expected.tsv")).unwrap();
    let rows = table.lines().skip(1).filter(|row| SLOW.iter().all(|it| !row.contains(it)));
    let rows: Vec<Vec<&str>> = rows.map(|row| row.split('\t').collect()).collect();
    assert!(rows.len() >= 28);
    for row in rows {
        assert_eq!(answer(row[0]), row[1], "{}", row[0]);
    }
}
