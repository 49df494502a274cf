//! What the commands of a Mocha script found.

use refine_lang::source::Span;
use serde::Serialize;

use super::{Finding, Status};

#[derive(Debug)]
pub struct Script {
    /// The commands that search or check, in their order.
    pub steps: Vec<ScriptStep>,
}

#[derive(Debug)]
pub struct ScriptStep {
    pub span: Span,
    /// For `check_refine_atom`.
    pub atom: Option<AtomStep>,
    pub finding: Finding,
}

/// One step of an assume-guarantee proof. Its atoms are given by the scalars that they control.
#[derive(Clone, Debug, Serialize)]
pub struct AtomStep {
    pub guarantees: Vec<String>,
    /// From Impl.
    pub uses: Vec<String>,
    /// From Spec.
    pub assumes: Vec<String>,
}

impl Script {
    pub fn status(&self) -> Status {
        Status::of_all(self.steps.iter().map(|step| step.finding.status()))
    }
}
