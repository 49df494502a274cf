//! The evaluation of types.

use std::collections::BTreeMap;

use super::env::distinct;
use super::{Checked, Checker, Env};
use crate::diagnostic::{Diagnostic, codes};
use crate::limits;
use crate::model::{Duration, Field, Slot, Sort, Type, Value, Variants};
use crate::source::Span;
use crate::syntax::ast::{self, Name, TypeKind};

fn dimensions(ty: &Type) -> usize {
    if let Type::Array { element, .. } = ty { 1 + dimensions(element) } else { 0 }
}

/// How deep a type is, and how large when each field is written out for each of its variants.
fn measures(ty: &Type) -> (usize, usize) {
    let parts: Vec<(usize, usize)> = ty.parts().into_iter().map(measures).collect();
    let size: usize = match ty {
        Type::Variants(it) => it.slots.iter().flatten().map(|slot| 1 + parts[slot.field].1).sum(),
        Type::Plain(Sort::Enum(names)) => names.len(),
        _ => parts.iter().map(|(_, size)| size).sum(),
    };
    (parts.iter().map(|(depth, _)| 1 + depth).max().unwrap_or(0), 1 + size)
}

pub(super) fn bad_type(span: Span, message: String, help: &str) -> Diagnostic {
    Diagnostic::error(codes::BAD_TYPE, message).label(span, "here").help(help)
}

pub(super) fn unsupported(what: &str, span: Span, way_out: &str) -> Diagnostic {
    let message = format!("`{what}` is not supported: only finite, untimed models are checked");
    Diagnostic::error(codes::UNSUPPORTED, message).label(span, "here").help(way_out)
}

fn named(name: &Name, env: Env<'_>) -> Checked<Type> {
    match (env.find_type(name), &*name.text) {
        (Some(ty), _) => Ok(ty),
        (None, "timer") => Ok(Sort::Timer(None).into()),
        (None, "int" | "nat") => {
            Err(unsupported(&name.text, name.span, "give it bounds, as in `int(0..255)`"))
        }
        (None, "clock") => Err(unsupported("clock", name.span, "use a `timer`, or count rounds")),
        (None, text) => Err(Diagnostic::error(codes::UNKNOWN_TYPE, format!("`{text}` is no type"))
            .label(name.span, "unknown type")
            .suggesting(
                text,
                env.scope.types.names().chain(["bool", "event", "timer"]),
                for_unknown_type(text),
            )),
    }
}

fn for_unknown_type(name: &str) -> String {
    match name {
        "byte" | "short" | "u8" | "u16" | "u32" | "u64" | "usize" | "i8" | "i16" | "i32"
        | "i64" | "Nat" | "Int" | "integer" => {
            "a number has bounds: `int(0..255)` checks them, and `(0..255)` wraps".to_owned()
        }
        "BOOLEAN" | "boolean" => "write `bool`".to_owned(),
        "chan" => "a message is an `event of T`, and `std/channels.rm` has buffers".to_owned(),
        _ => format!("use `bool`, `event` or a range, or define it above: `type {name} : …`"),
    }
}

fn milliseconds(Name { text, span }: &Name) -> Checked<u32> {
    let (digits, unit) = text.split_at(text.find(|it: char| !it.is_ascii_digit()).unwrap_or(0));
    let size = Duration::UNITS.iter().find(|(name, _)| *name == unit).map(|(_, size)| *size);
    size.zip(digits.parse().ok()).and_then(|(size, count)| size.checked_mul(count)).ok_or_else(
        || {
            let help =
                "write a whole number of `ms`, `s`, `min` or `h`, as in `1500ms`, of at most 1000h";
            bad_type(*span, format!("`{text}` is no duration"), help)
        },
    )
}

impl Checker<'_> {
    pub fn ty(&mut self, ty: &ast::Type, env: Env<'_>) -> Checked<Type> {
        let span = ty.span;
        let whole = match &ty.kind {
            TypeKind::Named(name) => return named(name, env),
            TypeKind::Enum(variants) if variants.iter().any(|it| !it.fields.is_empty()) => {
                Type::Variants(self.variants(variants, span, env)?.into())
            }
            TypeKind::Array { index, element } => {
                let index = match self.ty(index, env)? {
                    Type::Plain(
                        sort @ (Sort::Range { .. }
                        | Sort::Enum(_)
                        | Sort::Int { .. }
                        | Sort::Symmetric { .. }),
                    ) => sort,
                    other => {
                        let message = format!("`{other}` cannot index an array");
                        let help = "use a range, an `int`, a `symmetric` type or an enumeration without fields";
                        return Err(bad_type(index.span, message, help));
                    }
                };
                let array = Type::Array { index, element: self.ty(element, env)?.into() };
                limits::DIMENSIONS.check(dimensions(&array), span)?;
                array
            }
            TypeKind::Collection { kind, capacity, element } => {
                let capacity =
                    capacity.as_ref().map_or(Ok(0), |it| self.count(it, "places", env))?;
                limits::ARRAY.check(capacity, span)?;
                let element = self.value_type(element, env)?;
                self.collection_type(*kind, capacity as usize, element, span)?
            }
            TypeKind::EventOf(carried) => Type::Event(self.value_type(carried, env)?.into()),
            _ => return self.sort(ty, env).map(Type::Plain),
        };
        limits::ARRAY.check(whole.scalar_count(), span)?;
        let (depth, size) = measures(&whole);
        limits::TYPE_NESTING.check(depth, span)?;
        limits::TYPE_SIZE.check(size, span)?;
        Ok(whole)
    }

    /// The type of a field, an element or what an event carries.
    pub(super) fn value_type(&mut self, ty: &ast::Type, env: Env<'_>) -> Checked<Type> {
        match self.ty(ty, env)? {
            other if other.is_event() || other.is_timer() => {
                let help = "events and timers are variables of their own, or make up arrays";
                Err(bad_type(ty.span, format!("no value is `{other}`"), help))
            }
            ty => Ok(ty),
        }
    }

    /// A number of `what`, which is at least 1.
    fn count(&mut self, expr: &ast::Expr, what: &str, env: Env<'_>) -> Checked<i128> {
        match self.number(expr, env)? {
            count if count < 1 => Err(bad_type(
                expr.span,
                format!("a type cannot have {count} {what}"),
                "give it at least one",
            )),
            count => Ok(count),
        }
    }

    fn sort(&mut self, ty: &ast::Type, env: Env<'_>) -> Checked<Sort> {
        let span = ty.span;
        Ok(match &ty.kind {
            TypeKind::Bool => Sort::Bool,
            TypeKind::Event => Sort::Event,
            TypeKind::Enum(variants) => self.tag(variants, span)?,
            TypeKind::Range(low, high) => {
                let (low, high) = (self.number(low, env)?, self.number(high, env)?);
                if low != 0 || high < 0 {
                    let message = format!("`({low}..{high})` is no type");
                    let help = "a range runs from 0 upwards, as `(0..3)` does; `int(1..3)` starts anywhere";
                    return Err(bad_type(span, message, help));
                }
                limits::RANGE.check(high.saturating_add(1), span)?;
                Sort::Range { max: high as Value }
            }
            TypeKind::Int(low, high) => {
                int_sort(self.number(low, env)?, self.number(high, env)?, span)?
            }
            TypeKind::Symmetric(count) => {
                let count = self.count(count, "values", env)?;
                limits::RANGE.check(count, span)?;
                Sort::Symmetric { max: count as Value - 1 }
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
            TypeKind::Timer(least, most) => match (milliseconds(least)?, milliseconds(most)?) {
                (least, most) if least <= most => Sort::Timer(Some(Duration { least, most })),
                _ => {
                    return Err(bad_type(
                        span,
                        "this duration is empty".to_owned(),
                        "the least comes first",
                    ));
                }
            },
            _ => {
                return Err(bad_type(
                    span,
                    "this is no type".to_owned(),
                    "write the name of a type",
                ));
            }
        })
    }

    fn tag(&mut self, variants: &[ast::Variant], span: Span) -> Checked<Sort> {
        self.context.terms.charge(variants.len(), span)?;
        let names = distinct(variants.iter().map(|it| &it.name))?;
        let mut names: Vec<String> = names.into_keys().map(Into::into).collect();
        names.sort_unstable();
        Ok(Sort::Enum(names.into()))
    }

    fn variants(
        &mut self,
        written: &[ast::Variant],
        span: Span,
        env: Env<'_>,
    ) -> Checked<Variants> {
        let mut types: BTreeMap<&str, (Type, Span)> = BTreeMap::new();
        for variant in written {
            distinct(variant.fields.iter().map(|field| &field.name))?;
            for ast::Field { name, ty, .. } in &variant.fields {
                if name.text.contains(['.', '/']) {
                    return Err(bad_type(
                        name.span,
                        format!("`{}` is no name for a field", name.text),
                        "leave out `.` and `/`",
                    ));
                }
                let own = self.value_type(ty, env)?;
                self.context.terms.charge(own.scalar_count(), span)?;
                let (first, at) = types.entry(&name.text).or_insert((own.clone(), ty.span));
                if *first != own {
                    return Err(Diagnostic::error(
                        codes::BAD_TYPE,
                        format!("the field `{}` has two types", name.text),
                    )
                    .label(ty.span, format!("here it is `{own}`"))
                    .label(*at, format!("and here `{first}`"))
                    .help("give both one type, or rename one"));
                }
            }
        }
        let mut end = 1;
        let field = |(name, (ty, _)): (&str, (Type, Span))| {
            let start = end;
            end += ty.cell_count();
            Field { name: name.to_owned(), ty, cells: start..end }
        };
        let fields = types.into_iter().map(field).collect();
        let mut variants = Variants {
            tag: self.tag(written, span)?,
            slots: vec![Vec::new(); written.len()],
            fields,
        };
        for ast::Variant { name, fields } in written {
            let tag = variants.tag.value_of_name(&name.text).expect("the tag has every name");
            for ast::Field { name, default, .. } in fields {
                let field = variants.field(&name.text).expect("every field is listed");
                let ty = &variants.fields[field].ty;
                let default =
                    default.as_ref().map(|it| self.constant_of(it, ty, env)).transpose()?;
                variants.slots[tag as usize].push(Slot { field, default });
            }
        }
        Ok(variants)
    }
}

/// `int(low..high)`.
pub(super) fn int_sort(low: i128, high: i128, span: Span) -> Checked<Sort> {
    let (Ok(first), Ok(last), true) = (low.try_into(), high.try_into(), low <= high) else {
        let help = "the least comes first, and each bound has at most 63 bits";
        return Err(bad_type(span, format!("`int({low}..{high})` is no type"), help));
    };
    limits::RANGE.check(high - low + 1, span)?;
    Ok(Sort::Int { low: first, high: last })
}
