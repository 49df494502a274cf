//! Conditions and other expressions over the variables of a flat module, from text outside it.

use super::variables::Variables;
use super::{Access, Binding, Checked, Checker, Constant, Context, Env, Frame, Grouping, Scope};
use crate::Dialect;
use crate::diagnostic::Log;
use crate::model::{CollectionKind, Datum, Expr, Sort, Type};
use crate::syntax::ast;

impl Variables<'_> {
    /// Types a Boolean expression that may mention any variable: `x` is its old value, and `x'`
    /// and `e?` are new ones. `TRUE` and `FALSE` are known too, as property files use them.
    pub fn condition(
        &self,
        expr: &ast::Expr,
        grouping: Grouping,
        dialect: Dialect,
        log: &mut Log,
    ) -> Option<Expr> {
        let property_file = (grouping == Grouping::AndFirst).then_some(expr.span.file);
        let mut context =
            Context { property_file, log: std::mem::take(log), ..Context::new(dialect) };
        let mut checker = Checker::new(&mut context, Some(self), Access::Any);
        let truths = [("TRUE", true), ("FALSE", false)]
            .into_iter()
            .filter(|(name, _)| !self.has(name) && !self.members.contains(name));
        let bindings: Vec<_> =
            truths.map(|(name, truth)| (name, Binding::Constant(Constant::Truth(truth)))).collect();
        let frame = Frame { bindings: &bindings, outer: None };
        let checked = checker.typed(expr, &Sort::Bool, Env::of(&Scope::default()).with(&frame));
        *log = context.log;
        log.ok(checked)
    }
}

impl Checker<'_> {
    /// An expression of any type, and the condition under which it has no value.
    pub fn value_to_show(&mut self, expr: &ast::Expr, env: Env<'_>) -> Checked<(Datum, Expr)> {
        self.noting_breakdowns(|it| {
            let term = it.term(expr, None, env)?;
            it.settle(term, CollectionKind::Set, env)
        })
    }

    /// The same as a value of a type. Where it does not fit, it has none.
    pub fn value_to_map(
        &mut self,
        expr: &ast::Expr,
        ty: &Type,
        env: Env<'_>,
    ) -> Checked<(Datum, Expr)> {
        self.noting_breakdowns(|it| it.value_of_type(expr, ty, expr.span, env))
    }
}
