//! The names at the top level of a file.

use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Diagnostic, Log, codes};
use crate::model::{Sort, Type};
use crate::source::Span;
use crate::syntax::ast::{Definition, Lemma, Macro, Name};

/// A value that is known before the model runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Number(i128),
    Truth(bool),
    Member(Arc<str>),
}

impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Constant::Number(number) => number.fmt(f),
            Constant::Truth(truth) => truth.fmt(f),
            Constant::Member(name) => name.fmt(f),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Entry<T> {
    pub value: T,
    pub span: Span,
    /// The scope of the file that defines it, if that is another.
    home: Option<Rc<Scope>>,
    /// Whether it is from a file that a script has read before, so that a definition may hide it.
    is_inherited: bool,
}

impl<T> Entry<T> {
    /// The scope that its text is read in, given the one that it was found in.
    pub fn home<'a>(&'a self, found_in: &'a Scope) -> &'a Scope {
        self.home.as_deref().unwrap_or(found_in)
    }

    pub fn shared_home(&self, found_in: &Rc<Scope>) -> Rc<Scope> {
        self.home.as_ref().unwrap_or(found_in).clone()
    }
}

impl<T: Clone> Entry<T> {
    fn taken_from(&self, scope: &Rc<Scope>, is_inherited: bool) -> Self {
        Self { home: Some(self.shared_home(scope)), is_inherited, ..self.clone() }
    }
}

#[derive(Debug)]
pub struct Table<T>(FxHashMap<Arc<str>, Entry<T>>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

pub fn duplicate(name: &str, second: Span, first: Span) -> Diagnostic {
    Diagnostic::error(codes::DUPLICATE, format!("`{name}` is defined twice"))
        .label(second, "again here")
        .label(first, "first here")
        .help("rename or remove one of them")
}

impl<T: Clone> Table<T> {
    pub fn get(&self, name: &str) -> Option<&Entry<T>> {
        self.0.get(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(|name| &**name)
    }

    /// The names that are not inherited.
    pub fn own_names(&self) -> impl Iterator<Item = &Arc<str>> {
        self.0.iter().filter(|(_, entry)| !entry.is_inherited).map(|(name, _)| name)
    }

    fn own(&self, name: &str) -> Option<&Entry<T>> {
        self.get(name).filter(|entry| !entry.is_inherited)
    }

    pub fn define(&mut self, name: &Name, value: T, log: &mut Log) {
        match self.own(&name.text) {
            Some(first) => log.add(duplicate(&name.text, name.span, first.span)),
            None => {
                let entry = Entry { value, span: name.span, home: None, is_inherited: false };
                self.0.insert(name.text.clone(), entry);
            }
        }
    }

    fn import(&mut self, other: &Self, home: &Rc<Scope>, log: &mut Log) {
        for (name, entry) in &other.0 {
            match self.own(name) {
                Some(first) if first.span == entry.span => {}
                Some(first) => log.add(duplicate(name, entry.span, first.span)),
                None => drop(self.0.insert(name.clone(), entry.taken_from(home, false))),
            }
        }
    }

    fn inherited(&self, home: &Rc<Scope>) -> Self {
        Self(self.0.iter().map(|(name, it)| (name.clone(), it.taken_from(home, true))).collect())
    }
}

#[derive(Debug, Default)]
pub struct Scope {
    pub constants: Table<Constant>,
    pub types: Table<Type>,
    pub macros: Table<Rc<Macro>>,
    pub modules: Table<Rc<Definition>>,
    pub lemmas: Table<Rc<Lemma>>,
    /// The values of the named enumerations.
    pub members: FxHashSet<String>,
    /// It is that of a property file, whose text stands among the variables of a module.
    pub is_of_properties: bool,
}

impl Scope {
    pub fn import(&mut self, other: &Rc<Scope>, log: &mut Log) {
        self.constants.import(&other.constants, other, log);
        self.types.import(&other.types, other, log);
        self.macros.import(&other.macros, other, log);
        self.modules.import(&other.modules, other, log);
        self.lemmas.import(&other.lemmas, other, log);
        self.members.extend(other.members.iter().cloned());
    }

    /// These names, as the start of a file that may hide them.
    pub fn inherited(self: &Rc<Self>) -> Self {
        Self {
            constants: self.constants.inherited(self),
            types: self.types.inherited(self),
            macros: self.macros.inherited(self),
            modules: self.modules.inherited(self),
            lemmas: self.lemmas.inherited(self),
            members: self.members.clone(),
            is_of_properties: false,
        }
    }

    /// These names and one more module, whose own text is read in `home`.
    pub fn with_module(self: &Rc<Self>, module: Rc<Definition>, home: &Rc<Scope>) -> Self {
        let mut scope = Self::default();
        scope.import(self, &mut Log::default());
        let Name { text, span } = module.name.clone();
        let entry = Entry { value: module, span, home: Some(home.clone()), is_inherited: false };
        scope.modules.0.insert(text, entry);
        scope
    }

    pub fn define_type(&mut self, name: &Name, ty: Type, log: &mut Log) {
        self.members.extend(enumerations(&ty).flat_map(|names| names.iter().cloned()));
        self.types.define(name, ty, log);
    }
}

/// The enumerations that a type mentions.
pub(super) fn enumerations(ty: &Type) -> impl Iterator<Item = &Arc<[String]>> {
    let levels = std::iter::successors(Some(ty), |ty| match ty {
        Type::Array { element, .. } => Some(element),
        Type::Plain(_) => None,
    });
    levels.filter_map(|(Type::Plain(sort) | Type::Array { index: sort, .. })| match sort {
        Sort::Enum(names) => Some(names),
        _ => None,
    })
}
