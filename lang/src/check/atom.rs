//! The commands of an atom.

use rustc_hash::FxHashMap;

use super::literal::constant;
use super::place::{Index, Root, dimension, whole_array};
use super::{Binding, Checked, Checker, Env, Frame};
use crate::diagnostic::{Diagnostic, codes};
use crate::model::{Assign, Atom, Command, Expr, Guard, Module, Rhs, Sort, Type, VarId};
use crate::source::Span;
use crate::syntax::ast::{self, Action, ExprKind, Name};

/// The assignments of one command so far.
struct Assigns<'a> {
    module: &'a Module,
    atom: &'a Atom,
    list: Vec<Assign>,
    places: FxHashMap<VarId, Span>,
}

impl Checker<'_> {
    /// Checks a section, logging an error for each guard or assignment that has one.
    pub(super) fn section(
        &mut self,
        commands: &[ast::Command],
        module: &Module,
        atom: &Atom,
        env: Env<'_>,
    ) -> Vec<Command> {
        let mut default = None;
        let mut checked = Vec::with_capacity(commands.len());
        for command in commands {
            let guard = match &command.guard {
                ast::Guard::When(guard) => self.typed(guard, &Sort::Bool, env).map(Guard::When),
                ast::Guard::Default(span) => match default.replace(*span) {
                    None => Ok(Guard::Default),
                    Some(first) => Err(two_defaults(*span, first)),
                },
            };
            let guard = self.context.log.ok(guard);
            let mut assigns =
                Assigns { module, atom, list: Vec::new(), places: FxHashMap::default() };
            let is_off = guard == Some(Guard::When(Expr::truth(false)));
            for assign in &command.assigns {
                if self.context.log.should_stop() {
                    break;
                }
                let result = self
                    .moot_if(is_off, |it| it.assign(assign, &assign.binders, &mut assigns, env));
                self.context.log.ok(result);
            }
            if self.context.log.should_stop() {
                break;
            }
            let label = command.label.as_ref().map(|label| label.text.clone());
            let (assigns, span) = (assigns.list, command.span);
            checked.extend(guard.map(|guard| Command { label, guard, assigns, span }));
        }
        checked
    }

    fn assign(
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
            let bindings = [(&*binder.text, Binding::Index(constant(&sort, value)))];
            let frame = Frame { bindings: &bindings, outer: env.frame };
            self.deeper(1, binder.span, |c| c.assign(assign, rest, assigns, env.with(&frame)))?;
        }
        Ok(())
    }

    /// The sort of the index that `forall` binds.
    fn binder_sort(&mut self, binder: &Name, target: &ast::Place, env: Env<'_>) -> Checked<Sort> {
        let is_binder = |index: &ast::Expr| matches!(&index.kind, ExprKind::Name { name, .. } if name.text == binder.text);
        let position = target.indices.iter().position(is_binder);
        let before = &target.indices[..position.unwrap_or(0)];
        let before: Vec<Index<'_>> = before.iter().map(|index| (index, env)).collect();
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

    fn assign_part(
        &mut self,
        assign: &ast::Assign,
        assigns: &mut Assigns<'_>,
        env: Env<'_>,
    ) -> Checked<()> {
        let (name, span) = (&assign.target.name.text, assign.target.span);
        let part = self.part(&assign.target, env)?;
        self.context.terms.charge(part.vars.len(), span)?;
        let is_event = *part.ty.leaf() == Sort::Event;
        if is_event == matches!(assign.action, Action::Set(_)) {
            let (message, help) = if is_event {
                (format!("the event `{name}` has no value"), format!("`{name}!` issues it"))
            } else {
                (format!("`{name}` is no event"), format!("assign it: `{name}' := …`"))
            };
            return Err(Diagnostic::error(codes::EVENT_USE, message)
                .label(span, "here")
                .help(help));
        }
        part.vars.iter().try_for_each(|&var| assigns.claim(var, &assign.action, span))?;
        let value = match (&assign.action, part.ty) {
            (Action::Set(None) | Action::IssueIf(None), ty) => {
                let size = if let Sort::Word { width } = ty.leaf() { *width as usize } else { 1 };
                let any = |vars: &[VarId]| Assign { targets: vars.to_vec(), value: Rhs::Nondet };
                assigns.list.extend(part.vars.chunks(size).map(any));
                return Ok(());
            }
            (_, Type::Array { .. }) => return Err(whole_array(span)),
            (Action::Issue, _) => Expr::truth(true),
            (Action::IssueIf(Some(value)), _) => self.typed(value, &Sort::Bool, env)?,
            (Action::Set(Some(value)), Type::Plain(sort)) => self.typed(value, sort, env)?,
        };
        assigns.list.push(Assign { targets: part.vars.to_vec(), value: Rhs::Expr(value) });
        Ok(())
    }
}

impl Assigns<'_> {
    fn claim(&mut self, var: VarId, action: &Action, span: Span) -> Checked<()> {
        let name = &self.module[var].name;
        let lacks = |code, verb: &str| {
            Err(Diagnostic::error(code, format!("the atom does not {verb} `{name}`"))
                .label(span, "set here")
                .label(self.atom.span, "in this atom")
                .help(format!("add `{name}` to `{verb}s`")))
        };
        if self.atom.controls.binary_search(&var).is_err() {
            return lacks(codes::NOT_CONTROLLED, "control");
        }
        if matches!(action, Action::Issue) && !self.atom.reads(var) {
            return lacks(codes::NOT_READ, "read");
        }
        let Some(first) = self.places.insert(var, span) else { return Ok(()) };
        Err(Diagnostic::error(codes::ASSIGNED_TWICE, format!("the command sets `{name}` twice"))
            .label(span, "again here")
            .label(first, "first here")
            .help("a command's assignments happen at once; for a choice, write two commands"))
    }
}

fn two_defaults(second: Span, first: Span) -> Diagnostic {
    Diagnostic::error(codes::TWO_DEFAULTS, "a section has two `default` commands")
        .label(second, "again here")
        .label(first, "first here")
        .help("keep one, or write their guard out")
}
