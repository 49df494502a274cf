//! What the commands of a Mocha script found.

use refine_lang::source::Span;

use super::{Finding, Status};

#[derive(Debug)]
pub struct Script {
    /// The commands that search or check, in their order.
    pub steps: Vec<ScriptStep>,
}

#[derive(Debug)]
pub struct ScriptStep {
    pub span: Span,
    pub finding: Finding,
}

impl Script {
    pub fn status(&self) -> Status {
        Status::of_all(self.steps.iter().map(|step| step.finding.status()))
    }
}
