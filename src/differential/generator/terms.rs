//! Random types and well-typed expressions.

use fastrand::Rng;
use refine_lang::model::BinaryOp::{self, *};
use refine_lang::model::{Sort, Time, Type};

use super::Dice;
use super::syntax::{Assign, Expr, Place, Variable};

const LOGIC: [BinaryOp; 7] = [And, And, Or, Or, Xor, Implies, Iff];

fn enumeration(sorted_names: &[&str]) -> Sort {
    Sort::Enum(sorted_names.iter().map(|&name| name.to_owned()).collect())
}

/// A type with two or three values.
pub fn tiny_type(rng: &mut Rng) -> Type {
    Type::Plain(match rng.below(10) {
        0..=5 => Sort::Bool,
        6 => Sort::Event,
        7 => enumeration(&["amber", "green", "red"]),
        _ => Sort::Range { max: 2 },
    })
}

pub fn any_type(rng: &mut Rng) -> Type {
    match rng.below(24) {
        0..=9 => tiny_type(rng),
        10..=12 => Type::Plain(Sort::Event),
        13..=17 => Type::Plain(Sort::Range { max: rng.one_of(&[0, 0, 1, 3, 4, 5]) }),
        18 => Type::Plain(enumeration(rng.one_of(&[&["high", "low"][..], &["only"]]))),
        _ => compound_type(rng),
    }
}

/// A bitvector or an array.
pub fn compound_type(rng: &mut Rng) -> Type {
    let array =
        |index: Sort, element: Sort| Type::Array { index, element: Type::Plain(element).into() };
    let (two, three) = (Sort::Range { max: 1 }, Sort::Range { max: 2 });
    match rng.below(7) {
        0..=2 => Type::Plain(Sort::Word { width: rng.one_of(&[1, 2, 2, 3]) }),
        3 | 4 => array(rng.one_of(&[two, three]), Sort::Bool),
        5 => array(enumeration(&["high", "low"]), rng.one_of(&[Sort::Bool, three])),
        _ => array(two, Sort::Word { width: 2 }),
    }
}

pub fn literal(rng: &mut Rng, sort: &Sort) -> Expr {
    Expr::Literal(sort.clone(), rng.u64(0..=sort.max()))
}

/// What an expression may mention.
#[derive(Clone, Default)]
pub struct Scope {
    pub places: Vec<(Place, Time)>,
    /// The sort of the index of an enclosing `forall`.
    bound: Option<Sort>,
}

impl Scope {
    /// Events have no old value, so they are left out of `readable`.
    pub fn new(readable: &[Variable], awaitable: &[Place]) -> Self {
        let old = readable.iter().map(Variable::whole).filter(|place| !place.is_event());
        let new = awaitable.iter().map(|place| (place.clone(), Time::New));
        Self { places: old.map(|place| (place, Time::Old)).chain(new).collect(), bound: None }
    }

    /// The part of the scope that `init` may use.
    pub fn without_old(&self) -> Self {
        let new = self.places.iter().filter(|(_, time)| *time == Time::New);
        Self { places: new.cloned().collect(), bound: None }
    }

    pub fn guard(&self, rng: &mut Rng) -> Expr {
        if rng.percent(25) { Expr::truth(true) } else { self.condition(rng, 1) }
    }

    pub fn assign(&self, rng: &mut Rng, place: &Place) -> Assign {
        if place.is_event() || rng.percent(12) {
            return place.to_any();
        }
        let own = self.places.contains(&(place.variable.whole(), Time::Old));
        let (old, sort) = (Expr::Get(place.clone(), Time::Old), place.sort());
        // Toggling and counting keep a model moving, which random values seldom do.
        let value = match sort {
            _ if place.is_whole_array() => {
                Self { bound: place.variable.index_sort(), ..self.clone() }.value(rng, &sort, 1)
            }
            Sort::Bool if own && rng.percent(30) => old.negated(),
            Sort::Bool if rng.percent(5) => literal(rng, &Sort::Range { max: 1 }),
            Sort::Range { max: 1.. } | Sort::Word { .. } if own && rng.percent(35) => {
                old.join(Add, Expr::Literal(sort, 1))
            }
            _ => self.value(rng, &sort, 2),
        };
        Assign { place: place.clone(), value: Some(value) }
    }

    fn condition(&self, rng: &mut Rng, depth: u32) -> Expr {
        if self.places.is_empty() {
            return literal(rng, &Sort::Bool);
        }
        if depth > 0 && rng.percent(35) {
            let left = self.condition(rng, depth - 1);
            return left.join(rng.one_of(&LOGIC), self.condition(rng, depth - 1));
        }
        let (place, time) = rng.one_of(&self.places);
        let subject = self.access(rng, &place, time);
        let sort = subject.sort();
        match sort {
            Sort::Bool if rng.percent(40) => subject.negated(),
            Sort::Bool if rng.percent(90) => subject,
            Sort::Bool | Sort::Enum(_) => {
                subject.join(rng.one_of(&[Eq, Ne]), self.value(rng, &sort, 0))
            }
            _ => {
                let left = if rng.percent(25) { self.operation(rng, subject, 0) } else { subject };
                left.join(rng.one_of(&[Eq, Eq, Ne, Lt, Le, Gt, Ge]), self.value(rng, &sort, 0))
            }
        }
    }

    fn value(&self, rng: &mut Rng, sort: &Sort, depth: u32) -> Expr {
        if depth > 0 && !self.places.is_empty() && rng.percent(12) {
            let condition = self.condition(rng, 0).into();
            let then = self.value(rng, sort, depth - 1).into();
            return Expr::If(condition, then, self.value(rng, sort, depth - 1).into());
        }
        if rng.percent(35) {
            return literal(rng, sort);
        }
        if *sort == Sort::Bool && depth > 0 {
            return self.condition(rng, depth - 1);
        }
        match self.mention(rng, sort) {
            Some(subject) if depth > 0 && rng.percent(50) => {
                self.operation(rng, subject, depth - 1)
            }
            Some(subject) => subject,
            None => literal(rng, sort),
        }
    }

    /// An operator applied to `subject`, which gives the literals their type.
    fn operation(&self, rng: &mut Rng, subject: Expr, depth: u32) -> Expr {
        let sort = subject.sort();
        let op = match sort {
            Sort::Word { .. } if rng.percent(15) => return subject.negated(),
            Sort::Word { .. } if rng.percent(50) => rng.one_of(&LOGIC),
            Sort::Word { .. } | Sort::Range { .. } if rng.percent(15) => {
                return Expr::Minus(subject.into());
            }
            Sort::Word { .. } | Sort::Range { .. } => rng.one_of(&[Add, Sub]),
            _ => return subject,
        };
        subject.join(op, self.value(rng, &sort, depth))
    }

    /// Something of this sort that is no literal.
    fn mention(&self, rng: &mut Rng, sort: &Sort) -> Option<Expr> {
        let mut all: Vec<Expr> =
            self.places.iter().map(|(place, time)| self.access(rng, place, *time)).collect();
        all.retain(|expr| expr.sort() == *sort);
        (!all.is_empty()).then(|| rng.one_of(&all))
    }

    /// The value of a place, or of an element or a bit of it.
    fn access(&self, rng: &mut Rng, place: &Place, time: Time) -> Expr {
        let variable = &place.variable;
        let index_sort = variable.index_sort().filter(|_| place.part.is_none());
        let Some(index_sort) = index_sort.filter(|_| place.is_whole_array() || rng.percent(30))
        else {
            return Expr::Get(place.clone(), time);
        };
        let element = match self.index(rng, &index_sort) {
            Some(index) => Expr::Lookup(variable.clone(), time, index.into()),
            None => Expr::Get(variable.part(rng.u64(0..=index_sort.max())), time),
        };
        match element.sort() {
            Sort::Word { width } if rng.percent(30) => {
                Expr::Bit(element.into(), rng.u64(0..width.into()))
            }
            _ => element,
        }
    }

    /// An index that is not constant, if the scope has the makings of one.
    fn index(&self, rng: &mut Rng, sort: &Sort) -> Option<Expr> {
        if self.bound.as_ref() == Some(sort) && rng.percent(70) {
            return Some(Expr::Bound(sort.clone()));
        }
        let plain = |sort: &Sort| -> Vec<Expr> {
            let fitting =
                self.places.iter().filter(|(it, _)| !it.is_whole_array() && it.sort() == *sort);
            fitting.map(|(place, time)| Expr::Get(place.clone(), *time)).collect()
        };
        let (indices, flags) = (plain(sort), plain(&Sort::Bool));
        if !indices.is_empty() && rng.percent(80) {
            let index = rng.one_of(&indices);
            let shifts = matches!(sort, Sort::Range { .. }) && rng.percent(30);
            return Some(if shifts { index.join(Add, literal(rng, sort)) } else { index });
        }
        let ends = |value: u64| Box::new(Expr::Literal(sort.clone(), value));
        let switches = !flags.is_empty() && rng.percent(40);
        switches.then(|| Expr::If(rng.one_of(&flags).into(), ends(0), ends(sort.max())))
    }
}
