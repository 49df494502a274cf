//! The manual agrees with the code.

use refine_lang::diagnostic::codes;
use refine_lang::{Settings, limits};

use crate::round_trip::assert_round_trip;
use crate::support::*;

const LANGUAGE: &str = include_str!("../../../docs/language.md");
const DIAGNOSTICS: &str = include_str!("../../../docs/diagnostics.md");

/// The `rm` blocks of the language reference, each named by its first line.
pub fn examples() -> Vec<(String, String)> {
    let blocks =
        LANGUAGE.split("```rm").skip(1).map(|rest| rest.split("```").next().unwrap().trim());
    let name = |block: &str| block.lines().next().unwrap().strip_prefix("-- ").unwrap().to_owned();
    blocks.map(|block| (name(block), block.to_owned())).collect()
}

#[test]
fn every_example_loads() {
    let examples = examples();
    let files: Vec<_> = examples.iter().map(|(name, text)| (&**name, &**text)).collect();
    assert!(files.len() >= 5);
    for (name, _) in &files {
        assert_round_trip(&Loaded::by(loader(&files, Settings::default()), name, None).clean());
    }
}

#[test]
fn every_limit_is_listed() {
    let without_commas = LANGUAGE.replace(',', "");
    for limit in limits::ALL {
        let row = format!("| {} | {} |", limit.most, limit.what.replace(',', ""));
        assert!(without_commas.contains(&row), "{row}");
    }
}

#[test]
fn the_codes_are_those_that_are_listed() {
    let rows = DIAGNOSTICS.lines().filter(|line| line.starts_with("| `lang::"));
    let mut listed: Vec<&str> = rows.filter_map(|row| row.split('`').nth(1)).collect();
    let mut all = codes::ALL.to_vec();
    listed.sort_unstable();
    all.sort_unstable();
    assert_eq!(listed, all);
}
