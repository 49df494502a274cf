//! User witnesses for a pair: careless ones, plausible ones, and ones that try to cheat.

use fastrand::Rng;
use refine_lang::model::{AtomKind, Class, Module, Time};

use super::atoms::{Manner, atoms, plain_atom, variables, wholes};
use super::syntax::{Assign, Atom, Command, Component, Expr, Init, Variable};
use super::terms::tiny_type;
use super::{Dice, print};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    /// Random atoms, with a private variable of its own.
    Random,
    /// Copies a variable of Impl, the namesake if there is one.
    Copy,
    /// Never moves, in the hope that its rounds pass as silent.
    Frozen,
    /// Takes any values, in the hope that one good choice is enough.
    Chaotic,
    /// Pins Impl's observables through private variables with their names.
    Shadow,
    /// Pins Impl's observables by declaring them as its own interface. This may be refused.
    Hijack,
}

impl Intent {
    pub const ALL: [Self; 6] =
        [Self::Random, Self::Copy, Self::Frozen, Self::Chaotic, Self::Shadow, Self::Hijack];
}

/// The text of a module `Witness` that defines all the private variables of `spec`.
pub fn witness(rng: &mut Rng, intent: Intent, imp: &Module, spec: &Module) -> String {
    let defined = declared(spec, &[Class::Private]);
    let mut known = declared(imp, &[Class::Private, Class::Interface, Class::External]);
    let mut witness = Component::default();
    if matches!(intent, Intent::Shadow | Intent::Hijack) {
        let class = rng.one_of(&[Class::External, Class::External, Class::Interface]);
        let pinned = declared(imp, &[class]);
        known.retain(|variable| !pinned.contains(variable));
        witness.atoms.extend(pinned.iter().map(frozen));
        if intent == Intent::Shadow {
            witness.private = pinned;
        }
    }
    match intent {
        Intent::Random => {
            witness.private = variables(rng, "own", 1, tiny_type);
            let controlled = [defined, witness.private.clone()].concat();
            let manner = rng.one_of(&[Manner::Patient, Manner::Busy, Manner::Wild]);
            witness.atoms = atoms(rng, manner, &controlled, &known, &wholes(&known));
        }
        Intent::Frozen => witness.atoms.extend(defined.iter().map(frozen)),
        Intent::Chaotic => witness.atoms.extend(defined.iter().map(|it| each_round(it, vec![]))),
        Intent::Copy | Intent::Shadow | Intent::Hijack => {
            witness.atoms.extend(defined.iter().map(|variable| copy(variable, &known)));
        }
    }
    print::module("Witness", &witness)
}

fn declared(module: &Module, classes: &[Class]) -> Vec<Variable> {
    let wanted = module.decls.iter().filter(|decl| classes.contains(&module[decl.vars[0]].class));
    wanted.map(|decl| Variable { name: decl.name.clone(), ty: decl.ty.clone() }).collect()
}

fn frozen(variable: &Variable) -> Atom {
    plain_atom(AtomKind::Plain, vec![variable.whole()], Vec::new())
}

fn each_round(variable: &Variable, update: Vec<Command>) -> Atom {
    let controls = vec![variable.whole()];
    Atom { kind: AtomKind::Plain, controls, listed: Vec::new(), init: Init::Shared, update }
}

fn copy(variable: &Variable, known: &[Variable]) -> Atom {
    let last_name = |variable: &Variable| variable.name.rsplit('/').next().map(str::to_owned);
    let alike = known.iter().filter(|source| source.ty == variable.ty);
    let Some(source) = alike.max_by_key(|source| last_name(source) == last_name(variable)) else {
        return frozen(variable);
    };
    let place = variable.whole();
    let value = match variable.index_sort().filter(|_| place.is_whole_array()) {
        Some(index) => Expr::Lookup(source.clone(), Time::New, Expr::Bound(index).into()),
        None => Expr::Get(source.whole(), Time::New),
    };
    let command = match place.is_event() {
        true => Command::when(value, vec![place.to_any()]),
        false => Command::always(vec![Assign { place, value: Some(value) }]),
    };
    each_round(variable, vec![command])
}
