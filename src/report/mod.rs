//! One result value, and its renderings as text, as JSON and as a page.

mod check;
mod conformance;
mod coverage;
mod explanation;
mod fact;
pub mod graph;
pub mod html;
pub mod json;
mod lemmas;
mod objection;
mod obstacle;
mod partition;
mod proof;
mod review;
mod script;
mod steps;
mod table;
pub mod text;
mod trace;
mod verification;

use std::time::Duration;

use dashu_int::UBig;
use refine_lang::Diagnostic;
use refine_lang::source::Sources;

pub use check::{Assumption, Check, Conclusion, FailureKind, Failure, RelationUsed};
pub use conformance::{Conformance, Departure, RejectedRound, Replayed, Simulated, Tested, Unsaid};
pub use coverage::{CommandNote, Exercise, Inertia, Survey, Vacuity, VariableNote};
pub use explanation::Explanation;
pub use fact::{Fact, Reading, Signal, Signals};
pub use lemmas::{LemmaResult, Lemmas};
pub use objection::Objection;
pub use partition::Notation;
pub use review::{Formatting, Review, Rewrite};
pub use script::{AtomStep, Script, ScriptStep};
pub use steps::{ExplainedStep, explain};
pub use table::{Detail, Entry, Table};
pub use trace::{Assignment, Origin, Trace};
pub use verification::{Exhibit, PropertyResult, Rule, ExhibitKind, Verification};

use crate::hierarchy::Partition;
use crate::schedule::{Progress, Statistics, Stop};

/// Everything that a command has to say.
#[derive(Debug)]
pub struct Report {
    pub finding: Finding,
    pub warnings: Vec<Diagnostic>,
    /// The files that the spans point into.
    pub sources: Sources,
    pub stats: Stats,
}

#[derive(Debug)]
pub enum Finding {
    Check(Box<Check>),
    Verification(Verification),
    Script(Script),
    /// The number of reachable states of a module.
    States {
        module: String,
        count: UBig,
    },
    Lemmas(Lemmas),
    LemmaNames(Vec<String>),
    /// The text of a witness module.
    Witness(String),
    Review(Review),
    /// The bytes of an export, for standard output; none if they went to a file.
    Export(Vec<u8>),
    Partition(Partition, Notation),
    Conformance(Box<Conformance>),
    Survey(Box<Survey>),
    Stopped(Stopped),
    /// The input or the call is wrong.
    Invalid(Vec<Diagnostic>),
    /// A fault in `refine`.
    Fault(String),
}

/// Work that a limit or the user ended.
#[derive(Clone, Debug)]
pub struct Stopped {
    pub reason: Stop,
    pub progress: Progress,
}

#[derive(Clone, Debug, Default)]
pub struct Stats {
    pub work: Statistics,
    /// Whether to show `work` although there is a verdict.
    pub is_wanted: bool,
    pub elapsed: Duration,
    /// The bytes that the work was allowed.
    pub memory_limit: u64,
}

/// How a command ended. The discriminants are the exit codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Holds = 0,
    Fails = 1,
    Invalid = 2,
    Unknown = 3,
    Fault = 4,
    Interrupted = 130,
}

impl Report {
    /// Where the time went, if that was asked for or there is no verdict.
    fn shown_statistics(&self) -> Option<&Statistics> {
        let is_open = matches!(self.finding.status(), Status::Unknown | Status::Interrupted);
        (self.stats.is_wanted || is_open).then_some(&self.stats.work)
    }
}

impl Status {
    pub fn verdict(self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::Fails => "fails",
            Self::Invalid | Self::Fault => "error",
            Self::Unknown | Self::Interrupted => "unknown",
        }
    }
}

impl Stopped {
    fn status(&self) -> Status {
        if self.reason == Stop::Interrupted { Status::Interrupted } else { Status::Unknown }
    }
}

impl Finding {
    pub fn status(&self) -> Status {
        match self {
            Self::Check(check) => check.conclusion.status(),
            Self::Verification(verification) => verification.status(),
            Self::Script(script) => script.status(),
            Self::Review(review) => review.status(),
            Self::States { .. } | Self::Witness(_) | Self::Export(_) => Status::Holds,
            Self::Lemmas(lemmas) => lemmas.status(),
            Self::LemmaNames(_) => Status::Holds,
            Self::Partition(..) => Status::Holds,
            Self::Conformance(conformance) => conformance.status(),
            Self::Survey(_) => Status::Holds,
            Self::Stopped(stopped) => stopped.status(),
            Self::Invalid(_) => Status::Invalid,
            Self::Fault(_) => Status::Fault,
        }
    }

    /// The number of premises of an assume-guarantee proof.
    pub fn premises(&self) -> usize {
        match self {
            Self::Check(check) => check.proof.as_ref().map_or(0, |proof| proof.premises.len()),
            Self::Lemmas(lemmas) => lemmas.premises(),
            _ => 0,
        }
    }

    /// What went wrong, if the verdict is "error".
    pub fn errors(&self) -> Vec<Diagnostic> {
        match self {
            Self::Conformance(conformance) => conformance.errors(),
            Self::Invalid(diagnostics) => diagnostics.clone(),
            Self::Review(review) => review.errors().to_vec(),
            Self::Fault(message) => vec![
                Diagnostic::error("refine::fault", message.as_str())
                    .help("this is a fault in refine, not in the model: please report it"),
            ],
            _ => Vec::new(),
        }
    }
}

impl From<crate::Error> for Finding {
    fn from(error: crate::Error) -> Self {
        match error {
            crate::Error::Input(diagnostics) => Self::Invalid(diagnostics),
            crate::Error::Fault(message) => Self::Fault(message),
        }
    }
}

impl From<Finding> for Report {
    /// The report of a command that read no file and did no work.
    fn from(finding: Finding) -> Self {
        Self { finding, warnings: Vec::new(), sources: Sources::default(), stats: Stats::default() }
    }
}
