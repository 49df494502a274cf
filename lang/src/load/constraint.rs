//! A condition that keeps a search to some of a module's states.

use std::path::Path;

use super::Loader;
use crate::diagnostic::{Diagnostic, codes};
use crate::model::{Expr, ExprKind, Module, Substitution, Time, Type};
use crate::source::Span;

/// No run goes on from a state in which it is false.
#[derive(Clone, Debug)]
pub struct Constraint {
    /// As the user wrote it.
    pub text: String,
    condition: Expr,
}

impl Constraint {
    /// Over the old or the new values.
    pub fn at(&self, time: Time) -> Expr {
        let leaf = |leaf: &Expr| match leaf.kind().clone() {
            ExprKind::Var(var, _) => Expr::new(leaf.sort().clone(), ExprKind::Var(var, time)),
            ExprKind::Word(bits, _) => Expr::new(leaf.sort().clone(), ExprKind::Word(bits, time)),
            _ => leaf.clone(),
        };
        Substitution::verbatim(leaf).of(&self.condition)
    }
}

impl Loader {
    /// A condition on the variables that a module keeps from round to round, written as for
    /// [`Loader::shown`]. It is false where it would break down. Gives nothing after an error.
    pub fn constraint(&mut self, text: &str, model: &Path, module: &Module) -> Option<Constraint> {
        let shown = self.expression("--within", text, model, module)?;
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
            passing.map_or(Ok(Constraint { text: shown.text, condition }), |decl| {
                let message = format!("--within names `{}`, which is no part of the state", decl.name);
                let help = "name variables of processes, or ones that their own atom reads; to restrict inputs, use --assume";
                Err(refusal(message, decl.span, "it lasts one round, or is an input", help))
            })
        } else {
            let message = format!(
                "--within takes a condition, but `{}` is a `{}`",
                shown.text, shown.value.ty
            );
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
