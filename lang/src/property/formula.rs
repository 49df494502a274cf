//! Checked formulas of all the logics.

use std::sync::Arc;

use crate::model::{AtomId, BinaryOp, Expr};
use crate::source::Span;

/// The atoms that play together. Sorted, and never empty: `<<>>` is `A`.
pub type Team = Arc<[AtomId]>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Op {
    /// A condition on the values after a round, which are its new ones. Only in a `step` property
    /// does it have old ones too.
    Holds(Expr),
    Not,
    /// Of any number of operands.
    And,
    /// Of any number of operands.
    Or,
    Implies,
    Iff,
    Next,
    Eventually,
    Always,
    Until,
    WeakUntil,
    Release,
    AllPaths,
    SomePath,
    /// `<<team>>`, over one temporal operator.
    CanForce(Team),
    /// `[[team]]`, over one temporal operator.
    CannotAvoid(Team),
    /// `mu`.
    Least,
    /// `nu`.
    Greatest,
    /// The variable of the fixpoint that has this many others around it.
    Variable(usize),
}

impl Op {
    pub fn is_boolean(&self) -> bool {
        matches!(self, Op::Not | Op::And | Op::Or | Op::Implies | Op::Iff)
    }

    pub fn is_temporal(&self) -> bool {
        use Op::*;
        matches!(self, Next | Eventually | Always | Until | WeakUntil | Release)
    }

    pub fn is_game(&self) -> bool {
        matches!(self, Op::CanForce(_) | Op::CannotAvoid(_))
    }

    pub fn is_quantifier(&self) -> bool {
        self.is_game() || matches!(self, Op::AllPaths | Op::SomePath)
    }

    pub fn is_fixpoint(&self) -> bool {
        matches!(self, Op::Least | Op::Greatest)
    }
}

/// Whether making a part truer makes the whole truer or falser.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Polarity {
    Positive,
    Negative,
    Mixed,
}

#[derive(Clone, Debug)]
pub struct Formula {
    pub op: Op,
    pub operands: Vec<Formula>,
    /// The copies that `forall` and `exists` make of a text all have its span.
    pub span: Span,
    /// Which copy of a quantifier's body this is, as in `i = 3`.
    pub instance: Option<Arc<str>>,
}

impl Formula {
    pub fn new(op: Op, operands: Vec<Formula>, span: Span) -> Self {
        Self { op, operands, span, instance: None }
    }

    pub fn truth(value: bool, span: Span) -> Self {
        Self::new(Op::Holds(Expr::truth(value)), Vec::new(), span)
    }

    /// The formula as the operand of `op`, at the same place.
    pub fn under(self, op: Op) -> Self {
        let span = self.span;
        Self::new(op, vec![self], span)
    }

    /// The formula and all within it, each before its operands.
    pub fn parts(&self) -> impl Iterator<Item = &Formula> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let part = pending.pop()?;
            pending.extend(part.operands.iter().rev());
            Some(part)
        })
    }

    /// The expressions at its leaves.
    pub fn conditions(&self) -> impl Iterator<Item = &Expr> {
        self.parts().filter_map(|part| match &part.op {
            Op::Holds(condition) => Some(condition),
            _ => None,
        })
    }

    /// Whether it is true or false of a run, rather than of a state.
    pub fn is_about_paths(&self) -> bool {
        self.op.is_temporal()
            || self.op.is_boolean() && self.operands.iter().any(Formula::is_about_paths)
    }

    /// Its operands with their polarities, given its own.
    pub fn polarized(&self, own: Polarity) -> impl Iterator<Item = (&Formula, Polarity)> {
        self.operands.iter().enumerate().map(move |(at, operand)| {
            let negates = self.op == Op::Not || self.op == Op::Implies && at == 0;
            let polarity = match own {
                _ if self.op == Op::Iff => Polarity::Mixed,
                Polarity::Positive if negates => Polarity::Negative,
                Polarity::Negative if negates => Polarity::Positive,
                same => same,
            };
            (operand, polarity)
        })
    }

    /// The formula as one expression, if it has only Boolean operators.
    pub fn as_condition(&self) -> Option<Expr> {
        let operands = self.operands.iter().map(Formula::as_condition);
        let operands = operands.collect::<Option<Vec<Expr>>>()?;
        let binary = |op| Expr::binary(op, operands[0].clone(), operands[1].clone());
        Some(match &self.op {
            Op::Holds(condition) => condition.clone(),
            Op::Not => operands[0].negated(),
            Op::And => Expr::all(operands),
            Op::Or => Expr::any(operands),
            Op::Implies => binary(BinaryOp::Implies),
            Op::Iff => binary(BinaryOp::Iff),
            _ => return None,
        })
    }
}
