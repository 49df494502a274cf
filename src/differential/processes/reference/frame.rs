//! What an expression is evaluated in, and how that can go wrong.

use std::cell::Cell;

use refine_lang::source::Span;

use super::value::{Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cause {
    Misfit,
    NoField,
    NoElement,
    EmptyList,
    NoEvent,
    DivisionByZero,
    Assertion,
    IssuedTwice,
}

/// A breakdown, with the position in the text at which it arises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mishap {
    pub cause: Cause,
    pub offset: usize,
}

/// There are several mishaps where the manual leaves open which comes first.
pub type Fallible<T> = Result<T, Vec<Mishap>>;

impl Cause {
    pub fn at(self, span: Span) -> Vec<Mishap> {
        vec![Mishap { cause: self, offset: span.start as usize }]
    }
}

/// Evaluates every case, even after one has broken down.
pub fn every<T>(cases: impl IntoIterator<Item = Fallible<T>>) -> Fallible<Vec<T>> {
    let (mut results, mut mishaps) = (Vec::new(), Vec::new());
    for case in cases {
        match case {
            Ok(result) => results.push(result),
            Err(more) => mishaps.extend(more),
        }
    }
    if mishaps.is_empty() { Ok(results) } else { Err(mishaps) }
}

/// Ends the work on a network that is too large: nothing has any outcome once it has run out.
pub struct Budget(Cell<usize>);

impl Budget {
    pub fn new(steps: usize) -> Self {
        Self(steps.into())
    }

    pub fn spend(&self, steps: usize) -> bool {
        self.0.set(self.0.get().saturating_sub(steps));
        !self.is_spent()
    }

    pub fn is_spent(&self) -> bool {
        self.0.get() == 0
    }

    pub fn values(&self, ty: &Type) -> Vec<Value> {
        if self.spend(ty.count()) { ty.values() } else { Vec::new() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    Atom,
    /// The process that has taken this round's action.
    Actor,
    Bystander,
}

#[derive(Clone, Copy)]
pub struct Frame<'r> {
    /// By slot: an innermost element of a variable of the flat network.
    pub old: &'r [Value],
    pub new: &'r [Value],
    /// The slot of each innermost element of the module.
    pub wiring: &'r [usize],
    pub reader: Reader,
    pub budget: &'r Budget,
}

impl<'r> Frame<'r> {
    pub fn for_constants(budget: &'r Budget) -> Self {
        Self { old: &[], new: &[], wiring: &[], reader: Reader::Atom, budget }
    }
}
