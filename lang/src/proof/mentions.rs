//! Where a piece of syntax mentions one of some names. A name that is bound again counts too.

use crate::syntax::ast::{Expr, ExprKind, ModuleExpr, ModuleExprKind, Name, Place, Type, TypeKind};

#[derive(Clone, Copy)]
pub struct Mentions<'a>(pub &'a [Name]);

impl Mentions<'_> {
    pub fn in_module(self, expr: &ModuleExpr) -> Option<&Name> {
        use ModuleExprKind::*;
        let own = self.in_heading(expr);
        own.or_else(|| match &expr.kind {
            Use(..) => None,
            Parens(inner) | Next(inner) | Hide(_, inner) | Rename { inner, .. } | For(_, inner) => {
                self.in_module(inner)
            }
            Parallel(parts) => parts.iter().find_map(|part| self.in_module(part)),
            If { then, otherwise, .. } => {
                self.in_module(then).or_else(|| self.in_module(otherwise))
            }
        })
    }

    /// Leaves out the module expressions within.
    pub fn in_heading(self, expr: &ModuleExpr) -> Option<&Name> {
        use ModuleExprKind::*;
        match &expr.kind {
            Use(_, arguments) => self.in_any(arguments),
            Hide(places, _) => self.in_places(places),
            Rename { old, new, .. } => self.in_places(old).or_else(|| self.in_places(new)),
            For(binder, _) => self.in_type(&binder.domain),
            If { condition, .. } => self.in_any([&**condition]),
            Parens(_) | Next(_) | Parallel(_) => None,
        }
    }

    fn in_places(self, places: &[Place]) -> Option<&Name> {
        self.in_any(places.iter().flat_map(|place| &place.indices))
    }

    fn in_any<'e>(self, exprs: impl IntoIterator<Item = &'e Expr>) -> Option<&'e Name> {
        exprs.into_iter().find_map(|expr| self.in_expr(expr))
    }

    pub fn in_expr(self, expr: &Expr) -> Option<&Name> {
        let (name, ty) = match &expr.kind {
            ExprKind::Name { name, .. } | ExprKind::Call(name, _) => (Some(name), None),
            ExprKind::Typed(_, ty) | ExprKind::Type(ty) => (None, Some(&**ty)),
            ExprKind::Quantified { binder, .. } => (None, Some(&binder.domain)),
            _ => (None, None),
        };
        // A dotted name may select a field.
        let is_wanted = |name: &&Name| {
            self.0
                .iter()
                .any(|it| it.text == name.text || name.text.split('.').next() == Some(&it.text))
        };
        let is_within_operands = |ty: &&Type| matches!(ty.kind, TypeKind::Elements(_));
        let in_type = || self.in_type(ty.filter(|ty| !is_within_operands(ty))?);
        name.filter(is_wanted).or_else(in_type).or_else(|| self.in_any(expr.operands()))
    }

    fn in_type(self, ty: &Type) -> Option<&Name> {
        let (exprs, types) = ty.parts();
        match &ty.kind {
            TypeKind::Named(name) => self.0.iter().any(|it| it.text == name.text).then_some(name),
            _ => self.in_any(exprs).or_else(|| types.into_iter().find_map(|ty| self.in_type(ty))),
        }
    }
}
