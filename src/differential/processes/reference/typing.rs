//! The types that are written, and as much of those of expressions as tells where arithmetic wraps
//! and what a literal is.

use refine_lang::model::BinaryOp;
use refine_lang::syntax::ast::{self, Expr, ExprKind, Link, Mark, Operator, Quantifier, TypeKind};

use super::frame::{Budget, Frame};
use super::scope::{Meaning, Scope, Step, steps_of};
use super::value::{Field, Type, Value, Variant};

/// An `int` takes the type of a range or a bitvector that it meets.
pub fn common(left: Option<Type>, right: Option<Type>) -> Option<Type> {
    match (left, right) {
        (Some(Type::Int(..)), Some(right)) if right.modulus().is_some() => Some(right),
        (Some(Type::Int(..)), _) | (None, Some(Type::Int(..))) => Some(Type::WHOLE),
        (left, right) => left.or(right),
    }
}

pub fn selected(ty: &Type, steps: &[Step]) -> Type {
    let step = |ty: Type, step: &Step| match step {
        Step::Field(name) => ty.field(name).clone(),
        Step::Index(_) => ty.element().carried().clone(),
    };
    steps.iter().fold(ty.carried().clone(), step)
}

impl<'a> Scope<'a> {
    pub fn constant(&self, expr: &'a Expr, context: Option<&Type>) -> Value {
        let value = Frame::for_constants(&Budget::new(usize::MAX)).value(expr, self, context);
        value.expect("a constant does not break down")
    }

    pub fn resolve(&self, ty: &'a ast::Type) -> Type {
        let number = |expr: &'a Expr| self.constant(expr, None).number();
        match &ty.kind {
            TypeKind::Bool => Type::Bool,
            TypeKind::Event => Type::Event(None),
            TypeKind::EventOf(carried) => Type::Event(Some(self.resolve(carried).into())),
            TypeKind::Timer(..) => Type::Timer,
            TypeKind::Named(name) => match self.get(&name.text) {
                Some(Meaning::Type(ty)) => ty.clone(),
                _ if &*name.text == "timer" => Type::Timer,
                _ => panic!("{} is no type", name.text),
            },
            TypeKind::Enum(variants) => {
                Type::Variants(variants.iter().map(|it| self.variant(it)).collect())
            }
            TypeKind::Range(_, high) => Type::Range(number(high) + 1),
            TypeKind::Bitvector(width) => Type::Word(number(width) as u32),
            TypeKind::Int(low, high) => Type::Int(number(low), number(high)),
            TypeKind::Symmetric(count) => Type::Symmetric(number(count)),
            TypeKind::Array { index, element } => {
                Type::Array(self.resolve(index).into(), self.resolve(element).into())
            }
            TypeKind::Collection { kind, capacity, element } => {
                let most = capacity.as_deref().map_or(usize::MAX, |it| number(it) as usize);
                Type::Collection(*kind, most, self.resolve(element).into())
            }
            TypeKind::Elements(_) => panic!("a collection is no type"),
        }
    }

    fn variant(&self, variant: &'a ast::Variant) -> Variant {
        let field = |field: &'a ast::Field| {
            let ty = self.resolve(&field.ty);
            let default = field.default.as_ref().map(|it| self.constant(it, Some(&ty)));
            Field { name: field.name.text.clone(), ty, default }
        };
        Variant {
            name: variant.name.text.clone(),
            fields: variant.fields.iter().map(field).collect(),
        }
    }

    /// None for a literal, which takes the type of its context.
    pub fn type_of(&self, expr: &'a Expr) -> Option<Type> {
        match &expr.kind {
            ExprKind::Number(_) | ExprKind::Collection(_) | ExprKind::Type(_) => None,
            ExprKind::Truth(_) | ExprKind::Name { mark: Mark::Query, .. } => Some(Type::Bool),
            ExprKind::Name { name, indices, .. } => {
                let (meaning, steps) = self.path(name, indices)?;
                Some(selected(&self.type_of_meaning(meaning, &[])?, &steps))
            }
            ExprKind::Call(name, arguments) => match (self.get(&name.text), &*name.text) {
                (Some(meaning), _) => self.type_of_meaning(meaning, arguments),
                (_, "size" | "int" | "min" | "max") => Some(Type::WHOLE),
                (_, "running") => Some(Type::Bool),
                (_, "head") => Some(self.type_of(&arguments[0])?.element().clone()),
                (_, "tail" | "append") => self.type_of(&arguments[0]),
                _ => None,
            },
            ExprKind::Selected(whole, selector) => {
                Some(selected(&self.type_of(whole)?, &steps_of(selector)))
            }
            ExprKind::Labelled(_, inner)
            | ExprKind::Parens(inner)
            | ExprKind::Not(inner)
            | ExprKind::Negate(inner) => self.type_of(inner),
            ExprKind::Typed(_, ty) => Some(self.resolve(ty)),
            ExprKind::Chain(first, links) => self.type_of_chain(first, links),
            ExprKind::If { then, otherwise, .. } => {
                common(self.type_of(then), self.type_of(otherwise))
            }
            ExprKind::Quantified { quantifier: Quantifier::Count, .. } => Some(Type::WHOLE),
            ExprKind::Quantified { .. } => Some(Type::Bool),
        }
    }

    pub fn type_of_meaning(&self, meaning: &Meaning<'a>, arguments: &'a [Expr]) -> Option<Type> {
        match meaning {
            Meaning::Value(_, ty) | Meaning::Constructor(ty) => ty.clone(),
            Meaning::Variable(variable) => Some(variable.ty.clone()),
            Meaning::Argument(argument, scope) => scope.type_of(argument),
            Meaning::Macro(it) => self.within(it, arguments).type_of(&it.body),
            _ => None,
        }
    }

    pub fn type_of_chain(&self, first: &'a Expr, links: &'a [Link]) -> Option<Type> {
        use BinaryOp::*;
        let Some((last, before)) = links.split_last() else { return self.type_of(first) };
        match last.operator {
            Operator::Binary(Eq | Ne | Lt | Le | Gt | Ge) | Operator::In | Operator::Is => {
                Some(Type::Bool)
            }
            _ => common(self.type_of_chain(first, before), self.type_of(&last.operand)),
        }
    }
}
