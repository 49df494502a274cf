//! Random atoms and components.

use fastrand::Rng;
use refine_lang::model::{AtomKind, Sort, Time, Type};

use super::Dice;
use super::syntax::{Assign, Atom, Command, Component, Expr, Init, Place, Variable};
use super::terms::{Scope, any_type, compound_type, literal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    /// Lazy, starts from zero and keeps what it does not assign, so it can idle.
    Patient,
    /// The same, but not lazy.
    Busy,
    /// Anything that the language allows.
    Wild,
}

/// Variables with the names `prefix0`, `prefix1` and so on.
pub fn variables(
    rng: &mut Rng,
    prefix: &str,
    count: usize,
    ty: fn(&mut Rng) -> Type,
) -> Vec<Variable> {
    (0..count).map(|number| Variable { name: format!("{prefix}{number}"), ty: ty(rng) }).collect()
}

pub fn wholes(variables: &[Variable]) -> Vec<Place> {
    variables.iter().map(Variable::whole).collect()
}

/// A component with inputs, one or two outputs, and private variables, all of the given types.
pub fn component(rng: &mut Rng, manner: Manner, ty: fn(&mut Rng) -> Type) -> Component {
    let counts = [rng.one_of(&[0, 1, 1, 2]), rng.one_of(&[1, 2]), rng.one_of(&[0, 1, 1, 2])];
    let inputs = variables(rng, "i", counts[0], ty);
    let outputs = variables(rng, "o", counts[1], ty);
    let private = variables(rng, "h", counts[2], ty);
    let atoms = atoms(rng, manner, &[outputs, private.clone()].concat(), &inputs, &wholes(&inputs));
    Component { atoms, private, inputs }
}

pub fn any_component(rng: &mut Rng) -> Component {
    match rng.below(10) {
        0 | 1 => component(rng, Manner::Patient, any_type),
        2..=4 => datapath(rng),
        _ => component(rng, Manner::Wild, any_type),
    }
}

/// A component around an array or a bitvector, with an input that can index it and a private wire
/// that is only awaited.
fn datapath(rng: &mut Rng) -> Component {
    let store = Variable { name: "o1".to_owned(), ty: compound_type(rng) };
    let inputs = vec![Variable::new("i0", store.index_sort().expect("a compound type has parts"))];
    let wire = Variable::new("h0", rng.one_of(&[Sort::Bool, store.part(0).sort()]));
    let output = Variable::new("o0", rng.one_of(&[Sort::Bool, store.part(0).sort()]));
    let readable = [store.clone(), inputs[0].clone()];
    let mut driver = atom(rng, Manner::Busy, vec![wire.whole()], &Scope::new(&readable, &[]));
    driver.listed.clear();
    let awaitable = [wire.whole(), inputs[0].whole()];
    let mut atoms = atoms(rng, Manner::Wild, &[store, output], &inputs, &awaitable);
    atoms.push(driver);
    Component { atoms, private: vec![wire], inputs }
}

/// Atoms that share out `controlled`, elements and bits included. Each may await those before it.
pub fn atoms(
    rng: &mut Rng,
    manner: Manner,
    controlled: &[Variable],
    readable: &[Variable],
    awaitable: &[Place],
) -> Vec<Atom> {
    let mut places = Vec::new();
    for variable in controlled {
        match variable.index_sort().filter(|_| rng.percent(50)) {
            Some(index) => places.extend((0..=index.max()).map(|part| variable.part(part))),
            None => places.push(variable.whole()),
        }
    }
    let readable = [controlled, readable].concat();
    let mut earlier = awaitable.to_vec();
    let mut atoms = Vec::new();
    while !places.is_empty() {
        let count = rng.one_of(&[1, 1, 2, 3]).min(places.len());
        let controls: Vec<Place> =
            (0..count).map(|_| places.remove(rng.below(places.len()))).collect();
        let awaits: Vec<Place> =
            earlier.iter().filter(|place| place.is_event() || rng.percent(40)).cloned().collect();
        earlier.extend(controls.clone());
        atoms.push(atom(rng, manner, controls, &Scope::new(&readable, &awaits)));
    }
    atoms
}

pub fn atom(rng: &mut Rng, manner: Manner, controls: Vec<Place>, scope: &Scope) -> Atom {
    let kind = match manner {
        Manner::Patient => AtomKind::Lazy,
        Manner::Busy => AtomKind::Plain,
        Manner::Wild => return wild_atom(rng, controls, scope),
    };
    let update = commands(rng, &controls, scope);
    plain_atom(kind, controls, update)
}

/// An atom that starts from zero and reads all that it controls.
pub fn plain_atom(kind: AtomKind, controls: Vec<Place>, update: Vec<Command>) -> Atom {
    let zero = |place: &Place| Assign {
        place: place.clone(),
        value: Some(Expr::Literal(place.sort(), 0)),
    };
    let start = controls.iter().filter(|place| !place.is_event()).map(zero).collect();
    let listed = controls.iter().map(|place| (place.clone(), Time::Old)).collect();
    Atom { kind, controls, listed, init: Init::Own(vec![Command::always(start)]), update }
}

fn wild_atom(rng: &mut Rng, controls: Vec<Place>, scope: &Scope) -> Atom {
    let kind = rng.one_of(&[
        AtomKind::Plain,
        AtomKind::Plain,
        AtomKind::Lazy,
        AtomKind::Lazy,
        AtomKind::Event,
    ]);
    let awaited = scope.without_old();
    let combinational = rng.percent(if awaited.places.is_empty() { 4 } else { 25 });
    let mut listed: Vec<(Place, Time)> = (controls.iter())
        .filter(|_| rng.percent(if combinational { 30 } else { 80 }))
        .map(|place| (place.clone(), Time::Old))
        .collect();
    for (place, _) in &awaited.places {
        if rng.percent(if kind == AtomKind::Event { 70 } else { 10 }) {
            listed.extend([(place.clone(), Time::Old), (place.clone(), Time::New)]);
        }
    }
    let section = |rng: &mut Rng, scope: &Scope| {
        let mut commands = commands(rng, &controls, scope);
        if rng.percent(30) {
            let default = Command { guard: None, ..command(rng, &controls, scope) };
            commands.insert(rng.below(commands.len() + 1), default);
        }
        commands
    };
    let init = match rng.below(10) {
        _ if combinational => Init::Shared,
        0 => Init::Absent,
        1 | 2 => Init::Own(section(rng, &awaited)),
        _ => {
            let valued = controls.iter().filter(|place| !place.is_event());
            let fixed = |place: &Place| Assign {
                place: place.clone(),
                value: Some(literal(rng, &place.sort())),
            };
            Init::Own(vec![Command::always(valued.map(fixed).collect())])
        }
    };
    let update = match rng.below(30) {
        0 => Vec::new(),
        _ => section(rng, if combinational { &awaited } else { scope }),
    };
    Atom { kind, controls, listed, init, update }
}

fn commands(rng: &mut Rng, controls: &[Place], scope: &Scope) -> Vec<Command> {
    (0..rng.one_of(&[1, 2, 2, 3])).map(|_| command(rng, controls, scope)).collect()
}

pub fn command(rng: &mut Rng, controls: &[Place], scope: &Scope) -> Command {
    let mut assigns = Vec::new();
    for place in controls {
        if rng.percent(if controls.len() == 1 { 8 } else { 30 }) {
            continue;
        }
        let parts = place.variable.index_sort().filter(|_| place.part.is_none() && rng.percent(40));
        let target =
            parts.map_or(place.clone(), |index| place.variable.part(rng.u64(0..=index.max())));
        assigns.push(scope.assign(rng, &target));
    }
    Command::when(scope.guard(rng), assigns)
}
