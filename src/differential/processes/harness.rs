//! Runs a check on random networks and on kept files, and shrinks the text that fails it.

use std::fs;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::{Duration, Instant};

use fastrand::Rng;
use refine_lang::lower::at_level;
use refine_lang::model::{Level, Module};
use refine_lang::{Diagnostic, Loader, Settings, Severity};

use super::generator::{ONLY_MUSTS, network_pair};
use super::reference::graph::Graph;
use super::reference::pair::Pair;
use super::reference::parse;
use super::shrink::shrink;
use crate::differential::harness::{Fault, kept_files, seeds};
use crate::differential::reference::Answers;

/// What the reference may spend on one module.
const MOST_STEPS: usize = 60_000;

/// Nested types now and then make the generator write pages for one value.
const LONGEST_TEXT: usize = 20_000;

const LONGEST_SHRINKING: Duration = Duration::from_secs(30);

/// The errors that the generator does not try to avoid. Any other is a fault.
const EXPECTED_ERRORS: [&str; 4] =
    ["lang::arithmetic", "lang::assigned-twice", "lang::limit", "lang::out-of-range"];

/// A constant condition can also drop the only branch of an `if` that has a type.
fn is_expected(error: &Diagnostic) -> bool {
    EXPECTED_ERRORS.contains(&error.code)
        || error.message.starts_with("nothing here tells the type")
        || (0..9).any(|it| error.message.contains(&format!("found `int({it}..{it})`")))
}

/// A pair, and what the reference says about it.
pub struct Case {
    pub text: String,
    /// For any further random choices that a check makes.
    pub seed: u64,
    pub imp: Module,
    pub spec: Module,
    pub reference: Pair,
    pub answers: Answers,
}

#[derive(Debug)]
pub enum Unfit {
    Refused(Diagnostic),
    TooLarge,
}

impl Case {
    pub fn new(text: &str, seed: u64) -> Result<Self, Unfit> {
        if text.len() > LONGEST_TEXT {
            return Err(Unfit::TooLarge);
        }
        let bytes = text.as_bytes().to_vec();
        let files = move |_: &Path| -> io::Result<Vec<u8>> { Ok(bytes.clone()) };
        let mut loader = Loader::new(Settings::default(), Box::new(files));
        let [Some(imp), Some(spec)] =
            ["Impl", "Spec"].map(|it| loader.module(Path::new("pair.rm"), Some(it)))
        else {
            let mut errors =
                loader.finish().1.into_iter().filter(|it| it.severity == Severity::Error);
            return Err(Unfit::Refused(errors.next().unwrap()));
        };
        let level = if text.starts_with(ONLY_MUSTS) { Level::Must } else { Level::Should };
        let spec = if level == Level::Must {
            at_level(&spec, level).map_err(Unfit::Refused)?
        } else {
            spec
        };
        let reference =
            Pair::new(&parse(text), ["Impl", "Spec"], level, MOST_STEPS).ok_or(Unfit::TooLarge)?;
        Ok(Self { text: text.to_owned(), seed, imp, spec, answers: reference.answers(), reference })
    }

    /// The modules that mean the same on their own as in the pair, each with its graph.
    pub fn modules(&self) -> Vec<(&Module, &Graph)> {
        let imp = (!self.reference.has_foreign_inputs).then_some((&self.imp, &self.reference.imp));
        imp.into_iter().chain([(&self.spec, &self.reference.spec)]).collect()
    }

    /// Whether a line has a `def`, which is also in each line that uses it.
    pub fn defines(&self, line: usize) -> bool {
        self.text.lines().nth(line - 1).is_some_and(|it| it.trim_start().starts_with("def "))
    }

    pub fn line_of(&self, offset: usize) -> usize {
        1 + self.text[..offset].matches('\n').count()
    }
}

/// None if the text is of no use.
fn attempt(
    text: &str,
    seed: u64,
    check: &mut impl FnMut(&Case) -> Result<(), Fault>,
) -> Option<Result<(), Fault>> {
    let run = || match Case::new(text, seed) {
        Ok(case) => Some(check(&case)),
        Err(Unfit::Refused(error)) if !is_expected(&error) => {
            let before = error.labels.first().map_or("", |it| &text[..it.0.end as usize]);
            let place = before.lines().last();
            Some(Err(format!("refused, since {}: {} after {place:?}", error.message, error.code)))
        }
        Err(_) => None,
    };
    catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        Some(Err(format!(
            "a panic in {}",
            message.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default()
        )))
    })
}

/// What a fault says before its details.
fn kind_of(fault: &str) -> &str {
    fault.split(": ").next().unwrap()
}

/// Runs `check` on every kept regression, and then on one network for each of the [`seeds`].
pub fn for_all_networks(mut check: impl FnMut(&Case) -> Result<(), Fault>) {
    for_kept_texts("processes/regressions", &mut check);
    for_all_texts(often_failing, check);
}

/// The same on a fifth of the seeds, for a check that is slow.
pub fn for_some_networks(mut check: impl FnMut(&Case) -> Result<(), Fault>) {
    for_kept_texts("processes/regressions", &mut check);
    for_some_texts(often_failing, check);
}

pub fn for_some_texts(generate: fn(u64) -> String, check: impl FnMut(&Case) -> Result<(), Fault>) {
    for_seeds(seeds().step_by(5), generate, check);
}

pub fn for_kept_texts(folder: &str, check: &mut impl FnMut(&Case) -> Result<(), Fault>) {
    for path in kept_files(folder) {
        let result = attempt(&fs::read_to_string(&path).unwrap(), 0, check);
        assert_eq!(result, Some(Ok(())), "{}", path.display());
    }
}

/// Most changes at one site show in no run, so some seeds draw until one does.
fn often_failing(seed: u64) -> String {
    let fails = |text: &String| {
        Case::new(text, 0).is_ok_and(|it| {
            it.answers.stutter_fails_in.is_some() && it.reference.imp.breaks_down_in().is_none()
        })
    };
    let draws = if seed.is_multiple_of(5) { 1..10 } else { 0..0 };
    draws.map(|draw| network_pair(seed ^ draw)).find(fails).unwrap_or_else(|| network_pair(seed))
}

/// Runs `check` on one text for each of the [`seeds`].
pub fn for_all_texts(generate: fn(u64) -> String, check: impl FnMut(&Case) -> Result<(), Fault>) {
    for_seeds(seeds(), generate, check);
}

fn for_seeds(
    seeds: impl Iterator<Item = u64>,
    generate: fn(u64) -> String,
    mut check: impl FnMut(&Case) -> Result<(), Fault>,
) {
    for seed in seeds {
        let mut rng = Rng::with_seed(seed);
        let mut texts = std::iter::repeat_with(|| generate(rng.u64(..)));
        let (result, text) =
            texts.find_map(|it| Some((attempt(&it, seed, &mut check)?, it))).unwrap();
        let Err(mut fault) = result else { continue };
        eprintln!("shrinking the network of seed {seed}: {fault}");
        let start = Instant::now();
        let mut attempt = |text: &str| {
            (start.elapsed() < LONGEST_SHRINKING).then(|| attempt(text, seed, &mut check)).flatten()
        };
        let smallest = shrink(text, |candidate| match attempt(candidate) {
            Some(Err(found)) if kind_of(&found) == kind_of(&fault) => {
                fault = found;
                true
            }
            _ => false,
        });
        panic!(
            "REFINE_SEED={seed} REFINE_PAIRS=1 repeats this failure. \
             Keep the text below in src/differential/processes/regressions/.\n\n{smallest}-- {fault}\n"
        );
    }
}
