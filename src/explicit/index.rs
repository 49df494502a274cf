//! Conditions sorted by the values that they ask for, so that most of them need no look.

use std::collections::BTreeMap;

use refine_lang::model::{BinaryOp, Expr, ExprKind, Sort, Time, Value, VarId};
use rustc_hash::FxHashMap;

use crate::schedule::tuning;

/// A scalar has a value.
#[derive(Clone, Copy)]
pub struct Test {
    pub scalar: (Time, VarId),
    pub value: Value,
}

/// It leaves out only items that fail one of their tests.
pub enum Index<T> {
    Item(T),
    Each(Vec<Self>),
    /// Sorted by the value of the scalar.
    By((Time, VarId), Vec<(Value, Self)>),
}

impl<T> Index<T> {
    /// New values come first: once they are known, no old one is looked at in vain.
    pub fn new(mut items: Vec<(Vec<Test>, T)>) -> Self {
        if items.len() == 1 {
            return Self::Item(items.remove(0).1);
        }
        let mut counts: FxHashMap<(Time, VarId), usize> = FxHashMap::default();
        for test in items.iter().flat_map(|(tests, _)| tests) {
            *counts.entry(test.scalar).or_default() += 1;
        }
        // Each part with the position of its first item.
        let (mut parts, mut groups) =
            (Vec::new(), BTreeMap::<_, (usize, BTreeMap<_, Vec<_>>)>::new());
        for (position, (mut tests, item)) in items.into_iter().enumerate() {
            let shared = tests.iter().filter(|test| counts[&test.scalar] > 1);
            match shared.max_by_key(|it| (it.scalar.0, counts[&it.scalar], it.scalar.1)).copied() {
                None => parts.push((position, Self::Item(item))),
                Some(Test { scalar, value }) => {
                    tests.retain(|test| test.scalar != scalar);
                    let (_, cases) = groups.entry(scalar).or_insert((position, BTreeMap::new()));
                    cases.entry(value).or_default().push((tests, item));
                }
            }
        }
        for (scalar, (position, cases)) in groups {
            let cases = cases.into_iter().map(|(value, items)| (value, Self::new(items)));
            parts.push((position, Self::By(scalar, cases.collect())));
        }
        parts.sort_by_key(|(position, _)| *position);
        match parts.len() {
            1 => parts.remove(0).1,
            _ => Self::Each(parts.into_iter().map(|(_, part)| part).collect()),
        }
    }

    /// The cases that a value leaves: all, if it is not known.
    pub fn fitting(cases: &[(Value, Self)], value: Option<Value>) -> &[(Value, Self)] {
        let Some(value) = value else { return cases };
        cases.binary_search_by_key(&value, |case| case.0).map_or(&[], |at| &cases[at..=at])
    }
}

/// Some of the tests that a condition implies.
pub fn tests(condition: &Expr) -> Vec<Test> {
    let (mut tests, mut pending) = (Vec::new(), vec![condition]);
    for _ in 0..tuning::INDEXED_TERMS {
        let Some(link) = pending.pop() else { break };
        match link.kind() {
            ExprKind::Binary(BinaryOp::And, left, right) => pending.extend([right, left]),
            _ => tests.extend(test(link)),
        }
    }
    tests
}

/// The test that says the same as the condition, if one does.
pub fn test(condition: &Expr) -> Option<Test> {
    let of = |scalar: &Expr, value: Value| match *scalar.kind() {
        ExprKind::Var(var, time) => Some(Test { scalar: (time, var), value }),
        _ => None,
    };
    match condition.kind() {
        _ if *condition.sort() != Sort::Bool => None,
        ExprKind::Not(inner) => of(inner, 0),
        ExprKind::Binary(BinaryOp::Eq, left, right) => of(left, right.value()?),
        _ => of(condition, 1),
    }
}
