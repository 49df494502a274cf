//! Who declares what, and who waits for whom: all that Impl and Spec have in common.

use super::dice::Dice;
use super::types::{FEW, Types, constant};
use crate::differential::processes::reference::value::Type;

/// The symmetric value that everybody can see, since there are no literals.
pub const ANCHOR: &str = "anchor";

#[derive(Clone, PartialEq, Eq)]
pub enum Kind {
    Process,
    /// One process for each value of this type.
    Family(Type),
    Atom,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    Private,
    /// In a family, each instance has one element of an array.
    Interface,
    Shared,
}

/// A variable, an event or a timer.
pub struct Signal {
    pub name: String,
    /// As its owners declare it.
    pub ty: Type,
    pub sharing: Sharing,
    /// None for one of the environment.
    pub owners: Vec<usize>,
    /// Those that declare it `external`.
    pub viewers: Vec<usize>,
    pub initial: Option<String>,
    /// Whether the actions of its owners may assign or issue it.
    pub is_for_actions: bool,
    /// Once something waits for it, no later stage may write it.
    is_awaited: bool,
}

/// The handlers of one event in a process, or an atom. Each waits only for those before it.
pub struct Stage {
    pub component: usize,
    pub awaits: Vec<usize>,
    pub writes: Vec<usize>,
}

pub struct Plan {
    pub types: Types,
    pub components: Vec<Kind>,
    pub signals: Vec<Signal>,
    pub stages: Vec<Stage>,
    /// How often, in percent, something that can break down is written without a guard.
    pub recklessness: u32,
}

impl Plan {
    pub fn draw(dice: &mut Dice) -> Self {
        let types = Types::draw(dice);
        let mut components = vec![Kind::Process; dice.pick(&[0, 1, 1, 1, 1, 2, 2, 2, 2, 3])];
        if !components.is_empty() && dice.chance(15) {
            components[0] = Kind::Family(dice.pick(&types.indices));
        }
        let atoms = dice.pick(&[0, 0, 0, 1, 1, 2]).max(usize::from(components.is_empty()));
        components.extend(vec![Kind::Atom; atoms]);
        let recklessness = dice.pick(&[0, 0, 0, 0, 5, 15, 40]);
        let mut plan =
            Self { types, components, signals: Vec::new(), stages: Vec::new(), recklessness };
        plan.add_variables(dice);
        plan.add_stages(dice);
        plan
    }

    fn processes(&self) -> Vec<usize> {
        (0..self.components.len()).filter(|&it| self.components[it] != Kind::Atom).collect()
    }

    /// As its viewers declare it.
    pub fn outer_type(&self, signal: &Signal) -> Type {
        match (signal.sharing, signal.owners.first().map(|&it| &self.components[it])) {
            (Sharing::Interface, Some(Kind::Family(index))) => {
                Type::Array(index.clone().into(), signal.ty.clone().into())
            }
            _ => signal.ty.clone(),
        }
    }

    fn add(&mut self, ty: Type, sharing: Sharing, owners: Vec<usize>, dice: &mut Dice) -> usize {
        let letter = match ty.unit() {
            Type::Event(_) => 'e',
            Type::Timer => 'w',
            _ => 'v',
        };
        let is_whole = !matches!(ty.unit(), Type::Collection(..)) && dice.chance(40);
        let initial = (letter == 'v').then(|| {
            let value = constant(if is_whole { &ty } else { ty.unit() }, dice);
            let value = value.filter(|_| ty.count() > FEW || dice.chance(88));
            value.map_or("nondet".to_owned(), |it| it.to_string())
        });
        let others = (0..self.components.len()).filter(|it| !owners.contains(it));
        let is_seen = sharing != Sharing::Private && letter != 'e';
        let viewers = others.filter(|_| is_seen && dice.chance(60)).collect();
        let name = format!("{letter}{}", self.signals.len());
        let (is_for_actions, is_awaited) = (true, false);
        self.signals.push(Signal {
            name,
            ty,
            sharing,
            owners,
            viewers,
            initial,
            is_for_actions,
            is_awaited,
        });
        self.signals.len() - 1
    }

    fn perhaps_array(&self, ty: Type, dice: &mut Dice) -> Type {
        if dice.chance(20) {
            Type::Array(dice.pick(&self.types.indices).into(), ty.into())
        } else {
            ty
        }
    }

    fn small_type(&self, dice: &mut Dice, most: usize) -> Type {
        dice.any(self.types.pool.iter().filter(|it| it.count() <= most)).unwrap().clone()
    }

    fn add_variables(&mut self, dice: &mut Dice) {
        let (count, processes) = (self.components.len(), self.processes());
        if let symmetric @ Type::Symmetric(_) = self.types.indices[0].clone() {
            let owners = processes.last().copied();
            let at = self.add(symmetric, Sharing::Shared, Vec::from_iter(owners), dice);
            let anchor = &mut self.signals[at];
            anchor.name = ANCHOR.to_owned();
            anchor.viewers = (0..count).filter(|&it| Some(it) != owners).collect();
        }
        for owner in 0..count {
            for _ in 0..1 + dice.below(if count > 2 { 1 } else { 4 - count }) {
                let sharing = if dice.chance(65) { Sharing::Interface } else { Sharing::Private };
                self.add(self.types.part(dice), sharing, vec![owner], dice);
            }
            if dice.chance(15) {
                let sharing = dice.pick(&[Sharing::Private, Sharing::Interface]);
                self.add(self.perhaps_array(Type::Timer, dice), sharing, vec![owner], dice);
            }
        }
        if !processes.is_empty() && dice.chance(30) {
            let ty = if dice.chance(10) { Type::Timer } else { self.types.part(dice) };
            self.add(ty, Sharing::Shared, processes, dice);
        }
        if dice.chance(15) {
            let at = self.add(self.small_type(dice, 5), Sharing::Interface, Vec::new(), dice);
            self.signals[at].viewers = (0..count).collect();
        }
    }

    fn add_event(&mut self, sharing: Sharing, owners: Vec<usize>, dice: &mut Dice) -> usize {
        let most = dice.pick(&[FEW, FEW, FEW, 12 * FEW]);
        let carried =
            if owners.is_empty() { self.small_type(dice, most) } else { self.types.part(dice) };
        let ty = Type::Event(dice.chance(70).then(|| carried.into()));
        self.add(self.perhaps_array(ty, dice), sharing, owners, dice)
    }

    fn add_stages(&mut self, dice: &mut Dice) {
        let processes = self.processes();
        for _ in 0..dice.pick(&[0, 0, 1, 1, 2]) {
            let at = self.add_event(Sharing::Interface, Vec::new(), dice);
            self.signals[at].viewers.push(dice.below(self.components.len()));
        }
        for &owner in &processes {
            if dice.chance(20) {
                self.add_event(Sharing::Shared, processes.clone(), dice);
            } else if dice.chance(65) {
                self.add_event(Sharing::Interface, vec![owner], dice);
            }
        }
        let mut order: Vec<usize> = (processes.len()..self.components.len()).collect();
        for _ in 0..dice.pick(&[0, 1, 2, 2, 3, 4]) + order.len() {
            order.extend(dice.any(processes.iter()));
        }
        dice.rng.shuffle(&mut order);
        for component in order {
            let stage = match self.components[component] {
                Kind::Atom => Some(self.atom_stage(component, dice)),
                _ => self.handler_stage(component, dice),
            };
            let Some(stage) = stage else { continue };
            for &at in &stage.awaits {
                let signal = &mut self.signals[at];
                signal.is_awaited = true;
                if !signal.viewers.contains(&component) {
                    signal.viewers.push(component);
                }
            }
            self.stages.push(stage);
        }
    }

    fn select(&self, test: impl Fn(&Signal) -> bool) -> Vec<usize> {
        (0..self.signals.len()).filter(|&it| test(&self.signals[it])).collect()
    }

    fn atom_stage(&mut self, component: usize, dice: &mut Dice) -> Stage {
        let has_stepped = |it: &usize| {
            self.components[*it] != Kind::Atom
                || self.stages.iter().any(|stage| stage.component == *it)
        };
        let mut awaits =
            self.select(|it| it.sharing != Sharing::Private && it.owners.iter().all(has_stepped));
        awaits.retain(|&at| {
            let signal = &self.signals[at];
            signal.name == ANCHOR || dice.chance(if signal.ty.is_event() { 60 } else { 25 })
        });
        if dice.chance(70) {
            self.add_event(Sharing::Interface, vec![component], dice);
        }
        Stage { component, awaits, writes: self.select(|it| it.owners == [component]) }
    }

    fn handler_stage(&mut self, component: usize, dice: &mut Dice) -> Option<Stage> {
        let is_plain = self.components[component] == Kind::Process;
        // A process hears an event of its own under a second name.
        let hears_itself = is_plain && dice.chance(25);
        let mut events = self.select(|it| {
            let is_own = it.owners.contains(&component);
            it.ty.is_event() && (!is_own || hears_itself && it.sharing == Sharing::Interface)
        });
        events.retain(|at| {
            !self.stages.iter().any(|it| it.component == component && it.awaits == [*at])
        });
        let event = *events.get(
            dice.below(events.len() + 1).max(dice.below(events.len() + 1)).saturating_sub(1),
        )?;
        self.signals[event].is_awaited = true;
        let may_repeat = dice.chance(2 * self.recklessness);
        let mut writes = self.select(|it| {
            let is_allowed =
                if it.ty.is_event() { may_repeat } else { it.sharing != Sharing::Shared };
            it.owners.contains(&component) && !it.is_awaited && is_allowed
        });
        if dice.chance(60) {
            let sharing = if dice.chance(15) { Sharing::Shared } else { Sharing::Interface };
            let at = self.add_event(sharing, vec![component], dice);
            self.signals[at].is_for_actions = dice.chance(25);
            writes.push(at);
        }
        Some(Stage { component, awaits: vec![event], writes })
    }
}
