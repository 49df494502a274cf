//! A refinement and assume-guarantee checker for Reactive Modules.
//!
//! Load models with [`lang`], and make one of four calls under a [`Monitor`]. The monitor holds the
//! [`Limits`], shows the progress, and stops the work from another thread. A [`Report`] renders
//! any result as text, as JSON or as a page. Large models need a thread with a stack of
//! [`STACK_BYTES`].
//!
//! The default feature `cli` adds the program `refine`, which a library does not need.
//!
//! # [`check`]: does one module refine another?
//!
//! ```
//! use std::path::Path;
//! use std::time::Duration;
//!
//! use refine::lang::{Loader, Settings};
//! use refine::{Limits, Monitor, Options, Report, Style, Verdict, check};
//!
//! const MODEL: &str = "
//!     module Counter(step)
//!       interface n : (0..3)
//!       lazy atom controls n reads n
//!         init   [] true -> n' := 0
//!         update [] true -> n' := n + step
//!       endatom
//!     endmodule
//!     Impl := Counter(2)
//!     Spec := Counter(1)
//! ";
//! // For files on disk: `|path: &Path| std::fs::read(path)`.
//! let files = |_: &Path| Ok(MODEL.as_bytes().to_vec());
//! let mut loader = Loader::new(Settings::default(), Box::new(files));
//! let imp = loader.module(Path::new("counter.rm"), Some("Impl")).unwrap();
//! let spec = loader.module(Path::new("counter.rm"), Some("Spec")).unwrap();
//! let (sources, _diagnostics) = loader.finish();
//!
//! let limits = Limits { time: Some(Duration::from_secs(60)), ..Limits::default() };
//! let monitor = Monitor::with_limits(limits);
//! let checked = check(&imp, &spec, &Options::default(), &monitor)?;
//!
//! assert!(matches!(checked.outcome.verdict, Verdict::Fails(_)));
//! let trace = checked.trace.as_ref().unwrap();
//! assert_eq!(trace.value(trace.last_round(), "n"), Some(2));
//!
//! let report = Report::of_check(&imp, &spec, checked, &sources, &monitor)?;
//! assert!(report.text(Style::default()).starts_with("fails"));
//! # Ok::<(), refine::Error>(())
//! ```
//!
//! # [`verify`]: does a module have some properties?
//!
//! ```
//! use std::path::Path;
//!
//! use refine::lang::{Loader, Settings};
//! use refine::{Monitor, Status, VerifyOptions, verify};
//!
//! let mut loader = Loader::new(Settings::default(), Box::new(|it: &Path| std::fs::read(it)));
//! let model = Path::new("tests/library/counter.rm");
//! let module = loader.module(model, Some("Even")).unwrap();
//! let file = loader.property_file(Path::new("tests/library/counter.spec")).unwrap();
//! let all = file.select(&[])?;
//! let properties = loader.properties(&file, &all, model, &module).unwrap();
//!
//! let found = verify(&module, &properties, &VerifyOptions::default(), &Monitor::default())?;
//! for result in &found.results {
//!     println!("{}: {:?}", result.name, result.verdict);
//! }
//! assert_eq!(found.status(), Status::Fails);
//! # Ok::<(), refine::Error>(())
//! ```
//!
//! # [`prove`]: is a written proof right?
//!
//! ```
//! use std::path::Path;
//!
//! use refine::lang::{Loader, Settings};
//! use refine::{Monitor, Options, Standing, prove};
//!
//! let mut loader = Loader::new(Settings::default(), Box::new(|it: &Path| std::fs::read(it)));
//! let lemmas = loader.lemmas(Path::new("tests/library/proof.rm")).unwrap();
//!
//! let found = prove(lemmas, &Options::default(), &Monitor::default())?;
//! assert!(matches!(found.all[0].standing, Standing::Proved));
//! # Ok::<(), refine::Abort>(())
//! ```
//!
//! # [`replay`]: is a log a run of a module?
//!
//! ```
//! use std::path::Path;
//!
//! use refine::lang::{Loader, Settings};
//! use refine::{Monitor, ReplayOptions, replay};
//!
//! let mut loader = Loader::new(Settings::default(), Box::new(|it: &Path| std::fs::read(it)));
//! let module = loader.module(Path::new("tests/library/counter.rm"), Some("Even")).unwrap();
//! let (mut sources, _diagnostics) = loader.finish();
//!
//! let log = "{\"n\": 0}\n{\"n\": 2}\n{\"n\": 3}\n".as_bytes();
//! let (options, monitor) = (ReplayOptions::default(), Monitor::default());
//! let replayed = replay(&module, "the log", log, &mut sources, &options, &monitor)?;
//! assert_eq!(replayed.rejected_round(), Some(2));
//! # Ok::<(), refine::Abort>(())
//! ```

#![warn(unnameable_types)]
#![cfg_attr(
    not(feature = "cli"),
    allow(
        dead_code,
        unused_imports,
        reason = "a report can be of any command, so their code stays; the default build finds what is dead"
    )
)]

mod api;
#[cfg(feature = "cli")]
mod capture;
mod certificate;
mod classes;
#[cfg(feature = "cli")]
mod cli;
mod compose;
mod conformance;
mod coverage;
mod deviation;
#[cfg(all(test, feature = "cli"))]
mod differential;
mod engine;
mod error;
mod explicit;
#[cfg(feature = "cli")]
mod export;
#[cfg(all(test, feature = "cli"))]
mod fuzz;
mod hierarchy;
mod interpret;
mod lint;
#[cfg(feature = "cli")]
mod lsp;
#[cfg(feature = "cli")]
mod manifest;
mod mdd;
mod refinement;
mod report;
mod sat;
mod schedule;
#[cfg(feature = "cli")]
mod simulate;
mod stop;
#[cfg(feature = "cli")]
mod suite;
mod symbolic;
mod system;
mod temporal;
mod traces;

pub use refine_lang as lang;

pub use api::{ReplayOptions, check, find_breakdown, prove, replay, verify};
#[cfg(feature = "cli")]
pub use cli::{Allocator, run_command_line};
pub use compose::{Checked, FailedCondition, Premise, Proof, Standing, Subproof};
/// The count of [`count_states`], which may be of any size.
pub use dashu_int::UBig;
pub use engine::{Engine, Invariant, Reduce, Search, Strategy, count_states};
pub use error::{Abort, Error};
pub use interpret::{Choice, Round, Run, State};
pub use mdd::Diagram;
pub use refinement::{
    ActionRef, Attempt, AttemptResult, Blame, Conduct, Counterexample, Decompose, Evidence, Ladder,
    LostGame, Method, Options, Outcome, Refutation, Relation, RelationChoice, RequirementLevel,
    Starvation, Undecided, Verdict, eager_witness,
};
pub use report::text::Style;
pub use report::{
    BrokenDown, Detail, FairAction, LemmaResult, Lemmas, PropertyResult, Replayed, Report, Status,
    Unsaid, Verification,
};
pub use schedule::threads::STACK_BYTES;
pub use schedule::{Contribution, EngineStatistics, Limits, Monitor, Progress, Statistics};
pub use stop::Stop;
pub use temporal::{Effort, PropertyVerdict, VerifyOptions};
pub use traces::Trace;
