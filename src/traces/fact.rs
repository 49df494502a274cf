//! Values as people read them: a bitvector is one number, and an event occurs or does not.

use std::fmt;

use refine_lang::model::{Module, Sort, Value, VarId};
use rustc_hash::FxHashSet;

use crate::interpret::Effect;

/// A plain variable or an array element, which may be a whole bitvector.
#[derive(Clone, Debug)]
pub struct Signal {
    pub name: String,
    pub sort: Sort,
    /// One scalar, or the bits of a word from the least significant.
    pub vars: Vec<VarId>,
}

/// The number that `scalars` spell, the least significant first. One scalar spells its own value.
pub fn number(scalars: &[VarId], state: &[Value]) -> Value {
    scalars.iter().rev().fold(0, |word, bit| word << 1 | state[bit.index()])
}

/// The signals of a module, in the order of their declarations.
#[derive(Clone, Debug)]
pub struct Signals {
    all: Vec<Signal>,
    /// For each scalar, its position in `all`.
    owners: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Reading {
    Is(String),
    AnyValue,
    Occurs,
    DoesNotOccur,
    MayOccur,
}

/// What is known of one signal in one round.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fact {
    pub name: String,
    pub reading: Reading,
}

impl Fact {
    fn new(name: &str, sort: &Sort, effect: Effect) -> Self {
        let reading = match (sort, effect) {
            (Sort::Event, Effect::Is(0)) => Reading::DoesNotOccur,
            (Sort::Event, Effect::Is(_)) => Reading::Occurs,
            (Sort::Event, Effect::Any) => Reading::MayOccur,
            (_, Effect::Is(value)) => Reading::Is(sort.show(value)),
            (_, Effect::Any) => Reading::AnyValue,
        };
        Self { name: name.to_owned(), reading }
    }
}

impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.name;
        match &self.reading {
            Reading::Is(value) => write!(f, "{name} = {value}"),
            Reading::AnyValue => write!(f, "any {name}"),
            Reading::Occurs => write!(f, "{name}!"),
            Reading::DoesNotOccur => write!(f, "no {name}"),
            Reading::MayOccur => write!(f, "{name}! or not"),
        }
    }
}

impl Signals {
    pub fn new(module: &Module) -> Self {
        let mut all = Vec::new();
        let mut owners = vec![0; module.vars.len()];
        for decl in &module.decls {
            for (sort, vars) in decl.cells() {
                let first_bit = if matches!(sort, Sort::Word { .. }) { "[0]" } else { "" };
                vars.iter().for_each(|var| owners[var.index()] = all.len());
                let scalar = &module[vars[0]].name;
                let name = scalar.strip_suffix(first_bit).unwrap_or(scalar).to_owned();
                all.push(Signal { name, sort, vars: vars.to_vec() });
            }
        }
        Self { all, owners }
    }

    pub fn all(&self) -> &[Signal] {
        &self.all
    }

    pub fn named(&self, name: &str) -> Option<&Signal> {
        self.all.iter().find(|signal| signal.name == name)
    }

    /// States the values of `vars`, in their order. `value` gives those that may be spoken of. A
    /// bit brings in its whole word if all of that is known or all is free, and else stands alone.
    pub fn facts(
        &self,
        vars: impl IntoIterator<Item = VarId>,
        value: impl Fn(VarId) -> Option<Effect>,
    ) -> Vec<Fact> {
        let mut told = FxHashSet::default();
        let mut facts = Vec::new();
        for var in vars {
            let Some(effect) = value(var).filter(|_| told.insert(var)) else { continue };
            let signal = &self.all[self.owners[var.index()]];
            if let Some(whole) = whole_effect(signal, &value) {
                told.extend(signal.vars.iter().copied());
                facts.push(Fact::new(&signal.name, &signal.sort, whole));
            } else {
                let bit = signal.vars.iter().take_while(|&&other| other != var).count();
                facts.push(Fact::new(&format!("{}[{bit}]", signal.name), &Sort::Bool, effect));
            }
        }
        facts
    }
}

fn whole_effect(signal: &Signal, value: impl Fn(VarId) -> Option<Effect>) -> Option<Effect> {
    let mut bits = signal.vars.iter().rev().map(|&var| value(var));
    let highest = bits.next()??;
    bits.try_fold(highest, |word, bit| match (word, bit?) {
        (Effect::Is(word), Effect::Is(bit)) => Some(Effect::Is(word << 1 | bit)),
        (Effect::Any, Effect::Any) => Some(Effect::Any),
        _ => None,
    })
}
