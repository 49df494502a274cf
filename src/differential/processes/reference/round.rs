//! All the outcomes of one round of a network.

use std::collections::BTreeSet;

use refine_lang::model::Level;
use refine_lang::syntax::ast::{Block, Body, Handler, Item, StatementKind};

use super::atom::WiredAtom;
use super::frame::{Budget, Frame, Mishap, Reader};
use super::network::{Instance, Port, instances};
use super::scope::{Meaning, Scope};
use super::statement::{Flow, Runner, World};
use super::value::{Type, Value};

pub type State = Vec<Value>;

/// A port of the whole network.
#[derive(Clone)]
pub struct Slot {
    pub port: Port,
    /// Whether the future depends on it.
    pub is_latched: bool,
    /// Whether a process controls it.
    is_of_process: bool,
    /// Whether it is an event that takes turns with the actions.
    pub is_input: bool,
}

/// What steps after the action: the handlers of one event in one process, or an atom.
struct Stage<'a> {
    instance: usize,
    work: Work<'a>,
    awaits: Vec<usize>,
    writes: Vec<usize>,
}

enum Work<'a> {
    /// With the position of the event among the ports.
    Handle(usize, Vec<&'a Handler>),
    Atom(WiredAtom<'a>),
}

/// A world, with what has gone into it.
struct Progress {
    world: World,
    actor: Option<usize>,
    /// The slots that have no value, and the processes that cannot go on, after a breakdown.
    lost_slots: Vec<usize>,
    lost_instances: Vec<usize>,
}

pub struct Network<'a> {
    pub slots: Vec<Slot>,
    instances: Vec<(Instance<'a>, Vec<usize>)>,
    /// Each comes after those that it waits for.
    stages: Vec<Stage<'a>>,
    level: Level,
    pub budget: Budget,
}

impl<'a> Network<'a> {
    pub fn new(items: &'a [Item], module: &str, level: Level, budget: Budget) -> Self {
        let mut network =
            Self { slots: Vec::new(), instances: Vec::new(), stages: Vec::new(), level, budget };
        for instance in instances(items, module) {
            let is_process = matches!(instance.body, Body::Process(_));
            let wiring = instance.ports.iter().map(|it| network.connect(it, is_process)).collect();
            network.instances.push((instance, wiring));
        }
        let mut waiting: Vec<Stage> =
            (0..network.instances.len()).flat_map(|at| network.stages_of(at)).collect();
        while !waiting.is_empty() {
            let is_ready = |&at: &usize| {
                let stage = &waiting[at];
                let is_handler = matches!(stage.work, Work::Handle(..));
                !(is_handler && waiting[..at].iter().any(|it| it.instance == stage.instance))
                    && waiting.iter().flat_map(|it| &it.writes).all(|it| !stage.awaits.contains(it))
            };
            let ready = (0..waiting.len()).find(is_ready).expect("there is no cycle");
            network.stages.push(waiting.remove(ready));
        }
        for stage in &network.stages {
            let Work::Atom(atom) = &stage.work else { continue };
            atom.reads.iter().for_each(|&slot| network.slots[slot].is_latched = true);
        }
        for slot in &mut network.slots {
            slot.is_latched &= !slot.port.ty.is_event();
            slot.is_input &= slot.port.ty.is_event() && !slot.port.is_controlled;
        }
        network
    }

    fn connect(&mut self, port: &Port, is_process: bool) -> usize {
        let at = self.slots.iter().position(|it| it.port.name == port.name).unwrap_or_else(|| {
            let port = port.clone();
            self.slots.push(Slot {
                port,
                is_latched: false,
                is_of_process: false,
                is_input: false,
            });
            self.slots.len() - 1
        });
        let slot = &mut self.slots[at];
        if port.is_controlled {
            (slot.port, slot.is_of_process) = (port.clone(), is_process);
        }
        slot.is_latched |= is_process;
        slot.is_input |= is_process;
        at
    }

    fn frame<'r>(
        &'r self,
        instance: usize,
        old: &'r [Value],
        new: &'r [Value],
        reader: Reader,
    ) -> Frame<'r> {
        Frame { old, new, wiring: &self.instances[instance].1, reader, budget: &self.budget }
    }

    fn stages_of(&self, instance: usize) -> Vec<Stage<'a>> {
        let (Instance { body, scope, .. }, wiring) = &self.instances[instance];
        let frame = self.frame(instance, &[], &[], Reader::Atom);
        let mut stages: Vec<Stage> = Vec::new();
        match body {
            Body::Leaf(leaf) => stages.extend(leaf.atoms.iter().map(|atom| {
                let atom = WiredAtom::new(atom, &frame, scope);
                let writes = atom.controls.iter().map(|it| it.0).collect();
                Stage { instance, awaits: atom.awaits.clone(), writes, work: Work::Atom(atom) }
            })),
            Body::Process(process) => {
                let port =
                    |it: &'a Handler| frame.locate(&it.event, &[], scope).unwrap().units.start;
                for event in process.handlers.iter().map(port) {
                    if stages
                        .iter()
                        .all(|it| !matches!(it.work, Work::Handle(it, _) if it == event))
                    {
                        let handlers: Vec<_> =
                            process.handlers.iter().filter(|it| port(it) == event).collect();
                        let writes = handlers.iter().flat_map(|it| written(&it.block, scope));
                        let (awaits, writes) =
                            (vec![wiring[event]], writes.map(|it| wiring[it]).collect());
                        stages.push(Stage {
                            instance,
                            work: Work::Handle(event, handlers),
                            awaits,
                            writes,
                        });
                    }
                }
            }
            Body::Composed(_) => unreachable!("it has been flattened"),
        }
        stages
    }

    /// The states that a round from `old` can end in, and how it can break down. In `old` no event
    /// occurs, and it is empty before round 0.
    pub fn outcomes(&self, old: &[Value]) -> (BTreeSet<State>, BTreeSet<Mishap>) {
        let mut all: Vec<Progress> =
            self.starts(old).into_iter().flat_map(|it| self.turns(old, it)).collect();
        for stage in &self.stages {
            all = all.into_iter().flat_map(|it| self.advance(stage, old, it)).collect();
        }
        let (mut states, mut mishaps) = (BTreeSet::new(), BTreeSet::new());
        for Progress { world, .. } in all {
            if world.mishaps.is_empty() {
                states.insert(world.new);
            }
            mishaps.extend(world.mishaps);
        }
        (states, mishaps)
    }

    /// The environment has moved, but for the inputs. In round 0 the processes have their values.
    fn starts(&self, old: &[Value]) -> Vec<World> {
        let blank =
            |it: &Slot| if it.port.ty == Type::Timer { Value::Truth(false) } else { Value::Absent };
        let start =
            if old.is_empty() { self.slots.iter().map(blank).collect() } else { old.to_vec() };
        let mut worlds = vec![World::new(start)];
        for (at, Slot { port, is_of_process, is_input, .. }) in self.slots.iter().enumerate() {
            let is_free = match &port.ty {
                Type::Event(_) if old.is_empty() => false,
                Type::Timer if old.is_empty() => !port.is_controlled,
                _ => !port.is_controlled && !is_input || old.is_empty() && *is_of_process,
            };
            if is_free {
                let values = || {
                    port.initial.clone().map_or_else(|| self.budget.values(&port.ty), |it| vec![it])
                };
                worlds = worlds.iter().flat_map(|it| it.with_any(at, values())).collect();
            }
        }
        worlds
    }

    /// Nothing happens, or one input, or one action.
    fn turns(&self, old: &[Value], start: World) -> Vec<Progress> {
        let progress = |world: World, actor: Option<usize>| Progress {
            world,
            actor,
            lost_slots: Vec::new(),
            lost_instances: Vec::new(),
        };
        let mut all = vec![progress(start.clone(), None)];
        if old.is_empty() {
            return all;
        }
        for (at, slot) in self.slots.iter().enumerate().filter(|(_, it)| it.is_input) {
            let occurring = self.budget.values(slot.port.ty.carried());
            let occurring = if slot.port.ty == Type::Event(None) {
                vec![Value::Truth(true)]
            } else {
                occurring
            };
            all.extend(start.with_any(at, occurring).into_iter().map(|it| progress(it, None)));
        }
        for (at, (instance, wiring)) in self.instances.iter().enumerate() {
            let Body::Process(process) = instance.body else { continue };
            let runner =
                Runner { frame: self.frame(at, old, &[], Reader::Actor), level: self.level };
            let own = wiring.iter().zip(&instance.ports).filter(|it| it.1.is_controlled);
            let own: Vec<usize> = own.map(|it| *it.0).collect();
            let worlds =
                process.actions.iter().flat_map(|it| runner.action(it, &instance.scope, &start));
            all.extend(worlds.map(|it| progress(it, Some(at)).settled(at, &own)));
        }
        all
    }

    fn advance(&self, stage: &Stage<'a>, old: &[Value], mut from: Progress) -> Vec<Progress> {
        let (at, scope) = (stage.instance, &self.instances[stage.instance].0.scope);
        let is_handler = matches!(stage.work, Work::Handle(..));
        if stage.awaits.iter().any(|it| from.lost_slots.contains(it))
            || is_handler && from.lost_instances.contains(&at)
        {
            from.world.flow = Flow::Broken;
            return vec![from.settled(at, &stage.writes)];
        }
        let world = &from.world;
        let worlds = match &stage.work {
            _ if !self.budget.spend(4) => Vec::new(),
            Work::Handle(..) if world.new[stage.awaits[0]] == Value::Absent => return vec![from],
            Work::Handle(_, handlers) => {
                let reader = if from.actor == Some(at) { Reader::Actor } else { Reader::Bystander };
                let runner = Runner { frame: self.frame(at, old, &[], reader), level: self.level };
                world.or_broken(runner.handle(handlers, scope, world))
            }
            Work::Atom(atom) => {
                atom.step(&self.frame(at, old, &world.new, Reader::Atom), scope, world)
            }
        };
        let next = |world: World| {
            let (lost_slots, lost_instances) =
                (from.lost_slots.clone(), from.lost_instances.clone());
            Progress { world, actor: from.actor, lost_slots, lost_instances }
                .settled(at, &stage.writes)
        };
        worlds.into_iter().map(next).collect()
    }
}

impl Progress {
    /// Ready for the next stage. What does not wait for a breakdown still steps, since it may have
    /// one of its own, and the manual does not say which is reported.
    fn settled(mut self, instance: usize, writes: &[usize]) -> Self {
        if self.world.flow == Flow::Broken {
            self.lost_slots.extend(writes);
            self.lost_instances.push(instance);
        }
        self.world.flow = Flow::Going;
        self.world.touched.clear();
        self
    }
}

/// The ports of every variable that the block names as a target.
fn written<'a>(block: &'a Block, scope: &Scope<'a>) -> Vec<usize> {
    use StatementKind::*;
    let own = |kind: &'a StatementKind| {
        let (Assign(place, ..) | Issue(place, _) | Start(place) | Stop(place)) = kind else {
            let Call(name, _) = kind else { return Vec::new() };
            let Some(Meaning::Procedure(it)) = scope.get(&name.text) else { return Vec::new() };
            return written(&it.block, scope);
        };
        match scope.path(&place.name, &[]) {
            Some((Meaning::Variable(it), _)) => (it.first..it.first + it.ty.unit_count()).collect(),
            _ => Vec::new(),
        }
    };
    let statements = block.statements.iter();
    statements
        .flat_map(|it| {
            it.blocks().into_iter().flat_map(|it| written(it, scope)).chain(own(&it.kind))
        })
        .collect()
}
