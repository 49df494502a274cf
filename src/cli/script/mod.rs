//! Mocha's command scripts. All files are read, and all names checked, before the first search.

mod command;
mod expression;
mod plan;
mod premise;
mod selection;
mod words;

use refine_lang::Diagnostic;
use refine_lang::source::Span;

pub use plan::{ScriptPlan, Work};

/// The code of every error in a script itself.
const CODE: &str = "cli::script";

fn error(message: impl Into<String>, span: Span) -> Diagnostic {
    Diagnostic::error(CODE, message.into()).label(span, "here")
}
