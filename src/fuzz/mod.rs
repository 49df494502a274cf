//! Seeded hostile input for everything that reads text. `docs/fuzzing.md` says how to run it.

mod corpus;
mod editor;
mod logs;
mod mutate;
mod targets;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use fastrand::Rng;

use corpus::Corpus;
use editor::Editor;

const DEFAULT_CASES: u64 = 1500;
/// Far beyond the slowest input that the limits of the language let through.
const HANG: Duration = Duration::from_secs(180);
/// What the front end asks for.
const STACK_BYTES: usize = 256 << 20;

/// How far a case got, such as "a model loads".
type Outcomes = BTreeMap<&'static str, u64>;

fn setting(name: &str) -> Option<u64> {
    env::var(name).ok().map(|text| text.parse().unwrap_or_else(|_| panic!("{name} is no number")))
}

fn fuzz(started: &Sender<u64>, input: &Path) -> Outcomes {
    let (corpus, mut editor, start) = (Corpus::gather(), Editor::start(), Instant::now());
    let first = setting("REFINE_SEED").unwrap_or(0);
    let seconds = setting("REFINE_FUZZ_SECONDS");
    let cases = setting("REFINE_FUZZ_CASES").unwrap_or(seconds.map_or(DEFAULT_CASES, |_| u64::MAX));
    let in_time = |_: &u64| seconds.is_none_or(|seconds| start.elapsed().as_secs() < seconds);
    let (mut outcomes, mut slowest) = (Outcomes::new(), (Duration::ZERO, first));
    for seed in (first..first.saturating_add(cases)).take_while(in_time) {
        started.send(seed).unwrap();
        let (mut rng, begun) = (Rng::with_seed(seed), Instant::now());
        let case = corpus.case(&mut rng);
        // A stack overflow leaves nothing else behind.
        fs::write(input, &case.bytes).unwrap();
        let reached = targets::run(&case, &mut rng);
        editor.visit(&case, &mut rng);
        reached.into_iter().chain(["cases"]).for_each(|it| *outcomes.entry(it).or_default() += 1);
        slowest = slowest.max((begun.elapsed(), seed));
    }
    println!("{outcomes:#?}\nthe slowest took {:.2?}: seed {}", slowest.0, slowest.1);
    outcomes
}

#[test]
fn no_input_causes_a_panic_or_a_hang() {
    let input = env::current_exe().unwrap().with_file_name("fuzz-input");
    let (started, seeds) = mpsc::channel();
    let kept = input.clone();
    let work = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || fuzz(&started, &kept));
    let repeat = |seed: u64| {
        format!("REFINE_SEED={seed} REFINE_FUZZ_CASES=1 repeats it; the input is in {input:?}")
    };
    let mut seed = 0;
    loop {
        match seeds.recv_timeout(HANG) {
            Ok(next) => seed = next,
            Err(RecvTimeoutError::Timeout) => panic!("a hang: {}", repeat(seed)),
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    let outcomes = work.unwrap().join().unwrap_or_else(|_| panic!("a fault: {}", repeat(seed)));
    for outcome in targets::OUTCOMES.into_iter().filter(|_| outcomes["cases"] >= DEFAULT_CASES) {
        let count = outcomes.get(outcome).copied().unwrap_or(0);
        assert!(count * 500 >= outcomes["cases"], "too rarely {outcome}: {outcomes:#?}");
    }
}
