//! Binary operators: how chains group, which sorts they take, and their values on constants.

use super::term::{Role, Term, TermKind, constant, value_of};
use super::{Checked, Checker, Env, Joint};
use crate::diagnostic::{Diagnostic, codes};
use crate::model::BinaryOp::{self, *};
use crate::model::{Expr, Sort, Value};
use crate::source::Span;
use crate::syntax::ast::{self, Link, Operator};

/// How `a | b & c` is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping {
    /// From the left, as Mocha does in a model, or not at all: the dialect decides.
    Model,
    /// `&` binds tighter than `|`, as in a property file.
    AndFirst,
}

fn is_associative(operator: Operator) -> bool {
    matches!(operator, Operator::Binary(And | Or | Xor))
}

fn joints(links: &[Link]) -> Vec<Joint> {
    let joint = |link: &Link| match link.operator {
        Operator::Binary(op) => Some((op, link.span)),
        _ => None,
    };
    links.iter().filter_map(joint).collect()
}

/// Whether the second link continues a run that can be made a balanced tree.
fn same_run(first: &Link, second: &Link) -> bool {
    first.operator == second.operator && is_associative(first.operator)
}

pub(super) fn check_operator(op: BinaryOp, symbol: &str, sort: &Sort, span: Span) -> Checked<()> {
    let takes = match (op, sort) {
        (Eq | Ne, _) | (_, Sort::Word { .. }) => return Ok(()),
        (And | Or | Xor | Implies | Iff, Sort::Bool) => return Ok(()),
        (And | Or | Xor | Implies | Iff, _) => "`bool` and bitvectors",
        (_, Sort::Range { .. }) => return Ok(()),
        _ => "ranges and bitvectors",
    };
    Err(Diagnostic::error(codes::TYPE_MISMATCH, format!("`{symbol}` does not apply to `{sort}`"))
        .label(span, "in this expression")
        .help(format!("`{symbol}` takes {takes}")))
}

/// The result before it is reduced into its sort.
fn evaluate(op: BinaryOp, left: i128, right: i128) -> Option<i128> {
    Some(match op {
        And => left & right,
        Or => left | right,
        Xor => left ^ right,
        Implies => !left | right,
        Iff => !(left ^ right),
        Eq => (left == right).into(),
        Ne => (left != right).into(),
        Lt => (left < right).into(),
        Le => (left <= right).into(),
        Gt => (left > right).into(),
        Ge => (left >= right).into(),
        Add => left.checked_add(right)?,
        Sub => left.checked_sub(right)?,
    })
}

/// The operator on two constants of one sort.
fn fold(op: BinaryOp, left: &Expr, right: &Expr) -> Option<Expr> {
    let exact = evaluate(op, value_of(left)?.into(), value_of(right)?.into())?;
    let sort = if op.is_comparison() { &Sort::Bool } else { left.sort() };
    Some(constant(sort, exact.rem_euclid(i128::from(sort.max()) + 1) as Value))
}

/// The operator on operands of one sort.
pub(super) fn apply(op: BinaryOp, left: Expr, right: Expr, span: Span) -> Checked<Expr> {
    check_operator(op, op.symbol(), left.sort(), span)?;
    if let Some(folded) = fold(op, &left, &right) {
        return Ok(folded);
    }
    let truth = |expr: &Expr| value_of(expr).filter(|_| *expr.sort() == Sort::Bool);
    Ok(match (op, truth(&left), truth(&right)) {
        (And | Implies, Some(1), _) | (Or, Some(0), _) => right,
        (And, _, Some(1)) | (Or, _, Some(0)) => left,
        (Implies, Some(0), _) | (Or, Some(1), _) | (Or, _, Some(1)) => Expr::truth(true),
        (And, Some(0), _) | (And, _, Some(0)) => Expr::truth(false),
        _ => Expr::binary(op, left, right),
    })
}

impl Checker<'_> {
    pub(super) fn chain(
        &mut self,
        first: &ast::Expr,
        links: &[Link],
        hint: Option<&Sort>,
        env: Env<'_>,
    ) -> Checked<Term> {
        if self.context.property_file != Some(first.span.file) {
            self.check_grouping(links)?;
        } else if let Some(loosest) = self.loosest(&joints(links))?
            && links.iter().any(|link| link.operator != Operator::Binary(loosest))
        {
            return self.split_chain(loosest, first, links, hint, env);
        }
        let levels = links.chunk_by(same_run).count().saturating_sub(1);
        self.deeper(levels, first.span, |checker| {
            let mut left = checker.term(first, None, env)?;
            for run in links.chunk_by(same_run) {
                let hint = left.sort().or(hint).cloned();
                let mut operands = vec![left];
                for link in run {
                    operands.push(checker.term(&link.operand, hint.as_ref(), env)?);
                }
                left = match run[0].operator {
                    Operator::Binary(op) => checker.balanced(op, operands, run[0].span)?,
                    operator => multiply(operator, &operands[0], &operands[1])?,
                };
            }
            Ok(left)
        })
    }

    /// A chain in a property, whose other operators bind tighter than `loosest`.
    fn split_chain(
        &mut self,
        loosest: BinaryOp,
        first: &ast::Expr,
        links: &[Link],
        hint: Option<&Sort>,
        env: Env<'_>,
    ) -> Checked<Term> {
        let is_cut = |link: &Link| link.operator == Operator::Binary(loosest);
        let heads = links.iter().filter(|link| is_cut(link)).map(|link| &link.operand);
        let sides = std::iter::once(first).chain(heads).zip(links.split(is_cut));
        let sides = sides.map(|(head, rest)| self.chain(head, rest, hint, env));
        let mut sides = sides.collect::<Checked<Vec<Term>>>()?;
        if loosest != Implies {
            return self.balanced(loosest, sides, first.span);
        }
        self.deeper(sides.len(), first.span, |checker| {
            let premise = sides.remove(0);
            sides.into_iter().try_fold(premise, |left, right| checker.binary(Implies, left, right))
        })
    }

    fn check_grouping(&mut self, links: &[Link]) -> Checked<()> {
        for pair in links.windows(2) {
            let (Operator::Binary(first), Operator::Binary(second)) =
                (pair[0].operator, pair[1].operator)
            else {
                continue;
            };
            if matches!(
                (first, second),
                (Or | Xor, And) | (And | Or, Xor) | (Xor, Or) | (_, Implies)
            ) {
                let (first, second) = (first.symbol(), second.symbol());
                let mocha = format!("`(a {first} b) {second} c`");
                let message = format!("`a {first} b {second} c` can be read in two ways");
                let error = Diagnostic::error(codes::PRECEDENCE, message)
                    .label(pair[1].span, format!("Mocha reads {mocha}"))
                    .label(pair[0].span, "");
                return self
                    .surprise(error, &format!("write {mocha} or `a {first} (b {second} c)`"));
            }
        }
        Ok(())
    }

    /// Joins terms pairwise, so that thousands make a shallow tree. None gives `op`'s neutral.
    pub(super) fn balanced(
        &mut self,
        op: BinaryOp,
        mut terms: Vec<Term>,
        span: Span,
    ) -> Checked<Term> {
        while terms.len() > 1 {
            let mut level = std::mem::take(&mut terms).into_iter();
            while let Some(left) = level.next() {
                terms.push(match level.next() {
                    Some(right) => self.binary(op, left, right)?,
                    None => left,
                });
            }
        }
        Ok(terms.pop().unwrap_or_else(|| Term::typed(Expr::truth(op == And), span)))
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Term, right: Term) -> Checked<Term> {
        let span = left.span.to(right.span);
        if let (Some(a), Some(b), true) =
            (left.number(), right.number(), op.is_comparison() || matches!(op, Add | Sub))
        {
            let exact = evaluate(op, a, b).ok_or_else(|| overflow(span))?;
            return Ok(match op {
                Add | Sub => Term { kind: TermKind::Computed(exact), span },
                _ => Term::typed(Expr::truth(exact != 0), span),
            });
        }
        let sort = match left.shared_sort(&right) {
            Some(sort) => sort,
            None if op.is_comparison() => {
                Term::default_sort(&[&left, &right]).ok_or_else(|| no_sort(span))?
            }
            None => {
                return Ok(Term { kind: TermKind::Binary(op, left.into(), right.into()), span });
            }
        };
        check_operator(op, op.symbol(), &sort, span)?;
        let role = match op {
            Eq | Ne => Role::Equated,
            Lt | Le | Gt | Ge => Role::Ordered,
            _ => Role::Operand,
        };
        let (left, right) = (self.coerce(left, &sort, role)?, self.coerce(right, &sort, role)?);
        Ok(Term::typed(apply(op, left, right, span)?, span))
    }
}

fn multiply(operator: Operator, left: &Term, right: &Term) -> Checked<Term> {
    let number = |term: &Term| match term.constant() {
        Some(super::Constant::Number(number)) => Ok(number),
        _ => Err(Diagnostic::error(codes::NOT_CONSTANT, "`*`, `/` and `%` take constant numbers")
            .label(term.span, "this is none")
            .help("variables have `+` and `-`, which wrap around by themselves")),
    };
    let (a, b, span) = (number(left)?, number(right)?, left.span.to(right.span));
    let exact = match operator {
        Operator::Times => a.checked_mul(b),
        _ if b == 0 => {
            return Err(Diagnostic::error(codes::ARITHMETIC, "division by zero")
                .label(right.span, "this is 0")
                .help("guard the case with `if`"));
        }
        Operator::Divide => a.checked_div(b),
        _ => a.checked_rem_euclid(b),
    };
    Ok(Term { kind: TermKind::Computed(exact.ok_or_else(|| overflow(span))?), span })
}

pub(super) fn overflow(span: Span) -> Diagnostic {
    Diagnostic::error(codes::ARITHMETIC, "this number is too large")
        .label(span, "here")
        .help("a literal has at most 64 bits, and a computed constant 127")
}

pub(super) fn no_sort(span: Span) -> Diagnostic {
    Diagnostic::error(codes::TYPE_MISMATCH, "nothing here tells the type of these numbers")
        .label(span, "only literals")
        .help("give one its type, as in `(1 : (0..7))`")
}
