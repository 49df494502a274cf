//! Sets, lists and bags. Where two meet, they have one kind and one type of element.

use std::sync::Arc;

use super::integer::Integer;
use crate::model::BinaryOp::{Add, Eq, Gt, Lt, Ne, Sub};
use crate::model::{Collection, CollectionKind, Datum, Expr, Sort, Type, Value};

/// A datum that is a collection.
#[derive(Clone, Copy)]
pub struct Members<'a> {
    pub of: &'a Arc<Collection>,
    pub datum: &'a Datum,
}

/// The order in which a bag keeps its elements.
fn is_less(left: &Datum, right: &Datum) -> Expr {
    let pairs = left.cells.iter().zip(&*right.cells).rev();
    pairs.fold(Expr::truth(false), |rest, (a, b)| {
        let is_less = match a.sort() {
            Sort::Bool => a.negated().and(b),
            Sort::Enum(_) => {
                let rank = Sort::Range { max: a.sort().max() };
                let rank = |it: &Expr| it.select(|at| Expr::constant(&rank, at as Value));
                Expr::apply(Lt, &rank(a), &rank(b))
            }
            _ => Expr::apply(Lt, a, b),
        };
        is_less.or(&a.equals(b).and(&rest))
    })
}

impl<'a> Members<'a> {
    pub fn of(datum: &'a Datum) -> Option<Self> {
        if let Type::Collection(of) = &datum.ty { Some(Self { of, datum }) } else { None }
    }

    fn with_places(self, size: &Integer, places: impl IntoIterator<Item = Datum>) -> Datum {
        let (mut cells, mut capacity) = (vec![Expr::truth(false)], 0);
        for place in places {
            cells.extend_from_slice(&place.cells);
            capacity += 1;
        }
        let of = self.of.with_capacity(capacity);
        cells[0] = size.wrapped(&of.size_sort());
        Datum::new(Type::Collection(of), cells)
    }

    /// A set or a bag with so much room, from each of its tallies in the sort of the new ones.
    fn with_tallies(self, capacity: usize, tally: impl Fn(usize, Expr) -> Expr) -> Datum {
        let is_set = self.of.kind == CollectionKind::Set;
        let of = if is_set { self.of.clone() } else { self.of.with_capacity(capacity) };
        let sort = of.tally_sort().of_expr();
        let cells = self.datum.cells.iter().enumerate();
        Datum::new(Type::Collection(of), cells.map(|(at, own)| tally(at, own.converted(&sort))))
    }

    /// Zeros beyond the capacity.
    pub fn place(self, at: usize) -> Datum {
        if at < self.of.capacity { self.datum.element(at) } else { Datum::zero(&self.of.element) }
    }

    /// Whether a place is in use.
    pub fn fills(self, at: usize) -> Expr {
        self.size().versus(Gt, at as i128)
    }

    /// For each value of the universe, whether it is `element`.
    fn matches(self, universe: &[Vec<Value>], element: &Datum) -> Vec<Expr> {
        let (yes, no) = (Expr::truth(true), Expr::truth(false));
        if let Some(values) = element.values() {
            return universe
                .iter()
                .map(|it| if *it == values { &yes } else { &no }.clone())
                .collect();
        }
        let is = |values: &Vec<Value>| {
            Expr::all(element.cells.iter().zip(values).map(|(cell, &value)| cell.with(Eq, value)))
        };
        universe.iter().map(is).collect()
    }

    pub fn size(self) -> Integer {
        let cells = &self.datum.cells;
        if self.of.universe.is_none() {
            return Integer::of_size(&cells[0]);
        }
        let tallies: Vec<Integer> = cells.iter().map(Integer::of_size).collect();
        Integer::sum(&tallies).expect("sizes are within the limits")
    }

    /// The work of [`Members::contains`], in terms.
    pub fn cost_of_search(self, element: &Datum) -> usize {
        match (&self.of.universe, element.values()) {
            (Some(_), Some(_)) => 1,
            (Some(universe), None) => universe.len() * element.cells.len(),
            (None, _) => self.datum.cells.len(),
        }
    }

    pub fn contains(self, element: &Datum) -> Expr {
        let Some(universe) = &self.of.universe else {
            let holds = |at: usize| self.fills(at).and(&self.place(at).equals(element));
            return Expr::any((0..self.of.capacity).map(holds));
        };
        let has = |at: usize| self.datum.cells[at].with(Ne, 0);
        match (element.values(), &element.ty) {
            (Some(values), _) => universe.binary_search(&values).map_or(Expr::truth(false), has),
            (None, Type::Plain(_)) => element.cells[0].select(has),
            _ => Expr::any(
                (0..).zip(self.matches(universe, element)).map(|(at, is)| is.and(&has(at))),
            ),
        }
    }

    /// What may be an element, each with whether it is one.
    pub fn candidates(self) -> Vec<(Datum, Expr)> {
        match &self.of.universe {
            Some(universe) => (universe.iter().zip(&*self.datum.cells))
                .map(|(value, tally)| (Datum::constant(&self.of.element, value), tally.with(Ne, 0)))
                .collect(),
            None => (0..self.of.capacity).map(|at| (self.place(at), self.fills(at))).collect(),
        }
    }

    /// The same, but only the first of several equal ones counts. For a list this is quadratic.
    pub fn distinct(self) -> Vec<(Datum, Expr)> {
        let all = self.candidates();
        let earlier = |at: usize| match self.of.kind {
            _ if self.of.universe.is_some() => &[][..],
            CollectionKind::List => &all[..at],
            _ => &all[at.saturating_sub(1)..at],
        };
        let first = |(at, (element, is_in)): (usize, &(Datum, Expr))| {
            let repeats = Expr::any(earlier(at).iter().map(|(other, _)| other.equals(element)));
            (element.clone(), is_in.and(&repeats.negated()))
        };
        all.iter().enumerate().map(first).collect()
    }

    /// Whether the places in use are in the order of a bag.
    pub(super) fn is_sorted(self) -> Expr {
        let descends =
            |at: usize| self.fills(at).and(&is_less(&self.place(at), &self.place(at - 1)));
        Expr::any((1..self.of.capacity).map(descends)).negated()
    }

    /// With `element` added, if `when` holds. In a list it comes last.
    pub fn with(self, element: &Datum, when: &Expr) -> Datum {
        if let Some(universe) = &self.of.universe {
            let is_added = self.matches(universe, element);
            return self.with_tallies(self.of.capacity + 1, |at, tally| {
                match is_added[at].and(when) {
                    no if no.is_false() => tally,
                    is_added if *tally.sort() == Sort::Bool => tally.or(&is_added),
                    is_added => is_added.choose(&tally.with(Add, 1), &tally),
                }
            });
        }
        let size = self.size();
        let stays = |at: usize| match self.of.kind {
            CollectionKind::List => self.fills(at),
            _ => self.fills(at).and(&is_less(element, &self.place(at)).negated()),
        };
        let stay: Vec<Expr> = (0..=self.of.capacity).map(stays).collect();
        let place = |at: usize| {
            let (own, before) = (self.place(at), at.checked_sub(1));
            if self.of.kind == CollectionKind::List {
                return element.or_else(&size.versus(Eq, at as i128).and(when), &own);
            }
            let moved =
                before.map_or(element.clone(), |it| element.or_else(&stay[it], &self.place(it)));
            moved.or_else(&stay[at].negated().and(when), &own)
        };
        let grown = size.plus(&Integer::of_size(when)).expect("sizes are within the limits");
        self.with_places(&grown, (0..=self.of.capacity).map(place))
    }

    /// A set or a bag with one `element` fewer, if it has one and `when` holds.
    pub fn without(self, element: &Datum, when: &Expr) -> Datum {
        if let Some(universe) = &self.of.universe {
            let is_taken = self.matches(universe, element);
            return self.with_tallies(self.of.capacity, |at, tally| match is_taken[at].and(when) {
                no if no.is_false() => tally,
                is_taken if *tally.sort() == Sort::Bool => tally.and(&is_taken.negated()),
                is_taken => is_taken.and(&tally.with(Ne, 0)).choose(&tally.with(Sub, 1), &tally),
            });
        }
        let is_taken = self.contains(element).and(when);
        let place = |at: usize| {
            let stays = self.fills(at).and(&is_less(&self.place(at), element));
            self.place(at + 1).or_else(&is_taken.and(&stays.negated()), &self.place(at))
        };
        let size =
            self.size().minus(&Integer::of_size(&is_taken)).expect("sizes are within the limits");
        self.with_places(&size, (0..self.of.capacity).map(place))
    }

    /// Of a list that is not empty.
    pub fn tail(self) -> Datum {
        let size = self.size().minus(&Integer::constant(1)).expect("sizes are within the limits");
        self.with_places(&size, (1..self.of.capacity).map(|at| self.place(at)))
    }

    /// The work of [`Members::plus`] or [`Members::minus`], in terms.
    pub fn cost_of_merging(self, other: Self) -> usize {
        let cells = self.datum.cells.len() + other.datum.cells.len();
        cells.saturating_mul(match self.of.kind {
            _ if self.of.universe.is_some() => 1,
            CollectionKind::List => self.of.size_sort().bits() + 1,
            _ => 4 * other.of.capacity,
        })
    }

    pub fn plus(self, other: Self) -> Datum {
        if self.of.universe.is_some() {
            return self.with_tallies(self.of.capacity + other.of.capacity, |at, tally| {
                let more = other.datum.cells[at].converted(tally.sort());
                if *tally.sort() == Sort::Bool {
                    tally.or(&more)
                } else {
                    Expr::apply(Add, &tally, &more)
                }
            });
        }
        if self.of.kind == CollectionKind::Bag {
            return self.with_each(other, |bag, element, is_in| bag.with(element, is_in));
        }
        // The second list is shifted by each bit of the size of the first in turn.
        let (capacity, zero) =
            (self.of.capacity + other.of.capacity, Datum::zero(&self.of.element));
        let bits = self.of.size_sort().bits().max(1) as u32;
        let size = self.size().wrapped(&Sort::Word { width: bits });
        let shifted =
            (0..bits).fold(Vec::from_iter((0..capacity).map(|at| other.place(at))), |row, bit| {
                let (is_set, from) = (size.bit(bit), |at: usize| at.checked_sub(1 << bit));
                (0..capacity)
                    .map(|at| from(at).map_or(&zero, |it| &row[it]).or_else(&is_set, &row[at]))
                    .collect()
            });
        let places = (0..capacity).map(|at| self.place(at).or_else(&self.fills(at), &shifted[at]));
        self.with_places(
            &self.size().plus(&other.size()).expect("sizes are within the limits"),
            places,
        )
    }

    /// Of two sets or two bags.
    pub fn minus(self, other: Self) -> Datum {
        if self.of.universe.is_none() {
            return self.with_each(other, |bag, element, is_in| bag.without(element, is_in));
        }
        self.with_tallies(self.of.capacity, |at, tally| {
            let taken = &other.datum.cells[at];
            if *tally.sort() == Sort::Bool {
                return tally.and(&taken.negated());
            }
            let left = Integer::of_size(&tally).minus(&Integer::of_size(taken));
            left.expect("sizes are within the limits")
                .max(&Integer::constant(0))
                .wrapped(tally.sort())
        })
    }

    fn with_each(self, other: Self, change: impl Fn(Members<'_>, &Datum, &Expr) -> Datum) -> Datum {
        other.candidates().iter().fold(self.datum.clone(), |so_far, (element, is_in)| {
            change(Members::of(&so_far).expect("it stays a collection"), element, is_in)
        })
    }
}
