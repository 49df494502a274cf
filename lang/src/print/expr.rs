//! Expressions as text.

use super::spelling::{Index, Place, Spelling};
use crate::check::Key;
use crate::model::BinaryOp::{self, *};
use crate::model::{Expr, ExprKind, Sort, Time, Value, VarId};

/// How tightly a text binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Implication,
    Logic,
    Negation,
    Comparison,
    Sum,
    Operand,
}

fn level(expr: &Expr) -> Level {
    match expr.kind() {
        ExprKind::Binary(Implies | Iff, ..) => Level::Implication,
        ExprKind::Binary(And | Or | Xor, ..) => Level::Logic,
        ExprKind::Not(_) => Level::Negation,
        ExprKind::Binary(Add | Sub, ..) => Level::Sum,
        ExprKind::Binary(..) => Level::Comparison,
        _ => Level::Operand,
    }
}

/// Whether the text tells its own sort. Literals take that of their context.
fn shows_sort(expr: &Expr) -> bool {
    match expr.kind() {
        _ if *expr.sort() == Sort::Bool => true,
        ExprKind::Const(_) => false,
        ExprKind::Var(..) | ExprKind::Word(..) => true,
        ExprKind::If { then, otherwise, .. } => shows_sort(then) || shows_sort(otherwise),
        ExprKind::Select { options, .. } => options.iter().any(shows_sort),
        _ => expr.operands().into_iter().any(shows_sort),
    }
}

/// Whether the value may be that of a sum or a difference, which only an ascription lets wrap
/// everywhere.
fn is_arithmetic(expr: &Expr) -> bool {
    match expr.kind() {
        ExprKind::Binary(op, ..) => matches!(op, Add | Sub),
        ExprKind::If { then, otherwise, .. } => is_arithmetic(then) || is_arithmetic(otherwise),
        ExprKind::Select { options, .. } => options.iter().any(is_arithmetic),
        _ => false,
    }
}

/// Appends to a text.
pub struct Writer<'a> {
    pub spelling: Spelling<'a>,
    pub text: String,
}

impl<'a> Writer<'a> {
    pub fn put(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub fn expr(&mut self, expr: &'a Expr) {
        if let Some((place, time)) = self.spelling.place(expr) {
            return self.value(&place, time);
        }
        match expr.kind() {
            ExprKind::Const(value) => self.constant(expr.sort(), *value),
            ExprKind::Var(var, time) => self.value(&self.spelling.scalar(*var), *time),
            ExprKind::Word(bits, time) => self.loose_bits(bits, *time, expr.sort()),
            ExprKind::Bit(word, bit) => self.bit(word, *bit),
            ExprKind::Not(inner) => {
                self.put("~");
                self.at_least(Level::Operand, inner);
            }
            ExprKind::Convert(inner) => {
                self.put("(int(");
                self.expr(inner);
                self.put(&format!(") : {})", expr.sort()));
            }
            // Numbers alone would make a constant, which may lie outside the sort.
            ExprKind::Binary(op @ (Add | Sub), left, right) if !shows_sort(expr) => {
                self.put("(");
                self.binary(*op, left, right);
                self.put(&format!(" : {})", expr.sort()));
            }
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right),
            ExprKind::If { condition, then, otherwise } => {
                self.conditional(|w| w.expr(condition), |w| w.expr(then), |w| w.expr(otherwise));
            }
            ExprKind::Select { index, options } => self.cases(index, options, 0),
        }
    }

    pub fn bit(&mut self, word: &'a Expr, bit: u32) {
        match self.spelling.place(word) {
            Some((place, time)) => self.value(&place, time),
            None if shows_sort(word) => self.bracketed(word, ")"),
            None => self.with_sort(word),
        }
        self.put(&format!("[{bit}]"));
    }

    /// A place, with `mark` between its name and its indices.
    pub fn place(&mut self, place: &Place<'a>, mark: &str) {
        self.text.push_str(self.spelling.base(place.base));
        self.put(mark);
        for index in &place.indices {
            self.put("[");
            match index {
                (Index::Varying(index), _) => self.expr(index),
                (Index::Fixed(Key::Member(name)), Some(sort)) => {
                    self.put(&self.spelling.member(name, sort));
                }
                (Index::Fixed(key), _) => self.put(&key.to_string()),
            }
            self.put("]");
        }
    }

    fn value(&mut self, place: &Place<'a>, time: Time) {
        if self.spelling.module[place.decl].ty.is_event() {
            self.place(place, "");
            return self.put("?");
        }
        self.place(place, if time == Time::New { "'" } else { "" });
    }

    fn constant(&mut self, sort: &Sort, value: Value) {
        match sort {
            Sort::Enum(names) => self.put(&self.spelling.member(&names[value as usize], sort)),
            _ => self.put(&sort.show(value)),
        }
    }

    fn bracketed(&mut self, expr: &'a Expr, close: &str) {
        self.put("(");
        self.expr(expr);
        self.put(close);
    }

    fn with_sort(&mut self, expr: &'a Expr) {
        self.bracketed(expr, &format!(" : {})", expr.sort()));
    }

    fn at_least(&mut self, least: Level, expr: &'a Expr) {
        if level(expr) >= least { self.expr(expr) } else { self.bracketed(expr, ")") }
    }

    /// A side of a comparison, which must tell the sort unless that is known.
    fn compared(&mut self, op: BinaryOp, side: &'a Expr, is_sort_known: bool) {
        let may_wrap = !matches!(op, Eq | Ne) && is_arithmetic(side);
        if !may_wrap && (is_sort_known || shows_sort(side)) {
            self.at_least(Level::Sum, side)
        } else {
            self.with_sort(side)
        }
    }

    fn binary(&mut self, op: BinaryOp, left: &'a Expr, right: &'a Expr) {
        let logical = |side: &Expr| match side.kind() {
            ExprKind::Binary(inner @ (And | Or | Xor), ..) if *inner == op => Level::Logic,
            _ => Level::Negation,
        };
        let (left_level, right_level) = match op {
            Implies | Iff => (Level::Logic, Level::Logic),
            And | Or | Xor => (logical(left), logical(right)),
            Add | Sub | Mul | Div | Rem => (Level::Sum, Level::Operand),
            Eq | Ne | Lt | Le | Gt | Ge => {
                self.compared(op, left, shows_sort(right));
                self.put(&format!(" {} ", op.symbol()));
                return self.compared(op, right, true);
            }
        };
        self.at_least(left_level, left);
        self.put(&format!(" {} ", op.symbol()));
        self.at_least(right_level, right);
    }

    fn conditional(
        &mut self,
        condition: impl FnOnce(&mut Self),
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        self.put("if ");
        condition(self);
        self.put(" then ");
        then(self);
        self.put(" else ");
        otherwise(self);
        self.put(" fi");
    }

    /// A selection that is no array, among the options from the index value `first` on.
    fn cases(&mut self, index: &'a Expr, options: &'a [Expr], first: Value) {
        if let [only] = options {
            return self.expr(only);
        }
        let is_ordered = matches!(index.sort(), Sort::Range { .. } | Sort::Word { .. });
        let (lower, upper) = options.split_at(if is_ordered { options.len() / 2 } else { 1 });
        let next = first + lower.len() as Value;
        let test = |writer: &mut Self| {
            let op = if lower.len() == 1 { Eq } else { Le };
            writer.compared(op, index, false);
            writer.put(&format!(" {} ", op.symbol()));
            writer.constant(index.sort(), next - 1);
        };
        self.conditional(test, |w| w.cases(index, lower, first), |w| w.cases(index, upper, next));
    }

    /// A word whose bits are not those of one bitvector, as the sum of their weights.
    fn loose_bits(&mut self, bits: &[VarId], time: Time, sort: &Sort) {
        for (at, &bit) in bits.iter().enumerate() {
            self.put(if at == 0 { "(" } else { " + " });
            let test = |writer: &mut Self| writer.value(&writer.spelling.scalar(bit), time);
            self.conditional(test, |w| w.constant(sort, 1 << at), |w| w.put("0"));
        }
        self.put(&format!(" : {sort})"));
    }
}
