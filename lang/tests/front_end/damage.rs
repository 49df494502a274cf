//! Damaged text gives a module or an error with a place, and never a panic.

use fastrand::Rng;
use refine_lang::Settings;
use refine_lang::diagnostic::codes;
use refine_lang::syntax::lex;

use crate::docs::examples;
use crate::round_trip::assert_round_trip;
use crate::support::*;

const STRAYS: &[&str] = &[
    "é",
    "\u{1b}[31m",
    "\0",
    "/*",
    "\"",
    "$",
    "#",
    "\r",
    "0",
    "99999999999999999999",
    "-1",
    "[0]",
];

fn damaged(text: &str, rng: &mut Rng) -> String {
    let tokens: Vec<_> = lex(text).map(|(_, bytes)| bytes).collect();
    let target = tokens[rng.usize(..tokens.len())].clone();
    let other = &text[tokens[rng.usize(..tokens.len())].clone()];
    let mut text = text.to_owned();
    match rng.u8(..8) {
        0 => text.truncate(target.end),
        1 => text.replace_range(target, ""),
        2 => text.insert_str(target.end, STRAYS[rng.usize(..STRAYS.len())]),
        3 => text.insert_str(target.end, &format!(" {other} ")),
        _ => text.replace_range(target, other),
    }
    text
}

#[test]
fn damage_is_reported_or_harmless() {
    with_large_stack(|| {
        let examples = examples();
        let (mut loads, mut faults) = (0, 0);
        for seed in 0..4000 {
            let mut rng = Rng::with_seed(seed);
            let mut files = examples.clone();
            files.swap(0, rng.usize(..examples.len()));
            files[0].1 = damaged(&files[0].1, &mut rng);
            let files: Vec<_> = files.iter().map(|(name, text)| (&**name, &**text)).collect();
            let loaded = Loaded::new(&files, None, Settings::default());
            let shown = loaded.rendered();
            let context = format!("seed {seed}:\n{}\n{shown}", files[0].1);
            assert!(!shown.contains(|c: char| c.is_control() && c != '\n'), "{context}");
            assert_eq!(
                loaded.module.is_none(),
                loaded.diagnostics.iter().any(|d| d.is_error()),
                "{context}"
            );
            for diagnostic in &loaded.diagnostics {
                let has_place =
                    !diagnostic.labels.is_empty() || diagnostic.code == codes::WHICH_MODULE;
                assert!(has_place && diagnostic.help.is_some(), "{context}");
            }
            match &loaded.module {
                Some(module) => {
                    assert_round_trip(module);
                    loads += 1;
                }
                None => faults += 1,
            }
        }
        assert!(loads > 50 && faults > 2000, "{loads} load, {faults} do not");
    });
}
