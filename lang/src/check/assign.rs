//! The assignments of a command.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::place::{Root, Suffix};
use super::target::Change;
use super::variables::dimension;
use super::{Binding, Checked, Checker, Constant, Env, Frame};
use crate::diagnostic::{Diagnostic, codes};
use crate::model::{
    Assign, Atom, Cause, Datum, Expr, MarkKind, Module, Rhs, Sort, Time, Type, VarId, cells_of,
};
use crate::source::Span;
use crate::syntax::ast::{self, Action, ExprKind, Name};

/// The assignments of one command so far.
pub struct Assigns<'a> {
    module: &'a Module,
    atom: &'a Atom,
    pub list: Vec<Assign>,
    /// The scratch scalars that their `nondet`s await.
    pub awaits: Vec<VarId>,
    /// For each scalar that has been assigned: where in `list`, and where in the text.
    places: FxHashMap<VarId, (usize, Span)>,
    /// For each entry of `list`, whether the text names its cell by constants.
    outright: Vec<bool>,
}

impl Checker<'_> {
    pub(super) fn assign(
        &mut self,
        assign: &ast::Assign,
        binders: &[Name],
        assigns: &mut Assigns<'_>,
        env: Env<'_>,
    ) -> Checked<()> {
        let Some((binder, rest)) = binders.split_first() else {
            return self.assign_part(assign, assigns, env);
        };
        let sort = self.binder_sort(binder, &assign.target, env)?;
        for value in 0..=sort.max() {
            let binding = match sort {
                Sort::Int { .. } | Sort::Symmetric { .. } => {
                    Binding::Constant(Constant::of(&sort.clone().into(), vec![value]))
                }
                _ => Binding::Index(Expr::constant(&sort, value)),
            };
            let bindings = [(&*binder.text, binding)];
            let frame = Frame { bindings: &bindings, outer: env.frame };
            self.deeper(1, binder.span, |c| c.assign(assign, rest, assigns, env.with(&frame)))?;
        }
        Ok(())
    }

    /// The sort of the index that `forall` binds.
    fn binder_sort(&mut self, binder: &Name, target: &ast::Place, env: Env<'_>) -> Checked<Sort> {
        let is_binder = |index: &ast::Expr| matches!(&index.kind, ExprKind::Name { name, .. } if name.text == binder.text);
        let position = target.indices.iter().position(is_binder);
        let before = Suffix::indices(&target.indices[..position.unwrap_or(0)], env);
        let sort = match self.root(&target.name, &before)? {
            Some(Root::Decl(decl, used)) => {
                let mut levels =
                    std::iter::successors(dimension(&decl.ty), |(_, ty)| dimension(ty));
                position.and_then(|position| levels.nth(position - used))
            }
            Some(Root::Family(_)) => None,
            None => return Err(self.unknown(&target.name, env)),
        };
        sort.map(|(sort, _)| sort).ok_or_else(|| {
            let i = &binder.text;
            Diagnostic::error(codes::BAD_INDEX, format!("`{i}` is no index of an array here"))
                .label(target.span, "this is assigned")
                .help(format!("write `forall {i} a'[{i}] := …`, for an array or a bitvector `a`"))
        })
    }

    /// The value that a statement at `span` gives to something of the type.
    pub(super) fn value_of_type(
        &mut self,
        value: &ast::Expr,
        ty: &Type,
        span: Span,
        env: Env<'_>,
    ) -> Checked<Datum> {
        let term = self.term(value, ty.enumeration(), env)?;
        let first_mark = self.marks.len();
        let value = self.datum_of(term, ty)?;
        let misfits = self.marks[first_mark..]
            .iter_mut()
            .filter(|it| matches!(it.kind, MarkKind::Breakdown(..)));
        misfits.for_each(|mark| mark.span = span);
        Ok(value)
    }

    /// What `place!` or `place!(value)` carries.
    pub(super) fn carried(
        &mut self,
        place: &ast::Place,
        ty: &Type,
        value: Option<&ast::Expr>,
        span: Span,
        env: Env<'_>,
    ) -> Checked<Option<Datum>> {
        let name = &place.name.text;
        let (message, help) = match (ty, value) {
            (Type::Plain(Sort::Event), None) => return Ok(None),
            (Type::Event(carried), Some(value)) => {
                return self.value_of_type(value, carried, span, env).map(Some);
            }
            (Type::Plain(Sort::Event), Some(_)) => (
                format!("the event `{name}` has no value"),
                format!("write `{name}!`, or declare it as `event of` a type"),
            ),
            (Type::Event(carried), None) => (
                format!("the event `{name}` needs a value"),
                format!("write `{name}!(…)`, with a `{carried}`"),
            ),
            _ if ty.is_event() => {
                (format!("`{name}` is an array of events"), "give it an index".to_owned())
            }
            _ if self.is_in_process() => {
                (format!("`{name}` is no event"), format!("assign it: `{name} := …`"))
            }
            _ => (format!("`{name}` is no event"), format!("assign it: `{name}' := …`")),
        };
        Err(Diagnostic::error(codes::EVENT_USE, message).label(place.span, "here").help(help))
    }

    fn assign_part(
        &mut self,
        assign: &ast::Assign,
        assigns: &mut Assigns<'_>,
        env: Env<'_>,
    ) -> Checked<()> {
        let ast::Assign { target: place, selectors, action, .. } = assign;
        let (target, span) = (self.target(place, selectors, env)?, place.span);
        let ty = &target.ty;
        let value = match action {
            Action::Set(_) if ty.is_event() => {
                let name = &place.name.text;
                return Err(Diagnostic::error(
                    codes::EVENT_USE,
                    format!("the event `{name}` has no value"),
                )
                .label(span, "here")
                .help(format!("`{name}!` issues it")));
            }
            Action::Set(Some(value)) => self.value_of_type(value, ty, span.to(value.span), env)?,
            Action::Set(None) | Action::IssueIf(None)
                if ty.is_event() != matches!(action, Action::Set(_)) =>
            {
                if let ([(part, _)], [], Some(_)) =
                    (&target.options[..], &target.steps[..], ty.leaf())
                {
                    let mut cells = cells_of(ty, part.vars).into_iter();
                    return cells.try_for_each(|(_, vars)| {
                        assigns.set(vars, Rhs::Nondet, Certainty::Outright, action, span)
                    });
                }
                let (value, vars) = self.any_value(ty, span)?;
                assigns.awaits.extend(vars);
                value
            }
            Action::Issue(value) => {
                let carried = self.carried(place, ty, value.as_ref(), span, env)?;
                for (event, is_meant) in &target.options {
                    let earlier = assigns.value_of(&event.vars[..1], span)?;
                    let again = earlier.map_or(Expr::truth(false), |occurs| occurs.and(is_meant));
                    self.breaks_down(&again, span, Cause::IssuedTwice, None);
                }
                let carried = carried.iter().flat_map(|it| it.cells.iter().cloned());
                Datum::new(ty.clone(), std::iter::once(Expr::truth(true)).chain(carried))
            }
            Action::IssueIf(value) | Action::Set(value) => {
                self.carried(place, ty, None, span, env)?;
                let value = value.as_ref().expect("`nondet` is dealt with above");
                Datum::new(ty.clone(), [self.typed(value, &Sort::Bool, env)?])
            }
        };
        target
            .changes(&value)
            .iter()
            .try_for_each(|change| self.make(change, assigns, action, span))
    }

    /// Where it depends on the state what is assigned, a later assignment overrides an earlier one.
    fn make(
        &mut self,
        change: &Change<'_>,
        assigns: &mut Assigns<'_>,
        action: &Action,
        span: Span,
    ) -> Checked<()> {
        let cells = cells_of(change.unit.ty, change.unit.vars);
        let set = |assigns: &mut Assigns<'_>, values: BTreeMap<usize, &Expr>, certainty| {
            values.into_iter().try_for_each(|(at, value)| {
                assigns.set(cells[at].1, Rhs::Expr(value.clone()), certainty, action, span)
            })
        };
        if let Some(value) = change.outright() {
            return set(assigns, value.cells.iter().enumerate().collect(), Certainty::Outright);
        }
        let mut present = Vec::new();
        for (sort, vars) in &cells {
            present.push(match assigns.value_of(vars, span)? {
                Some(value) => value,
                None if change.unit.ty.is_event() => Expr::constant(sort, 0),
                None => {
                    vars.iter().try_for_each(|&var| self.check_access(var, Time::Old, span))?;
                    Expr::cell(vars, sort, Time::Old)
                }
            });
        }
        let present = Datum::new(change.unit.ty.clone(), present);
        // The old value has the part, but an earlier assignment may have taken it away.
        if change.unit.vars.iter().any(|var| assigns.places.contains_key(var)) {
            for (lacks, cause, value) in change.gaps_in(&present) {
                self.breaks_down(&lacks, span, cause, Some(value));
            }
        }
        let new = change.applied_to(&present);
        let differs =
            |&(at, cell): &(usize, &Expr)| change.unit.ty.is_event() || *cell != present.cells[at];
        set(assigns, new.cells.iter().enumerate().filter(differs).collect(), Certainty::Conditional)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Certainty {
    Outright,
    /// The value takes in what the command has assigned before.
    Conditional,
}

impl<'a> Assigns<'a> {
    pub fn new(module: &'a Module, atom: &'a Atom) -> Self {
        Self {
            module,
            atom,
            list: Vec::new(),
            awaits: Vec::new(),
            places: FxHashMap::default(),
            outright: Vec::new(),
        }
    }

    fn twice(&self, var: VarId, span: Span) -> Diagnostic {
        let decl = &self.module[self.module[var].decl];
        let name = if decl.ty.leaf().is_some() { &self.module[var].name } else { &decl.name };
        Diagnostic::error(codes::ASSIGNED_TWICE, format!("the command sets `{name}` twice"))
            .label(span, "again here")
            .label(self.places[&var].1, "first here")
            .help("a command's assignments happen at once; for a choice, write two commands")
    }

    /// What a cell has been assigned so far.
    fn value_of(&self, cell: &[VarId], span: Span) -> Checked<Option<Expr>> {
        let Some(var) = cell.iter().find(|var| self.places.contains_key(var)) else {
            return Ok(None);
        };
        let earlier = &self.list[self.places[var].0];
        earlier
            .expr()
            .filter(|_| earlier.targets == cell)
            .cloned()
            .map(Some)
            .ok_or_else(|| self.twice(*var, span))
    }

    fn set(
        &mut self,
        cell: &[VarId],
        value: Rhs,
        certainty: Certainty,
        action: &Action,
        span: Span,
    ) -> Checked<()> {
        cell.iter().try_for_each(|&var| self.check_lists(var, action, span))?;
        let assign = Assign { targets: cell.to_vec(), value };
        if self.value_of(cell, span)?.is_none() {
            self.places.extend(cell.iter().map(|&var| (var, (self.list.len(), span))));
            self.list.push(assign);
            self.outright.push(certainty == Certainty::Outright);
            return Ok(());
        }
        let at = self.places[&cell[0]].0;
        if certainty == Certainty::Outright && std::mem::replace(&mut self.outright[at], true) {
            return Err(self.twice(cell[0], span));
        }
        self.list[at] = assign;
        Ok(())
    }

    fn check_lists(&self, var: VarId, action: &Action, span: Span) -> Checked<()> {
        let name = self.module.name_in_text(var);
        let lacks = |code, verb: &str| {
            Err(Diagnostic::error(code, format!("the atom does not {verb} `{name}`"))
                .label(span, "set here")
                .label(self.atom.span, "in this atom")
                .help(format!("add `{name}` to `{verb}s`")))
        };
        if self.atom.controls.binary_search(&var).is_err() {
            return lacks(codes::NOT_CONTROLLED, "control");
        }
        if matches!(action, Action::Issue(_)) && !self.atom.reads(var) {
            return lacks(codes::NOT_READ, "read");
        }
        Ok(())
    }
}
