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
        use ExprKind::*;
        match &expr.kind {
            Number(_) | Truth(_) => None,
            Name { name, indices: operands, .. } | Call(name, operands) => {
                let is_wanted = self.0.iter().any(|wanted| wanted.text == name.text);
                is_wanted.then_some(name).or_else(|| self.in_any(operands))
            }
            Bit(word, index) => self.in_any([&**word, index]),
            Parens(inner) | Not(inner) | Negate(inner) => self.in_expr(inner),
            Typed(value, ty) => self.in_expr(value).or_else(|| self.in_type(ty)),
            Chain(first, links) => {
                self.in_expr(first).or_else(|| self.in_any(links.iter().map(|link| &link.operand)))
            }
            If { condition, then, otherwise } => self.in_any([&**condition, then, otherwise]),
            Quantified { binder, body, .. } => {
                self.in_type(&binder.domain).or_else(|| self.in_expr(body))
            }
        }
    }

    fn in_type(self, ty: &Type) -> Option<&Name> {
        match &ty.kind {
            TypeKind::Bool | TypeKind::Event | TypeKind::Named(_) | TypeKind::Enum(_) => None,
            TypeKind::Range(low, high) => self.in_any([&**low, high]),
            TypeKind::Bitvector(width) => self.in_expr(width),
            TypeKind::Array { index, element } => {
                self.in_type(index).or_else(|| self.in_type(element))
            }
        }
    }
}
