//! A condition that keeps a search to some of a module's states.

use std::path::Path;

use super::Loader;
use super::shown::Shown;
use crate::diagnostic::{Diagnostic, codes};
use crate::model::{Constraint, Module, Type};
use crate::source::Span;

impl Loader {
    /// A condition on the variables that a module keeps from round to round, written as for
    /// [`Loader::shown`]. It is false where it would break down. Gives nothing after an error.
    pub fn constraint(&mut self, text: &str, model: &Path, module: &Module) -> Option<Constraint> {
        let shown = self.expression("--within", text, model, module)?;
        self.as_constraint("--within", shown, module)
    }

    /// Diagnostics say that `user` takes it.
    pub(super) fn as_constraint(
        &mut self,
        user: &str,
        shown: Shown,
        module: &Module,
    ) -> Option<Constraint> {
        let refusal = |message: String, span: Span, label: &str, help: &str| {
            Diagnostic::error(codes::TYPE_MISMATCH, message)
                .label(span, label.to_owned())
                .help(help.to_owned())
        };
        let checked = if shown.value.ty == Type::BOOL {
            let (condition, controllers) =
                (shown.is_undefined.negated().and(&shown.value.cells[0]), module.controllers());
            let mut passing = None;
            condition.for_each_var(&mut |var, _| {
                let is_kept = controllers[var.index()].is_some_and(|atom| module[atom].reads(var));
                passing = passing
                    .or((!is_kept || module[var].is_event()).then_some(&module[module[var].decl]));
            });
            passing.map_or(Ok(Constraint::new(shown.text, condition)), |decl| {
                let message = format!("{user} names `{}`, which is no part of the state", decl.name);
                let help = "name variables of processes, or ones that their own atom reads; to restrict inputs, use --assume";
                Err(refusal(message, decl.span, "it lasts one round, or is an input", help))
            })
        } else {
            let message =
                format!("{user} takes a condition, but `{}` is a `{}`", shown.text, shown.value.ty);
            Err(refusal(
                message,
                module.span(),
                "for this module",
                "compare it, as in `size(queue) <= 2`",
            ))
        };
        self.logging(|_, log| log.ok(checked))
    }
}
