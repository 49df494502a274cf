//! The left side of an assignment, whose indices need not be constant.

use super::place::{Located, Suffix};
use super::variables::Part;
use super::{Checked, Checker, Env};
use crate::data::{Step, canonical};
use crate::model::BinaryOp::Eq;
use crate::model::{Cause, Datum, Decl, Expr, Role, Time, Type, VarId};
use crate::source::Span;
use crate::syntax::ast::{Place, Selector};

pub struct Target<'a> {
    pub decl: &'a Decl,
    /// The parts of the variable that may be meant, each with when it is.
    pub options: Vec<(Part<'a>, Expr)>,
    /// From such a part to what is assigned.
    pub steps: Vec<Step>,
    pub ty: Type,
}

/// A new value for part of a variable that is no array, or of an innermost element.
pub struct Change<'a> {
    pub unit: Part<'a>,
    when: Expr,
    steps: Vec<Step>,
    value: Datum,
}

impl<'a> Target<'a> {
    /// What assigning `value` does.
    pub fn changes(&self, value: &Datum) -> Vec<Change<'a>> {
        let mut changes = Vec::new();
        for (part, when) in &self.options {
            let size = part.ty.unit().cell_count();
            changes.extend(part.units().enumerate().map(|(at, unit)| Change {
                unit,
                when: when.clone(),
                steps: self.steps.clone(),
                value: match part.ty {
                    Type::Array { .. } => value.slice(unit.ty, at * size..(at + 1) * size),
                    _ => value.clone(),
                },
            }));
        }
        changes
    }
}

impl Change<'_> {
    /// The new value of the unit, if its present one makes no difference.
    pub fn outright(&self) -> Option<&Datum> {
        (self.when.is_true() && self.steps.is_empty()).then_some(&self.value)
    }

    /// Each way in which `present` may lack the part that is assigned.
    pub fn gaps_in(&self, present: &Datum) -> Vec<(Expr, Cause, Datum)> {
        let (mut part, mut gaps) = (present.clone(), Vec::new());
        for step in &self.steps {
            gaps.extend(
                part.lacks(step).map(|(lacks, cause, it)| (self.when.and(&lacks), cause, it)),
            );
            part = part.part(step);
        }
        gaps
    }

    pub fn applied_to(&self, present: &Datum) -> Datum {
        present.with_part(&self.steps, &self.value).or_else(&self.when, present)
    }
}

impl<'a> Checker<'a> {
    pub(super) fn target(
        &mut self,
        place: &Place,
        selectors: &[Selector],
        env: Env<'_>,
    ) -> Checked<Target<'a>> {
        let (span, split) = (place.span, self.split_off_fields(&place.name, env));
        let (name, field) =
            split.as_ref().map_or((&place.name, None), |(head, field)| (head, Some(field)));
        let suffixes: Vec<Suffix<'_>> = (field.map(Suffix::Field).into_iter())
            .chain(Suffix::indices(&place.indices, env))
            .chain(selectors.iter().map(|selector| Suffix::of(selector, env)))
            .collect();
        let Located { decl, indices, ty, rest } = self.locate(name, &suffixes, span, env)?;
        let (ty, steps) = match rest.is_empty() {
            true => (ty.clone(), Vec::new()),
            false => {
                let whole = self.select(Part::of(decl), &indices, Time::Old, span)?;
                self.parts(whole, rest, span).map(|(part, steps)| (part.ty, steps))?
            }
        };
        let mut options = vec![(Part::of(decl), Expr::truth(true))];
        for index in &indices {
            let within = |(part, when): (Part<'a>, Expr)| match part.at(index) {
                Some(element) => vec![(element, when)],
                None => (0..)
                    .zip(part.parts())
                    .map(|(at, it)| (it, when.and(&index.with(Eq, at))))
                    .collect(),
            };
            options = options.into_iter().flat_map(within).collect();
        }
        self.context.terms.charge(options.len() * options[0].0.vars.len(), span)?;
        Ok(Target { decl, options, steps, ty })
    }

    /// The scalars of a new scratch variable.
    pub(super) fn scratch(&mut self, role: Role, ty: &Type, span: Span) -> Checked<Vec<VarId>> {
        self.context.scalars.charge(ty.scalar_count(), span)?;
        Ok(self.context.scratch.add(role, ty, span))
    }

    /// Any value of a type, for an atom. It must await the scalars that come with it.
    pub(super) fn any_value(&mut self, ty: &Type, span: Span) -> Checked<(Datum, Vec<VarId>)> {
        let vars = self.scratch(Role::Nondet, ty, span)?;
        self.context.terms.charge(vars.len(), span)?;
        Ok((canonical(&Datum::variable(ty, &vars, Time::New)), vars))
    }
}
