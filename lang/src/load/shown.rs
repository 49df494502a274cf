//! Expressions over a module that a user wants to see beside a run.

use std::path::Path;

use itertools::Itertools;

use super::Loader;
use crate::check::{Context, Env, Scope, Variables};
use crate::diagnostic::{Diagnostic, codes};
use crate::model::{Datum, Expr, Module, Time};
use crate::syntax::parser;

/// An expression of any type. Its old and its new values both mean those of one state.
#[derive(Clone, Debug)]
pub struct Shown {
    /// As the user wrote it.
    pub text: String,
    pub value: Datum,
    /// True where it would break down, as the `head` of an empty list does.
    pub is_undefined: Expr,
}

impl Loader {
    /// An expression over a module of the file at `model`, whose constants, types and `def`s it may
    /// use. A private variable goes by its path, or by an end of that which no other has. Gives
    /// nothing after an error.
    pub fn shown(&mut self, text: &str, model: &Path, module: &Module) -> Option<Shown> {
        self.expression("--show", text, model, module)
    }

    /// Diagnostics call its text by the name `option`.
    pub(super) fn expression(
        &mut self,
        option: &str,
        text: &str,
        model: &Path,
        module: &Module,
    ) -> Option<Shown> {
        let text = text.trim().to_owned();
        let model = self.file(model, None)?;
        let mut scope = Scope { is_of_properties: true, ..Scope::default() };
        let mut context = Context::new(self.dialect);
        scope.import(&model.scope, &mut context.log);
        let mut variables = Variables::new(module);
        let ambiguous = variables.shorten(|name| {
            scope.constants.get(name).is_some() || scope.macros.get(name).is_some()
        });
        if let Some(decl) = variables.named(&text) {
            let value = Datum::variable(&decl.ty, &decl.vars, Time::New);
            return Some(Shown { text, value, is_undefined: Expr::truth(false) });
        }
        let tokens = self.tokenize(option, text.as_bytes())?;
        let expr = self.logging(|_, log| parser::expr(&tokens, log))?;
        let checked = context.over(&variables).value_to_show(&expr, Env::of(&scope));
        let checked = checked.map_err(|error| {
            let Some(&(span, _)) = error.labels.first() else { return error };
            let name = self.sources.snippet(span);
            let head = name.rsplit_once('.').and_then(|(head, _)| ambiguous.get(head));
            match ambiguous.get(name).or(head).filter(|_| error.code == codes::UNKNOWN_NAME) {
                Some(paths) => Diagnostic::error(
                    error.code,
                    format!("`{name}` could be any of {} variables", paths.len()),
                )
                .label(span, "ambiguous")
                .help(format!(
                    "give more of its path: `{}`",
                    paths.iter().take(MOST_PATHS).join("`, `")
                )),
                None => error,
            }
        });
        let shown = context.log.ok(checked);
        self.keep(context.log);
        shown.map(|(value, is_undefined)| Shown { text, value, is_undefined })
    }
}

const MOST_PATHS: usize = 8;
