//! One result value, and its renderings as text, as JSON and as a page.

mod check;
mod conformance;
mod coverage;
mod explanation;
mod finding;
pub mod graph;
pub mod html;
pub mod json;
mod lemmas;
mod objection;
mod obstacle;
mod partition;
mod proof;
mod relation;
mod review;
mod status;
mod steps;
mod table;
pub mod text;
mod verification;

pub use check::{Assumption, Check, Conclusion, Failure, FailureKind};
pub use conformance::{Conformance, Departure, RejectedRound, Replayed, Simulated, Tested, Unsaid};
pub use coverage::{CommandNote, Exercise, Inertia, Survey, Vacuity, VariableNote};
pub use explanation::Explanation;
pub(crate) use finding::Finding;
pub use finding::{AtomStep, Report, Script, ScriptStep, Stats};
pub use lemmas::{LemmaResult, Lemmas};
pub use objection::Objection;
pub use partition::Notation;
pub use relation::RelationUsed;
pub use review::{Formatting, Review, Rewrite};
pub use status::{Status, Stopped};
pub use steps::{ExplainedStep, explain};
pub use table::{Detail, Entry, Table};
pub use verification::{Exhibit, ExhibitKind, PropertyResult, Rule, Verification};
