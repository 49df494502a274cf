//! Walks over expressions that go through a shared subexpression once.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{BinaryOp, Expr, ExprKind, Time, VarId};

/// Calls `visit` for the scalars in some expressions, from left to right, and perhaps repeatedly.
pub fn for_each_var<'a>(
    exprs: impl IntoIterator<Item = &'a Expr>,
    visit: &mut impl FnMut(VarId, Time),
) {
    for_each_new_var(exprs, &mut FxHashSet::default(), visit);
}

/// The same, but it may pass over what earlier calls have put into `seen`, which must still exist.
pub fn for_each_new_var<'a>(
    exprs: impl IntoIterator<Item = &'a Expr>,
    seen: &mut FxHashSet<usize>,
    visit: &mut impl FnMut(VarId, Time),
) {
    fn walk(expr: &Expr, seen: &mut FxHashSet<usize>, visit: &mut impl FnMut(VarId, Time)) {
        match expr.kind() {
            ExprKind::Var(var, time) => visit(*var, *time),
            ExprKind::Word(bits, time) => bits.iter().for_each(|bit| visit(*bit, *time)),
            _ if expr.is_shared() && !seen.insert(expr.address()) => {}
            _ => expr.operands().into_iter().for_each(|operand| walk(operand, seen, visit)),
        }
    }
    exprs.into_iter().for_each(|expr| walk(expr, seen, visit));
}

/// Replaces the variables in expressions, and keeps what these share shared.
pub struct Substitution<F> {
    /// For a `Var` or a `Word`, what takes its place.
    leaf: F,
    folds: bool,
    /// Holding the original keeps its address from being reused.
    done: FxHashMap<usize, (Expr, Expr)>,
    /// How many terms it has gone through.
    pub work: usize,
}

impl<F: FnMut(&Expr) -> Expr> Substitution<F> {
    /// One that folds the constants which arise.
    pub fn new(leaf: F) -> Self {
        Self { leaf, folds: true, done: FxHashMap::default(), work: 0 }
    }

    /// One that leaves the operators as they are.
    pub fn verbatim(leaf: F) -> Self {
        Self { folds: false, ..Self::new(leaf) }
    }

    pub fn of(&mut self, expr: &Expr) -> Expr {
        self.work += 1;
        if let ExprKind::Var(..) | ExprKind::Word(..) = expr.kind() {
            return (self.leaf)(expr);
        }
        let is_shared = expr.is_shared();
        if is_shared && let Some((_, image)) = self.done.get(&expr.address()) {
            return image.clone();
        }
        let image = match self.folds {
            // What it leaves as it is stays one term with its other uses.
            true => Some(expr.refolded(|operand| self.of(operand)))
                .filter(|it| it != expr)
                .unwrap_or_else(|| expr.clone()),
            false => expr.map_operands(|operand| self.of(operand)),
        };
        if is_shared {
            self.done.insert(expr.address(), (expr.clone(), image.clone()));
        }
        image
    }
}

/// The substitution that changes only the numbers of the scalars.
pub fn renaming(rename: &impl Fn(VarId) -> VarId) -> Substitution<impl FnMut(&Expr) -> Expr> {
    let leaf = |leaf: &Expr| {
        let kind = match leaf.kind() {
            ExprKind::Var(var, time) => ExprKind::Var(rename(*var), *time),
            ExprKind::Word(bits, time) => {
                ExprKind::Word(bits.iter().map(|bit| rename(*bit)).collect(), *time)
            }
            other => other.clone(),
        };
        Expr::new(leaf.sort().clone(), kind)
    };
    Substitution::verbatim(leaf)
}

impl Expr {
    /// Calls `visit` for every scalar that it mentions, perhaps repeatedly.
    pub fn for_each_var(&self, visit: &mut impl FnMut(VarId, Time)) {
        for_each_var([self], visit);
    }

    /// The same over only old values, or only new ones.
    pub fn at(&self, time: Time) -> Self {
        let leaf = |leaf: &Expr| match leaf.kind().clone() {
            ExprKind::Var(var, _) => Expr::new(leaf.sort().clone(), ExprKind::Var(var, time)),
            ExprKind::Word(bits, _) => Expr::new(leaf.sort().clone(), ExprKind::Word(bits, time)),
            _ => leaf.clone(),
        };
        Substitution::verbatim(leaf).of(self)
    }

    /// The same expression over other scalars.
    pub fn map_vars(&self, rename: &impl Fn(VarId) -> VarId) -> Self {
        renaming(rename).of(self)
    }

    /// The operands of a chain of `op`, from left to right; just the expression if it is none.
    /// A chain of `&` or `|` may leave out repeats.
    pub fn chain(&self, op: BinaryOp) -> Vec<&Expr> {
        let (mut terms, mut pending) = (Vec::new(), vec![self]);
        let (is_idempotent, mut seen) =
            (matches!(op, BinaryOp::And | BinaryOp::Or), FxHashSet::default());
        while let Some(term) = pending.pop() {
            match term.kind() {
                _ if is_idempotent && term.is_shared() && !seen.insert(term.address()) => {}
                ExprKind::Binary(inner, left, right) if *inner == op => {
                    pending.extend([right, left])
                }
                _ => terms.push(term),
            }
        }
        terms
    }
}
