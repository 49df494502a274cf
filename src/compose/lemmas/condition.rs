//! Why a rule does not apply.

use refine_lang::model::{Module, VarId};
use refine_lang::source::Span;

/// A side condition that fails.
#[derive(Clone, Debug)]
pub struct FailedCondition {
    pub reason: String,
    pub span: Option<Span>,
}

impl FailedCondition {
    pub(super) fn new(reason: String) -> Self {
        Self { reason, span: None }
    }

    pub(super) fn at_controller(self, module: &Module, var: VarId) -> Self {
        let controller = module.atoms.iter().find(|atom| atom.controls.contains(&var));
        Self { span: controller.map(|atom| atom.span), ..self }
    }
}
