//! The evaluation of types, and of the domains of binders.

use super::env::distinct;
use super::{Checked, Checker, Constant, Env};
use crate::diagnostic::{Diagnostic, codes};
use crate::limits;
use crate::model::{Sort, Type, Value};
use crate::source::Span;
use crate::syntax::ast::{self, Name, TypeKind};

/// How many scalars a variable of the type has.
pub fn scalar_count(ty: &Type) -> u128 {
    match ty {
        Type::Plain(Sort::Word { width }) => (*width).into(),
        Type::Plain(_) => 1,
        Type::Array { index, element } => (u128::from(index.max()) + 1) * scalar_count(element),
    }
}

fn dimensions(ty: &Type) -> usize {
    match ty {
        Type::Plain(_) => 0,
        Type::Array { element, .. } => 1 + dimensions(element),
    }
}

fn bad_type(span: Span, message: String, help: &str) -> Diagnostic {
    Diagnostic::error(codes::BAD_TYPE, message).label(span, "here").help(help)
}

pub(super) fn unsupported(what: &str, span: Span, way_out: &str) -> Diagnostic {
    let message = format!("`{what}` is not supported: only finite, untimed models are checked");
    Diagnostic::error(codes::UNSUPPORTED, message).label(span, "here").help(way_out)
}

fn named(name: &Name, env: Env<'_>) -> Checked<Type> {
    match (env.scope.types.get(&name.text), &*name.text) {
        (Some(entry), _) => Ok(entry.value.clone()),
        (None, "int" | "nat") => Err(unsupported(
            &name.text,
            name.span,
            "use a range such as `(0..255)`, or a bitvector",
        )),
        (None, "clock") => Err(unsupported("clock", name.span, "count rounds in a range instead")),
        (None, text) => Err(Diagnostic::error(codes::UNKNOWN_TYPE, format!("`{text}` is no type"))
            .label(name.span, "unknown type")
            .suggesting(
                text,
                env.scope.types.names().chain(["bool", "event"]),
                format!("use `bool`, `event` or a range, or define it above: `type {text} : …`"),
            )),
    }
}

impl Checker<'_> {
    pub fn ty(&mut self, ty: &ast::Type, env: Env<'_>) -> Checked<Type> {
        let span = ty.span;
        Ok(Type::Plain(match &ty.kind {
            TypeKind::Bool => Sort::Bool,
            TypeKind::Event => Sort::Event,
            TypeKind::Named(name) => return named(name, env),
            TypeKind::Enum(names) => {
                self.context.terms.charge(names.len(), span)?;
                let mut names: Vec<String> = distinct(names)?.into_keys().map(Into::into).collect();
                names.sort_unstable();
                Sort::Enum(names.into())
            }
            TypeKind::Range(low, high) => {
                let (low, high) = (self.number(low, env)?, self.number(high, env)?);
                if low != 0 || high < 0 {
                    let message = format!("`({low}..{high})` is no type");
                    return Err(bad_type(span, message, "a range runs from 0 upwards: `(0..3)`"));
                }
                limits::RANGE.check(high.saturating_add(1), span)?;
                Sort::Range { max: high as Value }
            }
            TypeKind::Bitvector(width) => {
                let width = self.number(width, env)?;
                if width < 1 {
                    let message = format!("a bitvector cannot have {width} bits");
                    return Err(bad_type(span, message, "give it at least one"));
                }
                limits::WORD.check(width, span)?;
                Sort::Word { width: width as u32 }
            }
            TypeKind::Array { index, element } => {
                let index = match self.ty(index, env)? {
                    Type::Plain(sort @ (Sort::Range { .. } | Sort::Enum(_))) => sort,
                    other => {
                        let message = format!("`{other}` cannot index an array");
                        return Err(bad_type(index.span, message, "use a range or an enumeration"));
                    }
                };
                let array = Type::Array { index, element: self.ty(element, env)?.into() };
                limits::DIMENSIONS.check(dimensions(&array), span)?;
                limits::ARRAY.check(scalar_count(&array), span)?;
                return Ok(array);
            }
        }))
    }

    /// The values that a binder takes. A range may start anywhere, and may be empty.
    pub fn domain(
        &mut self,
        domain: &ast::Type,
        env: Env<'_>,
    ) -> Checked<Box<dyn Iterator<Item = Constant>>> {
        let span = domain.span;
        let (low, high) = match &domain.kind {
            TypeKind::Range(low, high) => (self.number(low, env)?, self.number(high, env)?),
            _ => match self.ty(domain, env)? {
                Type::Plain(Sort::Bool) => {
                    return Ok(Box::new([false, true].map(Constant::Truth).into_iter()));
                }
                Type::Plain(Sort::Enum(names)) => {
                    let count = names.len();
                    self.context.terms.charge(count, span)?;
                    let member = move |at: usize| Constant::Member(names[at].as_str().into());
                    return Ok(Box::new((0..count).map(member)));
                }
                Type::Plain(sort @ (Sort::Range { .. } | Sort::Word { .. })) => {
                    (0, sort.max().into())
                }
                other => {
                    let message = format!("`{other}` has no values to go through");
                    return Err(bad_type(span, message, "use a range or an enumeration"));
                }
            },
        };
        *self.context.ranges.entry(span).or_default() |= low <= high;
        self.context.terms.charge(high.saturating_sub(low).saturating_add(1).max(0), span)?;
        Ok(Box::new((low..=high).map(Constant::Number)))
    }
}
