//! Typed expressions over scalars.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::{FxHashSet, FxHasher};

use super::{Sort, Value, VarId};

/// Which value of a variable is meant: `x` or `x'`. `e?` is the new value of `e`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Time {
    Old,
    New,
}

/// Both operands have one sort. The logical operators work bit by bit on words, `Add` and `Sub`
/// wrap in their sort, and comparisons are unsigned. `Mul`, `Div` and `Rem` take words. By 0, the
/// quotient is all ones and the remainder is the dividend.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    And,
    Or,
    Xor,
    Implies,
    Iff,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
}

impl BinaryOp {
    /// As it is written in a model.
    pub fn symbol(self) -> &'static str {
        use BinaryOp::*;
        match self {
            And => "&",
            Or => "|",
            Xor => "^",
            Implies => "=>",
            Iff => "<=>",
            Eq => "=",
            Ne => "!=",
            Lt => "<",
            Le => "<=",
            Gt => ">",
            Ge => ">=",
            Add => "+",
            Sub => "-",
            Mul => "*",
            Div => "/",
            Rem => "%",
        }
    }

    pub fn is_arithmetic(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Sub | Mul | Div | Rem)
    }

    pub fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Eq | Ne | Lt | Le | Gt | Ge)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ExprKind {
    Const(Value),
    Var(VarId, Time),
    /// A word made of Boolean scalars, the least significant first.
    Word(Vec<VarId>, Time),
    /// One bit of a word.
    Bit(Expr, u32),
    /// Bit by bit on words.
    Not(Expr),
    /// The number in a range or a word, as one of another, modulo the size of that.
    Convert(Expr),
    Binary(BinaryOp, Expr, Expr),
    If {
        condition: Expr,
        then: Expr,
        otherwise: Expr,
    },
    /// `options[index]`, with one option for each value of the index's sort.
    Select {
        index: Expr,
        options: Vec<Expr>,
    },
}

/// An expression with its sort. Cloning is cheap.
///
/// Statements leave expressions that are small as graphs and huge as trees. A walk must remember
/// what it has done with each that [is shared](Expr::is_shared).
#[derive(Clone, Debug)]
pub struct Expr(Arc<Term>);

#[derive(Debug)]
struct Term {
    sort: Sort,
    kind: ExprKind,
    /// As a tree, up to `u32::MAX`.
    size: u32,
    depth: u32,
    hash: u64,
}

/// To go through a tree of this size again is cheaper than to remember it.
const SMALL: u32 = 8;

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.is_equal(other, &mut FxHashSet::default())
    }
}

impl Eq for Expr {}

impl Expr {
    pub fn new(sort: Sort, kind: ExprKind) -> Self {
        let mut hasher = FxHasher::default();
        (sort.max(), &kind).hash(&mut hasher);
        let (mut size, mut depth) = (1_u32, 0);
        let count = |operand: &Expr| {
            (size, depth) = (size.saturating_add(operand.0.size), depth.max(operand.0.depth + 1));
        };
        match &kind {
            ExprKind::Const(_) | ExprKind::Var(..) | ExprKind::Word(..) => {}
            ExprKind::Bit(it, _) | ExprKind::Not(it) | ExprKind::Convert(it) => {
                [it].into_iter().for_each(count);
            }
            ExprKind::Binary(_, left, right) => [left, right].into_iter().for_each(count),
            ExprKind::If { condition, then, otherwise } => {
                [condition, then, otherwise].into_iter().for_each(count);
            }
            ExprKind::Select { index, options } => options.iter().chain([index]).for_each(count),
        }
        Self(Arc::new(Term { sort, kind, size, depth, hash: hasher.finish() }))
    }

    pub fn sort(&self) -> &Sort {
        &self.0.sort
    }

    pub fn kind(&self) -> &ExprKind {
        &self.0.kind
    }

    /// How many terms it has when it is written out, up to `u32::MAX`.
    pub fn size(&self) -> usize {
        self.0.size as usize
    }

    pub fn depth(&self) -> usize {
        self.0.depth as usize
    }

    /// Whether a walk may meet it again, and had better remember it by its [address](Expr::address).
    pub fn is_shared(&self) -> bool {
        self.0.size > SMALL && Arc::strong_count(&self.0) > 1
    }

    /// `begun` has the pairs that are equal, unless the whole comparison fails.
    fn is_equal(&self, other: &Self, begun: &mut FxHashSet<(usize, usize)>) -> bool {
        use ExprKind::*;
        if Arc::ptr_eq(&self.0, &other.0) {
            return true;
        }
        if self.0.hash != other.0.hash || self.0.size != other.0.size || self.sort() != other.sort()
        {
            return false;
        }
        if self.0.size <= SMALL {
            return self.kind() == other.kind();
        }
        let is_same_operator = match (self.kind(), other.kind()) {
            (Bit(_, a), Bit(_, b)) => a == b,
            (Binary(a, ..), Binary(b, ..)) => a == b,
            (Select { options: a, .. }, Select { options: b, .. }) => a.len() == b.len(),
            (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b),
        };
        let pairs = || self.operands().into_iter().zip(other.operands());
        is_same_operator
            && (!begun.insert((self.address(), other.address()))
                || pairs().all(|(a, b)| a.is_equal(b, begun)))
    }

    pub fn truth(value: bool) -> Self {
        Self::new(Sort::Bool, ExprKind::Const(value.into()))
    }

    /// The value of a scalar of the given sort.
    pub fn var(var: VarId, sort: &Sort, time: Time) -> Self {
        Self::new(sort.of_expr(), ExprKind::Var(var, time))
    }

    pub fn binary(op: BinaryOp, left: Expr, right: Expr) -> Self {
        let sort = if op.is_comparison() { Sort::Bool } else { left.sort().clone() };
        Self::new(sort, ExprKind::Binary(op, left, right))
    }

    pub fn negated(&self) -> Self {
        match self.kind() {
            ExprKind::Const(value) => {
                Self::new(self.sort().clone(), ExprKind::Const(value ^ self.sort().max()))
            }
            ExprKind::Not(inner) => inner.clone(),
            _ => Self::new(self.sort().clone(), ExprKind::Not(self.clone())),
        }
    }

    /// The conjunction of Boolean expressions, as a balanced tree without constants.
    pub fn all(terms: impl IntoIterator<Item = Expr>) -> Self {
        Self::join(BinaryOp::And, true, terms)
    }

    /// The disjunction of Boolean expressions, as a balanced tree without constants.
    pub fn any(terms: impl IntoIterator<Item = Expr>) -> Self {
        Self::join(BinaryOp::Or, false, terms)
    }

    fn join(op: BinaryOp, neutral: bool, terms: impl IntoIterator<Item = Expr>) -> Self {
        let mut level = Vec::new();
        for term in terms {
            match term.kind() {
                ExprKind::Const(value) if (*value != 0) == neutral => {}
                ExprKind::Const(_) => return term,
                _ => level.push(term),
            }
        }
        while level.len() > 1 {
            let pair = |pair: &[Expr]| match pair {
                [left, right] => Self::binary(op, left.clone(), right.clone()),
                _ => pair[0].clone(),
            };
            level = level.chunks(2).map(pair).collect();
        }
        level.pop().unwrap_or_else(|| Self::truth(neutral))
    }

    /// The direct subexpressions.
    pub fn operands(&self) -> Vec<&Expr> {
        match self.kind() {
            ExprKind::Const(_) | ExprKind::Var(..) | ExprKind::Word(..) => Vec::new(),
            ExprKind::Bit(inner, _) | ExprKind::Not(inner) | ExprKind::Convert(inner) => {
                vec![inner]
            }
            ExprKind::Binary(_, left, right) => vec![left, right],
            ExprKind::If { condition, then, otherwise } => vec![condition, then, otherwise],
            ExprKind::Select { index, options } => std::iter::once(index).chain(options).collect(),
        }
    }

    /// The same operator over other operands.
    pub fn map_operands(&self, mut map: impl FnMut(&Expr) -> Expr) -> Self {
        let kind = match self.kind() {
            ExprKind::Const(_) | ExprKind::Var(..) | ExprKind::Word(..) => return self.clone(),
            ExprKind::Bit(word, bit) => ExprKind::Bit(map(word), *bit),
            ExprKind::Not(inner) => ExprKind::Not(map(inner)),
            ExprKind::Convert(inner) => ExprKind::Convert(map(inner)),
            ExprKind::Binary(op, left, right) => ExprKind::Binary(*op, map(left), map(right)),
            ExprKind::If { condition, then, otherwise } => ExprKind::If {
                condition: map(condition),
                then: map(then),
                otherwise: map(otherwise),
            },
            ExprKind::Select { index, options } => {
                ExprKind::Select { index: map(index), options: options.iter().map(map).collect() }
            }
        };
        Self::new(self.sort().clone(), kind)
    }

    /// Equal for clones of one expression, and different for all others that exist at the time.
    pub fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}
