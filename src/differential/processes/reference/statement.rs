//! Actions, handlers and statements: each takes a world to all those that it can lead to.

use refine_lang::model::Level;
use refine_lang::syntax::ast::{
    Block, Expr, Handler, Place, ProcessAction, Statement, StatementKind,
};

use super::evaluate::{Binding, Location};
use super::frame::{Cause, Fallible, Frame, Mishap, Reader, every};
use super::scope::{Meaning, Scope, Step, steps_of};
use super::typing::selected;
use super::value::{Type, Value};

/// A round that is under way.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct World {
    pub new: Vec<Value>,
    pub flow: Flow,
    /// The slots that the running action, handler or command has assigned or issued.
    pub touched: Vec<usize>,
    pub mishaps: Vec<Mishap>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flow {
    Going,
    Returned,
    Broken,
}

impl World {
    pub fn new(new: Vec<Value>) -> Self {
        Self { new, flow: Flow::Going, touched: Vec::new(), mishaps: Vec::new() }
    }

    /// The worlds of `result`, or else this one as it breaks down.
    pub fn or_broken(&self, result: Fallible<Vec<World>>) -> Vec<World> {
        result.unwrap_or_else(|more| {
            let mishaps = [&self.mishaps[..], &more].concat();
            vec![World { flow: Flow::Broken, mishaps, ..self.clone() }]
        })
    }

    fn touch(&mut self, slot: usize, value: Value) {
        self.new[slot] = value;
        if let Err(at) = self.touched.binary_search(&slot) {
            self.touched.insert(at, slot);
        }
    }
}

/// Goes on from each world that has neither returned nor broken down.
pub fn and_then(worlds: Vec<World>, mut next: impl FnMut(World) -> Vec<World>) -> Vec<World> {
    let go_on = |world: World| if world.flow == Flow::Going { next(world) } else { vec![world] };
    let mut worlds: Vec<World> = worlds.into_iter().flat_map(go_on).collect();
    worlds.sort();
    worlds.dedup();
    worlds
}

impl<'a> Frame<'_> {
    /// `place := value`, where no value is `nondet`.
    pub fn assign(
        &self,
        (place, more): (&'a Place, &[Step<'a>]),
        value: Option<&'a Expr>,
        scope: &Scope<'a>,
        world: &World,
    ) -> Fallible<Vec<World>> {
        let Location { ty, units, inner } = self.locate(place, more, scope)?;
        let slots = &self.wiring[units];
        let whole = ty.join(&mut slots.iter().map(|&slot| world.new[slot].clone()));
        let replace = |value: Value| self.replace((&whole, &ty), &inner, value, scope, place.span);
        if self.reader == Reader::Atom && !inner.is_empty() {
            self.select(self.old[slots[0]].clone(), &ty, &inner, scope, place.span)?;
        }
        let part = selected(&ty, &inner);
        // The place may be missing and the value unfit at once.
        let missing = || replace(Value::Truth(false)).err().unwrap_or_default();
        let values = match value {
            Some(it) => vec![self.stored(it, scope, &part).map_err(|it| [missing(), it].concat())?],
            None => self.budget.values(&part),
        };
        let assigned = |value: Value| {
            let mut world = world.clone();
            for (&slot, unit) in slots.iter().zip(ty.split(&replace(value)?)) {
                world.touch(slot, unit);
            }
            Ok(world)
        };
        values.into_iter().map(assigned).collect()
    }

    /// The slot and the type of an event or a timer.
    pub fn slot(&self, place: &'a Place, scope: &Scope<'a>) -> Fallible<(usize, Type)> {
        self.locate(place, &[], scope).map(|it| (self.wiring[it.units.start], it.ty))
    }

    pub fn issue(
        &self,
        place: &'a Place,
        value: Option<&'a Expr>,
        scope: &Scope<'a>,
        world: &World,
    ) -> Fallible<Vec<World>> {
        let (slot, ty) = self.slot(place, scope)?;
        let value =
            value.map_or(Ok(Value::Truth(true)), |it| self.stored(it, scope, ty.carried()))?;
        let mut world = world.clone();
        if world.touched.contains(&slot) {
            return Err(Cause::IssuedTwice.at(place.span));
        }
        // The other one may as well have come later, and then this block would have gone on.
        if world.new[slot] != Value::Absent {
            world.mishaps.extend(Cause::IssuedTwice.at(place.span));
        }
        world.touch(slot, value);
        Ok(vec![world])
    }
}

/// One process in one round.
pub struct Runner<'r> {
    /// Its `new` is that of each world in turn.
    pub frame: Frame<'r>,
    /// Under `Level::Must` a `should` can be passed over.
    pub level: Level,
}

impl<'a> Runner<'_> {
    fn seeing<'w>(&'w self, world: &'w World) -> Frame<'w> {
        Frame { new: &world.new, ..self.frame }
    }

    /// Nothing if it is not enabled.
    pub fn action(
        &self,
        action: &'a ProcessAction,
        scope: &Scope<'a>,
        world: &World,
    ) -> Vec<World> {
        let frame = self.seeing(world);
        let instance = |scope: Fallible<Scope<'a>>| {
            let scope = scope?;
            let timer = action.after.as_ref().map(|it| frame.slot(it, &scope)).transpose()?;
            let is_due = timer.as_ref().is_none_or(|(slot, _)| world.new[*slot].is_true());
            if !is_due || !frame.permits(&action.when, &scope)? {
                return Ok(Vec::new());
            }
            let mut world = world.clone();
            if let Some((slot, _)) = timer {
                world.touch(slot, Value::Truth(false));
            }
            Ok(self.block(&action.block, &scope, world))
        };
        let cases = frame.all_cases(&action.parameters, Binding::Any, scope).into_iter();
        cases.flat_map(|scope| world.or_broken(instance(scope))).collect()
    }

    /// The handlers of one event, which has occurred.
    pub fn handle(
        &self,
        handlers: &[&'a Handler],
        scope: &Scope<'a>,
        world: &World,
    ) -> Fallible<Vec<World>> {
        let frame = self.seeing(world);
        for handler in handlers {
            let (slot, ty) = frame.slot(&handler.event, scope)?;
            let carried = Meaning::Value(world.new[slot].clone(), Some(ty.carried().clone()));
            let scope = handler.value.as_ref().map_or(scope.clone(), |it| scope.with(it, carried));
            if frame.permits(&handler.when, &scope)? {
                return Ok(self.block(&handler.block, &scope, world.clone()));
            }
        }
        Ok(vec![world.clone()])
    }

    fn block(&self, block: &'a Block, scope: &Scope<'a>, world: World) -> Vec<World> {
        self.sequence(&block.statements, scope, vec![world])
    }

    fn sequence(
        &self,
        statements: &'a [Statement],
        scope: &Scope<'a>,
        worlds: Vec<World>,
    ) -> Vec<World> {
        let Some((first, rest)) = statements.split_first() else { return worlds };
        if !self.frame.budget.spend(4 * worlds.len()) {
            return Vec::new();
        }
        let StatementKind::Let(name, value) = &first.kind else {
            let worlds = and_then(worlds, |it| it.or_broken(self.statement(first, scope, &it)));
            return self.sequence(rest, scope, worlds);
        };
        and_then(worlds, |world| {
            let scope = self.bound(value, scope, &world).map(|it| scope.with(name, it));
            world.or_broken(scope.map(|scope| self.sequence(rest, &scope, vec![world.clone()])))
        })
    }

    fn bound(&self, expr: &'a Expr, scope: &Scope<'a>, world: &World) -> Fallible<Meaning<'a>> {
        Ok(Meaning::Value(self.seeing(world).value(expr, scope, None)?, scope.type_of(expr)))
    }

    fn statement(
        &self,
        statement: &'a Statement,
        scope: &Scope<'a>,
        world: &World,
    ) -> Fallible<Vec<World>> {
        use StatementKind::*;
        let frame = self.seeing(world);
        let run = |block: &'a Block| self.block(block, scope, world.clone());
        let perhaps = |block: &'a Option<Block>| block.as_ref().map_or(vec![world.clone()], run);
        Ok(match &statement.kind {
            Assign(place, selectors, value) => {
                let steps: Vec<Step> = selectors.iter().flat_map(steps_of).collect();
                frame.assign((place, &steps), value.as_ref(), scope, world)?
            }
            Issue(place, value) => frame.issue(place, value.as_ref(), scope, world)?,
            Start(timer) | Stop(timer) => {
                let mut world = world.clone();
                let runs = matches!(statement.kind, Start(_));
                world.touch(frame.slot(timer, scope)?.0, Value::Truth(runs));
                vec![world]
            }
            Let(..) => unreachable!("it is bound for the rest of its block"),
            Call(name, arguments) => {
                let Some(Meaning::Procedure(procedure)) = scope.get(&name.text) else {
                    panic!("{} is no procedure", name.text)
                };
                let mut inner = scope.outermost();
                for (name, argument) in procedure.parameters.iter().zip(arguments) {
                    inner = inner.with(name, self.bound(argument, scope, world)?);
                }
                let mut worlds = self.block(&procedure.block, &inner, world.clone());
                for world in worlds.iter_mut().filter(|it| it.flow == Flow::Returned) {
                    world.flow = Flow::Going;
                }
                worlds
            }
            Return => vec![World { flow: Flow::Returned, ..world.clone() }],
            Assert(claim) if frame.truth(claim, scope)? => vec![world.clone()],
            Assert(claim) => return Err(Cause::Assertion.at(claim.span)),
            If { condition, then, .. } if frame.truth(condition, scope)? => run(then),
            If { otherwise, .. } => perhaps(otherwise),
            For(binder, body) => frame
                .cases(binder, Binding::Each, scope)?
                .iter()
                .fold(vec![world.clone()], |worlds, scope| {
                    self.sequence(&body.statements, scope, worlds)
                }),
            Choose { binder, condition, then, otherwise } => {
                let cases = frame.cases(binder, Binding::Any, scope)?;
                let fits = every(cases.iter().map(|it| frame.permits(condition, it)))?;
                if !fits.contains(&true) {
                    return Ok(perhaps(otherwise));
                }
                let fitting = cases.iter().zip(fits).filter(|(_, fits)| *fits);
                fitting.flat_map(|(scope, _)| self.block(then, scope, world.clone())).collect()
            }
            Either(blocks) => blocks.iter().flat_map(run).collect(),
            Requirement { level, then, .. } if *level >= self.level => run(then),
            Requirement { then, otherwise, .. } => [run(then), perhaps(otherwise)].concat(),
        })
    }
}
