//! Expressions that are built with their constants folded.

use super::BinaryOp::{self, *};
use super::{Expr, ExprKind, Sort, Value};

impl BinaryOp {
    /// The operator on values of a sort whose largest is `max`.
    pub fn on_values(self, left: Value, right: Value, max: Value) -> Value {
        let (a, b, size) = (u128::from(left), u128::from(right), u128::from(max) + 1);
        match self {
            And => left & right,
            Or => left | right,
            Xor => left ^ right,
            Implies => (left ^ max) | right,
            Iff => left ^ right ^ max,
            Eq => (left == right).into(),
            Ne => (left != right).into(),
            Lt => (left < right).into(),
            Le => (left <= right).into(),
            Gt => (left > right).into(),
            Ge => (left >= right).into(),
            Add => ((a + b) % size) as Value,
            Sub => ((a + size - b) % size) as Value,
            Mul => (a * b % size) as Value,
            Div => left.checked_div(right).unwrap_or(max),
            Rem => left.checked_rem(right).unwrap_or(left),
        }
    }
}

impl Expr {
    /// A value of a cell of the given sort.
    pub fn constant(sort: &Sort, value: Value) -> Self {
        Self::new(sort.of_expr(), ExprKind::Const(value))
    }

    /// Its value, if it is a constant.
    pub fn value(&self) -> Option<Value> {
        if let ExprKind::Const(value) = self.kind() { Some(*value) } else { None }
    }

    pub fn is_false(&self) -> bool {
        self.value() == Some(0)
    }

    pub fn is_true(&self) -> bool {
        self.value() == Some(1)
    }

    /// The value, also of an expression whose sort has no other.
    fn known(&self) -> Option<Value> {
        self.value().or((self.sort().max() == 0).then_some(0))
    }

    fn is_negation_of(&self, other: &Expr) -> bool {
        let negates = |a: &Expr, b: &Expr| matches!(a.kind(), ExprKind::Not(inner) if inner == b);
        negates(self, other) || negates(other, self)
    }

    pub fn and(&self, other: &Expr) -> Self {
        Self::apply(And, self, other)
    }

    pub fn or(&self, other: &Expr) -> Self {
        Self::apply(Or, self, other)
    }

    pub fn equals(&self, other: &Expr) -> Self {
        Self::apply(Eq, self, other)
    }

    /// `self op value`, where the value is of its own sort.
    pub fn with(&self, op: BinaryOp, value: Value) -> Self {
        Self::apply(op, self, &Self::constant(self.sort(), value))
    }

    /// The zero of its sort.
    pub fn zero(&self) -> Self {
        Self::constant(self.sort(), 0)
    }

    pub fn apply(op: BinaryOp, left: &Expr, right: &Expr) -> Self {
        let (max, is_bool) = (left.sort().max(), *left.sort() == Sort::Bool);
        match (op, left.known(), right.known()) {
            (_, Some(a), Some(b)) => {
                let sort = if op.is_comparison() { &Sort::Bool } else { left.sort() };
                Self::constant(sort, op.on_values(a, b, max))
            }
            (And | Or | Xor | Eq | Ne | Add, Some(_), None) => Self::apply(op, right, left),
            (And, _, Some(0)) => right.clone(),
            (Or, _, Some(all)) if all == max => right.clone(),
            (And, _, Some(all)) if all == max => left.clone(),
            (Or | Xor | Add | Sub, _, Some(0)) | (Mul | Div, _, Some(1)) => left.clone(),
            (Eq, _, Some(1)) | (Ne, _, Some(0)) if is_bool => left.clone(),
            (Eq | Ne, _, Some(_)) if is_bool => left.negated(),
            (Lt, _, Some(0)) | (Gt, Some(0), _) => Self::truth(false),
            (Ge, _, Some(0)) | (Le, Some(0), _) => Self::truth(true),
            (Gt, _, Some(all)) | (Lt, Some(all), _) if all == max => Self::truth(false),
            (Le, _, Some(all)) | (Ge, Some(all), _) if all == max => Self::truth(true),
            (And | Or, ..) if left == right => left.clone(),
            (And | Or, ..) if is_bool && left.is_negation_of(right) => Self::truth(op == Or),
            _ if op.is_comparison() && left == right => Self::truth(matches!(op, Eq | Le | Ge)),
            _ => Self::binary(op, left.clone(), right.clone()),
        }
    }

    /// `if self then … else … fi`.
    pub fn choose(&self, then: &Expr, otherwise: &Expr) -> Self {
        let truth = |it: &Expr| it.value().filter(|_| *it.sort() == Sort::Bool);
        match (self.value(), truth(then), truth(otherwise)) {
            (Some(0), ..) => otherwise.clone(),
            (Some(_), ..) => then.clone(),
            _ if then == otherwise => then.clone(),
            (_, Some(0), _) => self.negated().and(otherwise),
            (_, Some(_), _) => self.or(otherwise),
            (_, _, Some(0)) => self.and(then),
            (_, _, Some(_)) => self.negated().or(then),
            _ => {
                let (condition, then, otherwise) = (self.clone(), then.clone(), otherwise.clone());
                Self::new(then.sort().clone(), ExprKind::If { condition, then, otherwise })
            }
        }
    }

    /// `option(self)`, where `self` is no word.
    pub fn select(&self, mut option: impl FnMut(usize) -> Expr) -> Self {
        if let Some(at) = self.known() {
            return option(at as usize);
        }
        let options: Vec<Expr> = (0..=self.sort().max() as usize).map(option).collect();
        let sort = options[0].sort().clone();
        let is_number = |sort: &Sort| matches!(sort, Sort::Range { .. });
        if options.iter().all(|it| *it == options[0]) {
            options[0].clone()
        } else if *self.sort() == Sort::Bool {
            self.choose(&options[1], &options[0])
        } else if is_number(self.sort())
            && is_number(&sort)
            && (0..).zip(&options).all(|(at, it)| it.value() == Some(at))
        {
            self.converted(&sort)
        } else {
            Self::new(sort, ExprKind::Select { index: self.clone(), options })
        }
    }

    /// The same number in another range or word, modulo the size of that.
    pub fn converted(&self, sort: &Sort) -> Self {
        match (self.known(), self.kind()) {
            _ if self.sort() == sort => self.clone(),
            _ if sort.max() == 0 => Self::constant(sort, 0),
            (Some(value), _) => Self::constant(sort, Add.on_values(value, 0, sort.max())),
            (_, ExprKind::Convert(inner)) if inner.sort().max() <= self.sort().max() => {
                inner.converted(sort)
            }
            _ => Self::new(sort.clone(), ExprKind::Convert(self.clone())),
        }
    }

    /// One bit of a word.
    pub fn bit(&self, at: u32) -> Self {
        match self.value() {
            Some(word) => Self::truth(word >> at & 1 == 1),
            None => Self::new(Sort::Bool, ExprKind::Bit(self.clone(), at)),
        }
    }

    /// The same operator over other operands, folded. `map` is asked only for those that matter.
    pub fn refolded(&self, mut map: impl FnMut(&Expr) -> Expr) -> Self {
        match self.kind() {
            ExprKind::Const(_) | ExprKind::Var(..) | ExprKind::Word(..) => self.clone(),
            ExprKind::Bit(word, bit) => map(word).bit(*bit),
            ExprKind::Not(inner) => map(inner).negated(),
            ExprKind::Convert(inner) => map(inner).converted(self.sort()),
            ExprKind::Binary(op, left, right) => match (op, map(left)) {
                (And, left) if left.is_false() => left,
                (Or, left) if left.value() == Some(left.sort().max()) => left,
                (_, left) => Self::apply(*op, &left, &map(right)),
            },
            ExprKind::If { condition, then, otherwise } => {
                let condition = map(condition);
                match condition.value() {
                    Some(value) => map(if value != 0 { then } else { otherwise }),
                    None => condition.choose(&map(then), &map(otherwise)),
                }
            }
            ExprKind::Select { index, options } => map(index).select(|at| map(&options[at])),
        }
    }
}
