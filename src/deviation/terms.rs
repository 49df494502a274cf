//! Expressions that are evaluated on demand, in a round of which only some new values are decided.

use refine_lang::model::{BinaryOp, Expr, ExprKind, Module, Time, Value, VarId};
use rustc_hash::FxHashMap;

use crate::interpret::spread;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TermRef(u32);

/// A value, or the scalar whose new value must be decided first.
pub type Needing<T> = Result<T, VarId>;

enum Operation {
    Const(Value),
    /// One scalar, or the bits of a word.
    Cell(Box<[VarId]>, Time),
    Bit(TermRef, u32),
    Not(TermRef),
    Convert(TermRef),
    Binary(BinaryOp, TermRef, TermRef),
    If(TermRef, TermRef, TermRef),
    Select(TermRef, Box<[TermRef]>),
}

struct Term {
    operation: Operation,
    /// The largest value of its sort, and the largest that it can have.
    max: Value,
    bound: Value,
    has_new_values: bool,
}

/// Equal expressions are one term.
#[derive(Default)]
pub struct TermTable {
    terms: Vec<Term>,
    known: FxHashMap<Expr, TermRef>,
}

impl TermTable {
    pub fn add(&mut self, expr: &Expr) -> TermRef {
        if let Some(&known) = self.known.get(expr) {
            return known;
        }
        let operands = Vec::from_iter(expr.operands().into_iter().map(|it| self.add(it)));
        let (max, bound) = (expr.sort().max(), |at: usize| self.term(operands[at]).bound);
        let (operation, bound) = match *expr.kind() {
            ExprKind::Const(value) => (Operation::Const(value), value),
            ExprKind::Var(var, time) => (Operation::Cell([var].into(), time), max),
            ExprKind::Word(ref bits, time) => (Operation::Cell(bits[..].into(), time), max),
            ExprKind::Bit(_, bit) => (Operation::Bit(operands[0], bit), max),
            ExprKind::Not(_) => (Operation::Not(operands[0]), max),
            ExprKind::Convert(_) => (Operation::Convert(operands[0]), bound(0)),
            ExprKind::Binary(op, ..) => (
                Operation::Binary(op, operands[0], operands[1]),
                if op == BinaryOp::Add { bound(0).saturating_add(bound(1)) } else { max },
            ),
            ExprKind::If { .. } => {
                (Operation::If(operands[0], operands[1], operands[2]), bound(1).max(bound(2)))
            }
            ExprKind::Select { .. } => (Operation::Select(operands[0], operands[1..].into()), max),
        };
        let has_new_values = matches!(operation, Operation::Cell(_, Time::New))
            || operands.iter().any(|&it| self.term(it).has_new_values);
        self.terms.push(Term { operation, max, bound: bound.min(max), has_new_values });
        *self.known.entry(expr.clone()).or_insert(TermRef(self.terms.len() as u32 - 1))
    }

    fn term(&self, term: TermRef) -> &Term {
        &self.terms[term.0 as usize]
    }

    pub fn max(&self, term: TermRef) -> Value {
        self.term(term).max
    }

    /// Each with the largest value of its sort.
    pub fn constants(&self) -> impl Iterator<Item = (Value, Value)> {
        self.terms.iter().filter_map(|it| {
            if let Operation::Const(value) = it.operation { Some((it.max, value)) } else { None }
        })
    }

    pub fn constant(&self, term: TermRef) -> Option<Value> {
        if let Operation::Const(value) = self.term(term).operation { Some(value) } else { None }
    }
}

/// The values of one round, as far as they are decided. Decisions are taken back in reverse.
pub struct PartialRound {
    old: Vec<Value>,
    new: Vec<Option<Value>>,
    /// For a scalar whose new value still rests on an open one: its term, and its bit of that.
    deferred: Vec<Option<(TermRef, Option<u32>)>>,
    /// For each term, the age of `old` for which it was worked out, and its value.
    memo: Vec<(u64, Value)>,
    age: u64,
    /// Each with the length of `derived` when it was decided.
    decided: Vec<(VarId, usize)>,
    /// The terms in `memo` that rest on new values.
    derived: Vec<TermRef>,
    /// Whether some value was passed over that might have served.
    pub has_guessed: bool,
}

impl PartialRound {
    pub fn new(module: &Module, table: &TermTable) -> Self {
        Self {
            old: vec![0; module.vars.len()],
            new: vec![None; module.vars.len()],
            deferred: vec![None; module.vars.len()],
            memo: vec![(0, 0); table.terms.len()],
            age: 1,
            decided: Vec::new(),
            derived: Vec::new(),
            has_guessed: false,
        }
    }

    /// Nothing may be decided.
    pub fn start_from(&mut self, vars: &[VarId], values: &[Value]) {
        let mut has_changed = false;
        for (var, &value) in vars.iter().zip(values) {
            has_changed |= std::mem::replace(&mut self.old[var.index()], value) != value;
        }
        self.age += u64::from(has_changed);
    }

    pub fn old(&self, var: VarId) -> Value {
        self.old[var.index()]
    }

    pub fn get(&self, var: VarId) -> Option<Value> {
        self.new[var.index()]
    }

    pub fn decide(&mut self, var: VarId, value: Value) {
        self.new[var.index()] = Some(value);
        self.decided.push((var, self.derived.len()));
    }

    /// Gives a cell the value of a term, which is worked out only when it is needed.
    pub fn defer(&mut self, cell: &[VarId], term: TermRef) {
        for (bit, &var) in (0..).zip(cell) {
            self.deferred[var.index()] = Some((term, (cell.len() > 1).then_some(bit)));
            self.decided.push((var, self.derived.len()));
        }
    }

    #[inline]
    pub fn needed(&mut self, table: &TermTable, var: VarId) -> Needing<Value> {
        if let Some(value) = self.get(var) {
            return Ok(value);
        }
        let (term, bit) = self.deferred[var.index()].ok_or(var)?;
        self.value(table, term).map(|word| bit.map_or(word, |bit| word >> bit & 1))
    }

    /// For [`PartialRound::undo`].
    pub fn decisions(&self) -> usize {
        self.decided.len()
    }

    /// Keeps so many decisions, and all that was worked out from those alone.
    pub fn undo(&mut self, decisions: usize) {
        let Some(&(_, derived)) = self.decided.get(decisions) else { return };
        for (var, _) in self.decided.drain(decisions..) {
            // A value that was deferred is decided later, and so is taken back first.
            if self.new[var.index()].take().is_none() {
                self.deferred[var.index()] = None;
            }
        }
        self.derived.drain(derived..).for_each(|term| self.memo[term.0 as usize].0 = 0);
    }

    #[inline]
    pub fn value(&mut self, table: &TermTable, term: TermRef) -> Needing<Value> {
        match self.memo[term.0 as usize] {
            (age, value) if age == self.age => Ok(value),
            _ => self.work_out(table, term),
        }
    }

    fn work_out(&mut self, table: &TermTable, id: TermRef) -> Needing<Value> {
        let Term { operation, max, has_new_values, .. } = table.term(id);
        let value = match *operation {
            Operation::Const(value) => value,
            Operation::Cell(ref vars, time) => vars.iter().try_rfold(0, |word, &var| {
                let value =
                    if time == Time::Old { self.old(var) } else { self.needed(table, var)? };
                Ok(word << 1 | value)
            })?,
            Operation::Bit(word, bit) => self.value(table, word)? >> bit & 1,
            Operation::Not(inner) => self.value(table, inner)? ^ max,
            Operation::Convert(inner) => match self.value(table, inner)? {
                value if value <= *max => value,
                value => value % (max + 1),
            },
            Operation::Binary(op, left, right) => match (op, self.value(table, left)?) {
                (BinaryOp::And, 0) => 0,
                (BinaryOp::Or, all) if all == *max => all,
                (_, value) => op.on_values(value, self.value(table, right)?, table.term(left).max),
            },
            Operation::If(test, then, otherwise) => {
                let branch = if self.value(table, test)? != 0 { then } else { otherwise };
                self.value(table, branch)?
            }
            Operation::Select(index, ref options) => {
                let at = self.value(table, index)?;
                self.value(table, options[at as usize])?
            }
        };
        self.memo[id.0 as usize] = (self.age, value);
        if *has_new_values {
            self.derived.push(id);
        }
        Ok(value)
    }

    /// Whether the term has the value. Where that takes one new value, it is decided so: this finds
    /// a choice among billions from the message that shows it.
    pub fn solve(&mut self, table: &TermTable, id: TermRef, wanted: Value) -> Needing<bool> {
        let Term { operation, max, bound, .. } = table.term(id);
        let needed = match self.value(table, id) {
            Ok(value) => return Ok(value == wanted),
            Err(_) if wanted > *bound => return Ok(false),
            Err(var) => var,
        };
        match *operation {
            Operation::Cell(ref vars, _) if self.deferred[vars[0].index()].is_some() => {
                match self.deferred[vars[0].index()] {
                    Some((term, _)) if table.term(term).max == *max => {
                        self.solve(table, term, wanted)
                    }
                    _ => Err(needed),
                }
            }
            Operation::Cell(ref vars, _) if vars.iter().all(|&var| self.get(var).is_none()) => {
                spread(vars, wanted).for_each(|(var, it)| self.decide(var, it));
                Ok(true)
            }
            Operation::If(test, then, otherwise) => {
                let branch = if self.value(table, test)? != 0 { then } else { otherwise };
                self.solve(table, branch, wanted)
            }
            Operation::Convert(inner) => {
                self.has_guessed |= table.term(inner).bound > *max;
                self.solve(table, inner, wanted)
            }
            Operation::Binary(op, left, right) => {
                let less = |known: Value| BinaryOp::Sub.on_values(wanted, known, *max);
                match (op, self.value(table, left), self.value(table, right)) {
                    (BinaryOp::Add, Ok(known), _) => self.solve(table, right, less(known)),
                    (BinaryOp::Add, _, Ok(known)) => self.solve(table, left, less(known)),
                    (BinaryOp::Sub, _, Ok(known)) => {
                        self.solve(table, left, BinaryOp::Add.on_values(wanted, known, *max))
                    }
                    (BinaryOp::And, Ok(all), _) if all == *max => self.solve(table, right, wanted),
                    _ => Err(needed),
                }
            }
            _ => Err(needed),
        }
    }
}
