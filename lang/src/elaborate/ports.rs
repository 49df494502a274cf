//! The observable variables of a part of a composition, by name and index.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::check::Key;
use crate::model::{Sort, Type};

/// One scalar of one copy of a leaf.
pub type Wire = usize;

/// A variable, some of whose parts may be missing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    Scalar(Wire),
    /// A value with fields or elements, or an event with a value. It is never taken apart.
    Value(Type, Vec<Wire>),
    Parts {
        /// The index of the array, or the sort of the bitvector, if some module declares it whole.
        declared: Option<Sort>,
        parts: BTreeMap<Key, Shape>,
    },
}

impl Shape {
    /// A whole variable, which takes its scalars from `wires`.
    pub fn of(ty: &Type, wires: &mut impl Iterator<Item = Wire>) -> Self {
        let (declared, max, element) = match ty {
            Type::Array { index, element } => (index, index.max(), &**element),
            Type::Plain(sort @ Sort::Word { width }) => {
                (sort, u64::from(*width) - 1, &Type::Plain(Sort::Bool))
            }
            Type::Plain(_) => {
                return Shape::Scalar(wires.next().expect("a variable has all its scalars"));
            }
            _ => return Shape::Value(ty.clone(), wires.take(ty.scalar_count() as usize).collect()),
        };
        let parts =
            (0..=max).map(|at| (Key::of(declared, at), Shape::of(element, wires))).collect();
        Shape::Parts { declared: Some(declared.clone()), parts }
    }

    /// An array that has only this element.
    pub fn under(self, keys: &[Key]) -> Self {
        keys.iter().rev().fold(self, |inner, key| inner.into_element(key.clone(), None))
    }

    /// The same for one index, whose type may be known.
    pub fn into_element(self, key: Key, declared: Option<Sort>) -> Self {
        Shape::Parts { declared, parts: BTreeMap::from([(key, self)]) }
    }

    pub fn first_wire(&self) -> Option<Wire> {
        match self {
            Shape::Scalar(wire) => Some(*wire),
            Shape::Value(_, wires) => Some(wires[0]),
            Shape::Parts { parts, .. } => parts.values().find_map(Shape::first_wire),
        }
    }

    pub fn for_each_wire(&self, visit: &mut impl FnMut(Wire)) {
        match self {
            Shape::Scalar(wire) => visit(*wire),
            Shape::Value(_, wires) => wires.iter().copied().for_each(visit),
            Shape::Parts { parts, .. } => parts.values().for_each(|part| part.for_each_wire(visit)),
        }
    }

    /// The same variable over other wires. `map` is given the name of each scalar too.
    pub fn map_wires(&self, name: &str, map: &mut impl FnMut(&str, Wire) -> Wire) -> Self {
        match self {
            Shape::Scalar(wire) => Shape::Scalar(map(name, *wire)),
            Shape::Value(ty, wires) => {
                let named = ty.scalars(name).into_iter().zip(wires);
                Shape::Value(ty.clone(), named.map(|((name, _), wire)| map(&name, *wire)).collect())
            }
            Shape::Parts { declared, parts } => {
                let mapped = |(key, part): (&Key, &Shape)| {
                    (key.clone(), part.map_wires(&format!("{name}[{key}]"), map))
                };
                Shape::Parts {
                    declared: declared.clone(),
                    parts: parts.iter().map(mapped).collect(),
                }
            }
        }
    }

    /// Splits into the scalars that pass the test, and the others.
    pub fn partition(self, test: &impl Fn(Wire) -> bool) -> (Option<Shape>, Option<Shape>) {
        match self {
            Shape::Scalar(_) | Shape::Value(..) if self.first_wire().is_some_and(test) => {
                (Some(self), None)
            }
            Shape::Scalar(_) | Shape::Value(..) => (None, Some(self)),
            Shape::Parts { declared, parts } => {
                let (mut passed, mut failed) = (BTreeMap::new(), BTreeMap::new());
                for (key, part) in parts {
                    let (yes, no) = part.partition(test);
                    passed.extend(yes.map(|part| (key.clone(), part)));
                    failed.extend(no.map(|part| (key, part)));
                }
                let whole = |parts: BTreeMap<Key, Shape>| {
                    (!parts.is_empty()).then(|| Shape::Parts { declared: declared.clone(), parts })
                };
                (whole(passed), whole(failed))
            }
        }
    }

    /// Removes the part at `keys`, and gives what is left and the part.
    fn take(self, keys: &[Key]) -> (Option<Shape>, Option<Shape>) {
        match (self, keys.split_first()) {
            (whole, None) => (None, Some(whole)),
            (leaf @ (Shape::Scalar(_) | Shape::Value(..)), Some(_)) => (Some(leaf), None),
            (Shape::Parts { declared, mut parts }, Some((key, rest))) => {
                let (left, taken) = parts.remove(key).map_or((None, None), |part| part.take(rest));
                parts.extend(left.map(|part| (key.clone(), part)));
                ((!parts.is_empty()).then_some(Shape::Parts { declared, parts }), taken)
            }
        }
    }
}

/// Whether an array or a bitvector that is declared so has this index.
pub fn admits(declared: &Sort, key: &Key) -> bool {
    match (declared, key) {
        (_, Key::Member(name)) => declared.value_of_name(name).is_some(),
        (Sort::Enum(_), Key::Number(_)) => false,
        (Sort::Word { width }, Key::Number(at)) => (0..i128::from(*width)).contains(at),
        (_, Key::Number(at)) => declared.value_of_number(*at).is_some(),
    }
}

#[derive(Debug, Default)]
pub struct Ports(pub FxHashMap<Arc<str>, Shape>);

impl Ports {
    /// Removes a variable or a part of one.
    pub fn take(&mut self, name: &str, keys: &[Key]) -> Option<Shape> {
        let (name, shape) = self.0.remove_entry(name)?;
        let (left, taken) = shape.take(keys);
        self.0.extend(left.map(|shape| (name, shape)));
        taken
    }
}
