//! The variables of a module, by name.

use std::fmt;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::scope::enumerations;
use crate::model::{Decl, Module, Sort, Value};

/// A constant index.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Key {
    Number(Value),
    Member(Arc<str>),
}

impl Key {
    pub fn of(index: &Sort, value: Value) -> Self {
        match index {
            Sort::Enum(names) => Key::Member(names[value as usize].as_str().into()),
            _ => Key::Number(value),
        }
    }

    /// Splits a name such as `p[3][red]` into `p` and its indices.
    pub fn split(name: &str) -> (&str, Vec<Key>) {
        let Some((base, rest)) = name.strip_suffix(']').and_then(|rest| rest.split_once('['))
        else {
            return (name, Vec::new());
        };
        let key = |text: &str| text.parse().map_or_else(|_| Key::Member(text.into()), Key::Number);
        (base, rest.split("][").map(key).collect())
    }

    pub fn join(base: &str, keys: &[Key]) -> String {
        keys.iter().fold(base.to_owned(), |name, key| format!("{name}[{key}]"))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Key::Number(number) => number.fmt(f),
            Key::Member(name) => name.fmt(f),
        }
    }
}

/// Finds the variables of a flat module, private ones by path, and types expressions over them.
pub struct Variables<'a> {
    pub(super) module: &'a Module,
    pub(super) decls: FxHashMap<&'a str, &'a Decl>,
    /// For a variable declared as `p[3][1]`, the entries `p` and `p[3]` list it.
    pub(super) families: FxHashMap<&'a str, Vec<&'a Decl>>,
    pub(super) members: FxHashSet<&'a str>,
}

impl<'a> Variables<'a> {
    pub fn new(module: &'a Module) -> Self {
        let mut families: FxHashMap<&str, Vec<&Decl>> = FxHashMap::default();
        let mut members = FxHashSet::default();
        let mut seen = FxHashSet::default();
        for decl in &module.decls {
            for (at, _) in decl.name.match_indices('[') {
                families.entry(&decl.name[..at]).or_default().push(decl);
            }
            members.extend(decl.name.split(['[', ']']).skip(1));
            let fresh = enumerations(&decl.ty).filter(|names| seen.insert(names.as_ptr()));
            members.extend(fresh.flat_map(|names| names.iter().map(String::as_str)));
        }
        let decls = module.decls.iter().map(|decl| (decl.name.as_str(), decl)).collect();
        Self { module, decls, families, members }
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.decls.contains_key(name) || self.families.contains_key(name)
    }

    /// The variable of that name, or the first of the elements that are declared under it.
    pub(super) fn first_decl(&self, name: &str) -> Option<&'a Decl> {
        self.decls.get(name).or_else(|| self.families.get(name)?.first()).copied()
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.decls.keys().chain(self.families.keys()).copied()
    }
}
