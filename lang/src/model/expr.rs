//! Typed expressions over scalars.

use std::sync::Arc;

use super::{Sort, Value, VarId};

/// Which value of a variable is meant: `x` or `x'`. `e?` is the new value of `e`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Time {
    Old,
    New,
}

/// Both operands have one sort. The logical operators work bit by bit on words, `Add` and `Sub`
/// wrap in their sort, and comparisons are unsigned.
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
        }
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
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expr(Arc<(Sort, ExprKind)>);

impl Expr {
    pub fn new(sort: Sort, kind: ExprKind) -> Self {
        Self(Arc::new((sort, kind)))
    }

    pub fn sort(&self) -> &Sort {
        &self.0.0
    }

    pub fn kind(&self) -> &ExprKind {
        &self.0.1
    }

    pub fn truth(value: bool) -> Self {
        Self::new(Sort::Bool, ExprKind::Const(value.into()))
    }

    /// The value of a scalar of the given sort.
    pub fn var(var: VarId, sort: &Sort, time: Time) -> Self {
        let sort = if *sort == Sort::Event { Sort::Bool } else { sort.clone() };
        Self::new(sort, ExprKind::Var(var, time))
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
            ExprKind::Bit(inner, _) | ExprKind::Not(inner) => vec![inner],
            ExprKind::Binary(_, left, right) => vec![left, right],
            ExprKind::If { condition, then, otherwise } => vec![condition, then, otherwise],
            ExprKind::Select { index, options } => std::iter::once(index).chain(options).collect(),
        }
    }

    /// Calls `visit` for every mention of a scalar.
    pub fn for_each_var(&self, visit: &mut impl FnMut(VarId, Time)) {
        match self.kind() {
            ExprKind::Var(var, time) => visit(*var, *time),
            ExprKind::Word(bits, time) => bits.iter().for_each(|bit| visit(*bit, *time)),
            _ => self.operands().into_iter().for_each(|operand| operand.for_each_var(visit)),
        }
    }

    /// The same operator over other operands.
    pub fn map_operands(&self, map: impl Fn(&Expr) -> Expr) -> Self {
        let kind = match self.kind() {
            ExprKind::Const(_) | ExprKind::Var(..) | ExprKind::Word(..) => return self.clone(),
            ExprKind::Bit(word, bit) => ExprKind::Bit(map(word), *bit),
            ExprKind::Not(inner) => ExprKind::Not(map(inner)),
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

    /// The same expression over other scalars.
    pub fn map_vars(&self, rename: &impl Fn(VarId) -> VarId) -> Self {
        let kind = match self.kind() {
            ExprKind::Var(var, time) => ExprKind::Var(rename(*var), *time),
            ExprKind::Word(bits, time) => {
                ExprKind::Word(bits.iter().map(|bit| rename(*bit)).collect(), *time)
            }
            _ => return self.map_operands(|operand| operand.map_vars(rename)),
        };
        Self::new(self.sort().clone(), kind)
    }

    /// The operands of a chain of `op`, from left to right; just the expression if it is none.
    pub fn chain(&self, op: BinaryOp) -> Vec<&Expr> {
        let (mut terms, mut pending) = (Vec::new(), vec![self]);
        while let Some(term) = pending.pop() {
            match term.kind() {
                ExprKind::Binary(inner, left, right) if *inner == op => {
                    pending.extend([right, left])
                }
                _ => terms.push(term),
            }
        }
        terms
    }

    /// Equal for clones of one expression, and different for all others that exist at the time.
    pub fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}
