//! The step of one atom.

use refine_lang::model::AtomKind;
use refine_lang::syntax::ast::{self, Action, Assign, Command, Guard, Name, Place};

use super::evaluate::Binding;
use super::frame::{Fallible, Frame};
use super::scope::{Meaning, Scope, Step, steps_of};
use super::statement::{World, and_then};
use super::value::{Type, Value};

/// An atom, with the slots of its lists.
pub struct WiredAtom<'a> {
    atom: &'a ast::Atom,
    pub controls: Vec<(usize, Type)>,
    pub reads: Vec<usize>,
    pub awaits: Vec<usize>,
}

impl<'a> WiredAtom<'a> {
    pub fn new(atom: &'a ast::Atom, frame: &Frame, scope: &Scope<'a>) -> Self {
        let typed = |places: &'a [Place]| -> Vec<(usize, Type)> {
            let located = places.iter().map(|it| frame.locate(it, &[], scope).unwrap());
            let units = located.flat_map(|it| it.units.map(move |at| (at, it.ty.unit().clone())));
            units.map(|(at, ty)| (frame.wiring[at], ty)).collect()
        };
        let slots = |places: &'a [Place]| typed(places).into_iter().map(|it| it.0).collect();
        Self {
            atom,
            controls: typed(&atom.controls),
            reads: slots(&atom.reads),
            awaits: slots(&atom.awaits),
        }
    }

    /// Before round 0 the frame has no old values.
    pub fn step(&self, frame: &Frame, scope: &Scope<'a>, world: &World) -> Vec<World> {
        let is_first = frame.old.is_empty();
        let commands: &'a [Command] = match &self.atom.init {
            None if is_first => &[],
            Some(init) if is_first && !init.is_empty() => init,
            _ => &self.atom.update,
        };
        let enabled = |is_default: bool| -> Vec<World> {
            let section = commands.iter();
            let section = section.filter(|it| matches!(it.guard, Guard::Default(_)) == is_default);
            let outcomes = section.flat_map(|command| {
                let cases = frame.all_cases(&command.binders, Binding::Each, scope).into_iter();
                cases.map(move |scope| perform(command, frame, &scope?, world))
            });
            outcomes.flat_map(|it| world.or_broken(it)).collect()
        };
        let mut worlds = enabled(false);
        if worlds.is_empty() {
            worlds = enabled(true);
        }
        if worlds.is_empty() || !is_first && self.may_sleep(frame) {
            worlds.push(world.clone());
        }
        for (slot, ty) in &self.controls {
            let is_settled = match ty {
                Type::Event(_) => true,
                Type::Timer if is_first => true,
                _ => !is_first && self.reads.contains(slot),
            };
            worlds = and_then(worlds, |world| match is_settled || world.touched.contains(slot) {
                true => vec![world],
                false => world.with_any(*slot, frame.budget.values(ty)),
            });
        }
        worlds
    }

    fn may_sleep(&self, frame: &Frame) -> bool {
        let mut triggers = self.reads.iter().filter(|slot| self.awaits.contains(slot));
        match self.atom.kind {
            AtomKind::Plain => false,
            AtomKind::Lazy => true,
            AtomKind::Event => triggers.all(|&slot| frame.old[slot] == frame.new[slot]),
        }
    }
}

impl World {
    pub fn with_any(&self, slot: usize, values: Vec<Value>) -> Vec<World> {
        let with = |value: Value| {
            let mut world = self.clone();
            world.new[slot] = value;
            world
        };
        values.into_iter().map(with).collect()
    }
}

/// Nothing if the command is not enabled.
fn perform<'a>(
    command: &'a Command,
    frame: &Frame,
    scope: &Scope<'a>,
    world: &World,
) -> Fallible<Vec<World>> {
    if let Guard::When(guard) = &command.guard
        && !frame.truth(guard, scope)?
    {
        return Ok(Vec::new());
    }
    let mut worlds = vec![world.clone()];
    for assign in &command.assigns {
        for scope in each_index(assign, scope) {
            worlds = and_then(worlds, |it| it.or_broken(carry_out(assign, frame, &scope, &it)));
        }
    }
    Ok(worlds)
}

/// The scopes of `forall i a'[i] := …`.
fn each_index<'a>(assign: &'a Assign, scope: &Scope<'a>) -> Vec<Scope<'a>> {
    let Some(Meaning::Variable(variable)) = scope.get(&assign.target.name.text) else {
        return vec![scope.clone()];
    };
    let (mut scopes, mut ty) = (vec![scope.clone()], &variable.ty);
    for index in &assign.target.indices {
        let is_it = |name: &&Name| index.bare_name().is_some_and(|it| it.text == name.text);
        if let (Some(name), Type::Array(index, _)) = (assign.binders.iter().find(is_it), ty) {
            let meanings =
                index.values().into_iter().map(|it| Meaning::Value(it, Some((**index).clone())));
            let bound = meanings
                .flat_map(|it| scopes.iter().map(move |scope| scope.with(name, it.clone())));
            scopes = bound.collect();
        }
        ty = ty.element();
    }
    scopes
}

fn carry_out<'a>(
    assign: &'a Assign,
    frame: &Frame,
    scope: &Scope<'a>,
    world: &World,
) -> Fallible<Vec<World>> {
    let target = &assign.target;
    match &assign.action {
        Action::Set(value) => {
            let steps: Vec<Step> = assign.selectors.iter().flat_map(steps_of).collect();
            frame.assign((target, &steps), value.as_ref(), scope, world)
        }
        _ if frame.old.is_empty() => Ok(vec![world.clone()]),
        Action::Issue(value) => frame.issue(target, value.as_ref(), scope, world),
        Action::IssueIf(Some(condition)) => match frame.truth(condition, scope)? {
            true => frame.issue(target, None, scope, world),
            false => Ok(vec![world.clone()]),
        },
        Action::IssueIf(None) => {
            let (slot, ty) = frame.slot(target, scope)?;
            Ok(world.with_any(slot, frame.budget.values(&ty)))
        }
    }
}
