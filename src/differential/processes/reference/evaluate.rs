//! Expressions, and the places that they name.

use std::ops::Range;

use refine_lang::model::CollectionKind;
use refine_lang::source::Span;
use refine_lang::syntax::ast::{Binder, Expr, ExprKind, Mark, Name, Place, Quantifier, TypeKind};

use super::frame::{Cause, Fallible, Frame, Reader, every};
use super::scope::{Meaning, Owner, Scope, Step, Variable, steps_of};
use super::typing::selected;
use super::value::{Type, Value};

/// Whole innermost elements of a variable, and the steps that lead into the one that it then is.
pub struct Location<'a> {
    pub ty: Type,
    /// Positions in [`Frame::wiring`].
    pub units: Range<usize>,
    pub inner: Vec<Step<'a>>,
}

/// A binder that stands for each value of a range or a bitvector is a plain number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    Each,
    Any,
}

fn fitting(value: Value, ty: &Type, span: Span) -> Fallible<Value> {
    if ty.holds(&value) { Ok(value) } else { Err(Cause::Misfit.at(span)) }
}

pub fn wrapped(number: i64, ty: Option<&Type>) -> Value {
    Value::Number(ty.and_then(Type::modulus).map_or(number, |modulus| number.rem_euclid(modulus)))
}

impl<'a> Frame<'_> {
    pub fn truth(&self, expr: &'a Expr, scope: &Scope<'a>) -> Fallible<bool> {
        Ok(self.value(expr, scope, Some(&Type::Bool))?.is_true())
    }

    /// A condition that is not written is true.
    pub fn permits(&self, condition: &'a Option<Expr>, scope: &Scope<'a>) -> Fallible<bool> {
        condition.as_ref().map_or(Ok(true), |it| self.truth(it, scope))
    }

    /// What is assigned, sent, or made a field or an element.
    pub fn stored(&self, expr: &'a Expr, scope: &Scope<'a>, ty: &Type) -> Fallible<Value> {
        fitting(self.value(expr, scope, Some(ty))?, ty, expr.span)
    }

    pub fn value(
        &self,
        expr: &'a Expr,
        scope: &Scope<'a>,
        context: Option<&Type>,
    ) -> Fallible<Value> {
        let own_type = || scope.type_of(expr).or(context.cloned());
        self.budget.spend(1);
        Ok(match &expr.kind {
            ExprKind::Number(n) if context == Some(&Type::Bool) => Value::Truth(*n != Some(0)),
            ExprKind::Number(n) => Value::Number(n.unwrap() as i64),
            ExprKind::Truth(truth) => Value::Truth(*truth),
            ExprKind::Name { name, mark, indices } => match scope.path(name, indices) {
                Some((Meaning::Variable(it), steps)) => {
                    self.read(it, *mark, &steps, scope, expr.span)?
                }
                Some((meaning, steps)) if !steps.is_empty() => {
                    let whole = self.meant(meaning, name, &[], scope, None)?;
                    let ty = scope.type_of_meaning(meaning, &[]).unwrap();
                    self.select(whole, &ty, &steps, scope, expr.span)?
                }
                Some((meaning, _)) => self.meant(meaning, name, &[], scope, context)?,
                None if &*name.text == "empty" => Value::Items([].into()),
                None => self.construct(name, &[], scope, context)?,
            },
            ExprKind::Call(name, arguments) => match scope.get(&name.text) {
                Some(meaning) => self.meant(meaning, name, arguments, scope, context)?,
                None => self.built_in(name, arguments, scope, context)?,
            },
            ExprKind::Selected(whole, selector) => {
                let (value, ty) = (self.value(whole, scope, None)?, scope.type_of(whole).unwrap());
                self.select(value, &ty, &steps_of(selector), scope, expr.span)?
            }
            ExprKind::Collection(items) => {
                let ty = context.expect("a literal has a context");
                let items = every(items.iter().map(|it| self.stored(it, scope, ty.element())))?;
                match ty {
                    Type::Collection(kind, ..) => Value::collection(*kind, items),
                    _ => Value::Items(items.into()),
                }
            }
            ExprKind::Parens(inner) | ExprKind::Labelled(_, inner) => {
                self.value(inner, scope, context)?
            }
            ExprKind::Typed(inner, ty) => {
                let ty = scope.resolve(ty);
                match ty.modulus() {
                    Some(_) => wrapped(self.value(inner, scope, Some(&ty))?.number(), Some(&ty)),
                    None => self.stored(inner, scope, &ty)?,
                }
            }
            ExprKind::Not(inner) => match self.value(inner, scope, context)? {
                Value::Number(word) => wrapped(!word, own_type().as_ref()),
                truth => Value::Truth(!truth.is_true()),
            },
            ExprKind::Negate(inner) => {
                wrapped(-self.value(inner, scope, context)?.number(), own_type().as_ref())
            }
            ExprKind::Chain(first, links) => self.chain(first, links, scope, context)?,
            ExprKind::If { condition, then, otherwise } => {
                let branch = if self.truth(condition, scope)? { then } else { otherwise };
                self.value(branch, scope, own_type().as_ref())?
            }
            ExprKind::Quantified { quantifier, binder, body } => {
                let truths = every(
                    self.cases(binder, Binding::Each, scope)?.iter().map(|it| self.truth(body, it)),
                )?;
                match quantifier {
                    Quantifier::Forall => Value::Truth(!truths.contains(&false)),
                    Quantifier::Exists => Value::Truth(truths.contains(&true)),
                    Quantifier::Count => Value::Number(truths.into_iter().map(i64::from).sum()),
                }
            }
            ExprKind::Type(_) => panic!("a type is no value"),
        })
    }

    /// The scope for each value of a binder, in the order of `for`.
    pub fn cases(
        &self,
        binder: &'a Binder,
        kind: Binding,
        scope: &Scope<'a>,
    ) -> Fallible<Vec<Scope<'a>>> {
        let domain = &binder.domain;
        let (ty, collection) = match &domain.kind {
            TypeKind::Range(low, high) => {
                let bound = |it: &'a Expr| scope.constant(it, None).number();
                (Type::Int(bound(low), bound(high)), None)
            }
            TypeKind::Elements(it) => {
                let numbers =
                    || Type::Collection(CollectionKind::List, usize::MAX, Type::WHOLE.into());
                let ty = scope.type_of(it).unwrap_or_else(numbers);
                (ty.clone(), Some(self.value(it, scope, Some(&ty))?))
            }
            TypeKind::Named(name) => match scope.path(name, &[]).expect("a domain is declared") {
                (Meaning::Type(ty), _) => (ty.clone(), None),
                _ => {
                    let (name, scope): (Expr, Scope) = (name.as_expr(), scope.clone());
                    (scope.type_of(&name).unwrap(), Some(self.value(&name, &scope, None)?))
                }
            },
            _ => (scope.resolve(domain), None),
        };
        let (values, ty) = match &collection {
            None if kind == Binding::Each && ty.modulus().is_some() => {
                (self.budget.values(&ty), &Type::WHOLE)
            }
            None => (self.budget.values(&ty), &ty),
            Some(collection) => {
                let items = collection.items();
                let firsts = (0..items.len()).filter(|&at| !items[..at].contains(&items[at]));
                (firsts.map(|at| items[at].clone()).collect(), ty.element())
            }
        };
        let bind = |value: Value| scope.with(&binder.name, Meaning::Value(value, Some(ty.clone())));
        Ok(values.into_iter().map(bind).collect())
    }

    /// The same for several binders. A later domain may break down for some earlier values only.
    pub fn all_cases(
        &self,
        binders: &'a [Binder],
        kind: Binding,
        scope: &Scope<'a>,
    ) -> Vec<Fallible<Scope<'a>>> {
        let Some((first, rest)) = binders.split_first() else { return vec![Ok(scope.clone())] };
        match self.cases(first, kind, scope) {
            Ok(cases) => cases.iter().flat_map(|it| self.all_cases(rest, kind, it)).collect(),
            Err(mishaps) => vec![Err(mishaps)],
        }
    }

    fn meant(
        &self,
        meaning: &Meaning<'a>,
        name: &'a Name,
        arguments: &'a [Expr],
        scope: &Scope<'a>,
        context: Option<&Type>,
    ) -> Fallible<Value> {
        match meaning {
            Meaning::Value(value, _) => Ok(value.clone()),
            Meaning::Argument(argument, scope) => self.value(argument, scope, context),
            Meaning::Macro(it) => self.value(&it.body, &scope.within(it, arguments), context),
            Meaning::Constructor(ty) => {
                self.construct(name, arguments, scope, ty.as_ref().or(context))
            }
            _ => panic!("{} is no value", name.text),
        }
    }

    fn construct(
        &self,
        name: &'a Name,
        arguments: &'a [Expr],
        scope: &Scope<'a>,
        ty: Option<&Type>,
    ) -> Fallible<Value> {
        let variant = ty.into_iter().flat_map(Type::variants).find(|it| it.name == name.text);
        assert!(variant.is_some() || arguments.is_empty(), "{} is not known", name.text);
        let fields =
            variant.into_iter().flat_map(|it| &it.fields).enumerate().map(|(at, field)| {
                let argument = arguments.iter().enumerate().find(|(position, it)| match &it.kind {
                    ExprKind::Labelled(label, _) => label.text == field.name,
                    _ => *position == at,
                });
                let value = match argument {
                    Some((_, argument)) => self.stored(argument, scope, &field.ty)?,
                    None => field.default.clone().expect("a field that is left out has a default"),
                };
                Ok((field.name.clone(), value))
            });
        Ok(Value::variant(&name.text, every(fields)?))
    }

    fn built_in(
        &self,
        name: &'a Name,
        arguments: &'a [Expr],
        scope: &Scope<'a>,
        context: Option<&Type>,
    ) -> Fallible<Value> {
        let number = |at: usize| self.value(&arguments[at], scope, None).map(|it| it.number());
        let list = || self.value(&arguments[0], scope, context);
        Ok(match &*name.text {
            "int" => Value::Number(number(0)?),
            "min" => Value::Number(number(0)?.min(number(1)?)),
            "max" => Value::Number(number(0)?.max(number(1)?)),
            "running" => self.value(&arguments[0], scope, None)?,
            "size" => Value::Number(self.value(&arguments[0], scope, None)?.items().len() as i64),
            "head" | "tail" => match list()?.items().split_first() {
                None => return Err(Cause::EmptyList.at(name.span)),
                Some((head, _)) if &*name.text == "head" => head.clone(),
                Some((_, tail)) => Value::Items(tail.into()),
            },
            "append" => {
                let ty = scope.type_of(&arguments[0]).or(context.cloned()).unwrap();
                let mut items = list()?.items().to_vec();
                items.push(self.stored(&arguments[1], scope, ty.element())?);
                Value::collection(CollectionKind::List, items)
            }
            _ => self.construct(name, arguments, scope, context)?,
        })
    }

    fn read(
        &self,
        variable: &Variable,
        mark: Mark,
        steps: &[Step<'a>],
        scope: &Scope<'a>,
        span: Span,
    ) -> Fallible<Value> {
        let is_new = match self.reader {
            Reader::Atom => mark != Mark::None,
            Reader::Actor => variable.owner != Owner::Other,
            Reader::Bystander => variable.owner == Owner::This,
        };
        let state = if is_new { self.new } else { self.old };
        let Location { ty, units, inner } = self.narrow(variable, steps, scope)?;
        match ty.join(&mut self.wiring[units].iter().map(|&slot| state[slot].clone())) {
            value if mark == Mark::Query => Ok(Value::Truth(value != Value::Absent)),
            Value::Absent => Err(Cause::NoEvent.at(span)),
            value => self.select(value, ty.carried(), &inner, scope, span),
        }
    }

    pub fn locate(
        &self,
        place: &'a Place,
        more: &[Step<'a>],
        scope: &Scope<'a>,
    ) -> Fallible<Location<'a>> {
        let Some((Meaning::Variable(variable), steps)) = scope.path(&place.name, &place.indices)
        else {
            panic!("{} is no variable", place.name.text)
        };
        self.narrow(variable, &[&steps, more].concat(), scope)
    }

    fn narrow(
        &self,
        variable: &Variable,
        steps: &[Step<'a>],
        scope: &Scope<'a>,
    ) -> Fallible<Location<'a>> {
        let (mut ty, mut first, mut steps) = (&variable.ty, variable.first, steps);
        while let (Type::Array(index, element), [Step::Index(at), rest @ ..]) = (ty, steps) {
            first += self.position(index, at, scope)? * element.unit_count();
            (ty, steps) = (element, rest);
        }
        Ok(Location {
            ty: ty.clone(),
            units: first..first + ty.unit_count(),
            inner: steps.to_vec(),
        })
    }

    fn position(&self, ty: &Type, index: &'a Expr, scope: &Scope<'a>) -> Fallible<usize> {
        let position = ty.position(&self.value(index, scope, Some(ty))?);
        position.ok_or_else(|| Cause::NoElement.at(index.span))
    }

    /// Which field, element or bit of `whole` a step leads to.
    fn part(
        &self,
        whole: &Value,
        ty: &Type,
        step: Step<'a>,
        scope: &Scope<'a>,
        span: Span,
    ) -> Fallible<usize> {
        match (step, ty, whole) {
            (Step::Field(name), _, Value::Variant(_, fields)) => {
                fields.iter().position(|it| *it.0 == *name).ok_or_else(|| Cause::NoField.at(span))
            }
            (Step::Field(name), ..) => panic!("{whole} cannot have a field {name}"),
            (Step::Index(at), Type::Array(index, _), _) => self.position(index, at, scope),
            (Step::Index(at), Type::Word(width), _) => {
                self.position(&Type::Int(0, i64::from(*width) - 1), at, scope)
            }
            (Step::Index(at), ..) => {
                self.position(&Type::Int(0, whole.items().len() as i64 - 1), at, scope)
            }
        }
    }

    pub fn select(
        &self,
        whole: Value,
        ty: &Type,
        steps: &[Step<'a>],
        scope: &Scope<'a>,
        span: Span,
    ) -> Fallible<Value> {
        let Some((&step, rest)) = steps.split_first() else { return Ok(whole) };
        let part = part_of(&whole, self.part(&whole, ty, step, scope, span)?);
        self.select(part, &selected(ty, &[step]), rest, scope, span)
    }

    /// `whole`, with `value` in the place that the steps lead to.
    pub fn replace(
        &self,
        (whole, ty): (&Value, &Type),
        steps: &[Step<'a>],
        value: Value,
        scope: &Scope<'a>,
        span: Span,
    ) -> Fallible<Value> {
        let Some((&step, rest)) = steps.split_first() else { return Ok(value) };
        let at = self.part(whole, ty, step, scope, span)?;
        let part = (&part_of(whole, at), &selected(ty, &[step]));
        let part = self.replace(part, rest, value, scope, span)?;
        Ok(match whole {
            Value::Number(word) => Value::Number(word & !(1 << at) | part.number() << at),
            Value::Variant(name, fields) => {
                let mut fields = fields.to_vec();
                fields[at].1 = part;
                Value::variant(name, fields)
            }
            _ => {
                let mut items = whole.items().to_vec();
                items[at] = part;
                Value::Items(items.into())
            }
        })
    }
}

fn part_of(whole: &Value, at: usize) -> Value {
    match whole {
        Value::Number(word) => Value::Truth(word >> at & 1 == 1),
        Value::Variant(_, fields) => fields[at].1.clone(),
        _ => whole.items()[at].clone(),
    }
}
