//! What names mean.

use std::rc::Rc;

use refine_lang::syntax::ast::{Definition, Expr, Macro, Name, Procedure, Selector};
use rustc_hash::FxHashMap;

use super::value::{Type, Value};

#[derive(Clone)]
pub enum Meaning<'a> {
    /// A literal has no type of its own.
    Value(Value, Option<Type>),
    Type(Type),
    Variable(Variable),
    /// A value of an enumeration, with its type unless several have it.
    Constructor(Option<Type>),
    /// The parameter of a `def` stands for its argument.
    Argument(&'a Expr, Scope<'a>),
    Macro(&'a Macro),
    Procedure(&'a Procedure),
    Definition(&'a Definition),
}

#[derive(Clone)]
pub struct Variable {
    pub ty: Type,
    /// The position of its first innermost element among those of its module.
    pub first: usize,
    pub owner: Owner,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    This,
    Several,
    Other,
}

#[derive(Clone, Copy)]
pub enum Step<'a> {
    Field(&'a str),
    Index(&'a Expr),
}

#[derive(Clone, Default)]
pub struct Scope<'a> {
    /// The names of the file and of the module.
    table: Rc<FxHashMap<&'a str, Meaning<'a>>>,
    innermost: Option<Rc<Local<'a>>>,
}

struct Local<'a> {
    name: &'a str,
    meaning: Meaning<'a>,
    outer: Option<Rc<Local<'a>>>,
}

pub fn steps_of(selector: &Selector) -> Vec<Step<'_>> {
    match selector {
        Selector::Index(index) => vec![Step::Index(index)],
        Selector::Field(name) => name.text.split('.').map(Step::Field).collect(),
    }
}

impl<'a> Scope<'a> {
    pub fn declare(&mut self, name: &'a Name, meaning: Meaning<'a>) {
        Rc::make_mut(&mut self.table).insert(&name.text, meaning);
    }

    pub fn with(&self, name: &'a Name, meaning: Meaning<'a>) -> Self {
        let local = Local { name: &name.text, meaning, outer: self.innermost.clone() };
        Self { table: self.table.clone(), innermost: Some(local.into()) }
    }

    /// What a procedure or a `def` sees, besides its parameters.
    pub fn outermost(&self) -> Self {
        Self { table: self.table.clone(), innermost: None }
    }

    pub fn get(&self, name: &str) -> Option<&Meaning<'a>> {
        let mut locals = std::iter::successors(self.innermost.as_deref(), |it| it.outer.as_deref());
        locals.find(|it| it.name == name).map(|it| &it.meaning).or_else(|| self.table.get(name))
    }

    /// The longest part of a dotted name that means something, and the steps that lead on from it.
    pub fn path(
        &self,
        name: &'a Name,
        indices: &'a [Expr],
    ) -> Option<(&Meaning<'a>, Vec<Step<'a>>)> {
        let (mut root, mut steps) = (&*name.text, Vec::new());
        loop {
            if let Some(meaning) = self.get(root) {
                steps.extend(indices.iter().map(Step::Index));
                return Some((meaning, steps));
            }
            let (shorter, field) = root.rsplit_once('.')?;
            steps.insert(0, Step::Field(field));
            root = shorter;
        }
    }

    /// The scope of the body of a `def` that is used here.
    pub fn within(&self, definition: &'a Macro, arguments: &'a [Expr]) -> Self {
        definition.parameters.iter().zip(arguments).fold(self.outermost(), |scope, (name, it)| {
            scope.with(name, Meaning::Argument(it, self.clone()))
        })
    }
}
