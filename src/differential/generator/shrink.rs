//! Makes a pair that shows a fault as small as single edits can make it.

use refine_lang::model::{AtomKind, Time};

use super::syntax::{
    Assign, Atom, Command, Component, Expr, Init, Pair, Place, System, Variable, distinct,
};

/// `still_fails` must be false for a pair that is not legal, as an edit may leave one.
pub fn shrink(mut pair: Pair, mut still_fails: impl FnMut(&Pair) -> bool) -> Pair {
    // Going on from the last success, not from the top, saves retrying what has just failed.
    let mut resume = 0;
    loop {
        let mut candidates = pair.smaller();
        let count = candidates.len();
        let mut order = (0..count).map(|offset| (resume + offset) % count);
        let Some(at) = order.find(|&at| still_fails(&candidates[at])) else { return pair };
        (pair, resume) = (candidates.swap_remove(at), at);
    }
}

trait Shrink: Clone {
    /// The results of one simplifying edit, the boldest first.
    fn smaller(&self) -> Vec<Self> {
        Vec::new()
    }

    /// Copies of `self` with a smaller value in one field.
    fn varying<T: Shrink>(&self, field: impl Fn(&mut Self) -> &mut T) -> Vec<Self> {
        let with = |value: T| {
            let mut copy = self.clone();
            *field(&mut copy) = value;
            copy
        };
        field(&mut self.clone()).smaller().into_iter().map(with).collect()
    }
}

impl Shrink for Variable {}
impl Shrink for (Place, Time) {}

impl<T: Shrink> Shrink for Vec<T> {
    fn smaller(&self) -> Vec<Self> {
        let without = (0..self.len()).map(|at| [&self[..at], &self[at + 1..]].concat());
        without.chain((0..self.len()).flat_map(|at| self.varying(|it| &mut it[at]))).collect()
    }
}

impl<T: Shrink> Shrink for Option<T> {
    fn smaller(&self) -> Vec<Self> {
        self.iter().flat_map(T::smaller).map(Some).collect()
    }
}

impl Shrink for Pair {
    fn smaller(&self) -> Vec<Self> {
        let without = |variable: Variable| {
            let mut pair = self.clone();
            for component in pair.imp.components_mut().into_iter().chain(pair.spec.components_mut())
            {
                component.forget(&variable);
            }
            pair
        };
        let variables = distinct([self.imp.variables(), self.spec.variables()].concat());
        let fewer = variables.into_iter().map(without).collect();
        [fewer, self.varying(|it| &mut it.imp), self.varying(|it| &mut it.spec)].concat()
    }
}

impl Shrink for System {
    fn smaller(&self) -> Vec<Self> {
        match self {
            Self::Leaf(component) => component.smaller().into_iter().map(Self::Leaf).collect(),
            Self::Group { parts, hidden } => {
                let group = |parts: Vec<Self>, hidden: Vec<Variable>| Self::Group { parts, hidden };
                let mut all = parts.clone();
                let fewer = parts.smaller().into_iter().filter(|parts| !parts.is_empty());
                all.extend(fewer.map(|parts| group(parts, hidden.clone())));
                all.extend(hidden.smaller().into_iter().map(|hidden| group(parts.clone(), hidden)));
                all
            }
        }
    }
}

impl Shrink for Component {
    fn smaller(&self) -> Vec<Self> {
        [self.varying(|it| &mut it.atoms), self.varying(|it| &mut it.inputs)].concat()
    }
}

impl Shrink for Atom {
    fn smaller(&self) -> Vec<Self> {
        let mut all = self.varying(|it| &mut it.update);
        all.extend(self.varying(|it| &mut it.init));
        all.extend(self.varying(|it| &mut it.listed));
        if self.kind != AtomKind::Plain {
            all.push(Self { kind: AtomKind::Plain, ..self.clone() });
        }
        all
    }
}

impl Shrink for Init {
    fn smaller(&self) -> Vec<Self> {
        match self {
            Self::Absent => Vec::new(),
            Self::Shared => vec![Self::Absent],
            Self::Own(commands) => {
                let fewer = commands.smaller().into_iter().map(Self::Own);
                std::iter::once(Self::Absent).chain(fewer).collect()
            }
        }
    }
}

impl Shrink for Command {
    fn smaller(&self) -> Vec<Self> {
        [self.varying(|it| &mut it.assigns), self.varying(|it| &mut it.guard)].concat()
    }
}

impl Shrink for Assign {
    fn smaller(&self) -> Vec<Self> {
        self.varying(|it| &mut it.value)
    }
}

impl Shrink for Expr {
    fn smaller(&self) -> Vec<Self> {
        if matches!(self, Self::Literal(..)) {
            return Vec::new();
        }
        let sort = self.sort();
        let mut all = vec![Self::Literal(sort.clone(), 0), Self::Literal(sort.clone(), sort.max())];
        all.extend(self.operands().into_iter().filter(|operand| operand.sort() == sort).cloned());
        match self {
            Self::Not(inner) => all.extend(inner.smaller().into_iter().map(Self::negated)),
            Self::Binary(op, left, right) => {
                all.extend(left.smaller().into_iter().map(|left| left.join(*op, *right.clone())));
                all.extend(right.smaller().into_iter().map(|right| left.clone().join(*op, right)));
            }
            _ => {}
        }
        all
    }
}
