//! Expressions and gates in NuSMV's syntax. Every operation is bracketed.

use refine_lang::model::{BinaryOp, Expr, ExprKind, Phase, Sort, Time, VarId};
use rustc_hash::FxHashMap;

use super::slots::{Slot, Slots};
use crate::sat::aig::Lit;
use crate::sat::encode::Projection;

/// A text longer than this is given a name before it is repeated.
const SHORT: usize = 60;
/// So is a shared term of this size, lest a graph be written out as a tree.
const SMALLEST_NAMED: usize = 64;

pub struct Printer {
    pub slots: Slots,
    /// The definitions that the printed expressions rely on.
    pub helpers: Vec<String>,
    /// The text of each shared term that has been printed.
    pub shared: FxHashMap<(Expr, Phase), String>,
}

/// The name of a slot's value. In round 0, and in a property, the new values are the current ones.
pub fn reference(slot: &Slot, time: Time, phase: Phase) -> String {
    match (phase, time, slot.is_state) {
        (Phase::Init, _, false) if slot.is_event => slot.zero.clone(),
        (Phase::Init, _, false) => format!("{}#0", slot.name),
        (Phase::Update, Time::New, true) => format!("next({})", slot.name),
        _ => slot.name.clone(),
    }
}

/// The expression without its outermost brackets, for a place that needs none.
pub fn bare(text: &str) -> &str {
    text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(text)
}

impl Printer {
    /// The text starts with a bracket only if the last character closes it.
    pub fn expr(&mut self, expr: &Expr, phase: Phase) -> String {
        if !expr.is_shared() || expr.size() < SMALLEST_NAMED {
            return self.spelt_out(expr, phase);
        }
        let key = (expr.clone(), phase);
        if !self.shared.contains_key(&key) {
            let text = self.spelt_out(expr, phase);
            let name = self.named_if_long(text);
            self.shared.insert(key.clone(), name);
        }
        self.shared[&key].clone()
    }

    fn spelt_out(&mut self, expr: &Expr, phase: Phase) -> String {
        match expr.kind() {
            _ if expr.sort().max() == 0 => self.slots.constant(expr.sort(), 0),
            ExprKind::Const(value) => self.slots.constant(expr.sort(), *value),
            ExprKind::Var(var, time) => self.scalar(*var, *time, phase),
            ExprKind::Word(vars, time) => self.word(vars, *time, phase),
            ExprKind::Bit(word, bit) => {
                format!("bool(({})[{bit}:{bit}])", bare(&self.expr(word, phase)))
            }
            ExprKind::Convert(inner) => self.converted(inner, expr.sort(), phase),
            ExprKind::Not(inner) => format!("!{}", self.expr(inner, phase)),
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), ..) => {
                let terms: Vec<String> =
                    expr.chain(*op).iter().map(|e| self.expr(e, phase)).collect();
                format!("({})", terms.join(&format!(" {} ", symbol(*op))))
            }
            ExprKind::Binary(op, left, right) => {
                let (a, b) = (self.expr(left, phase), self.expr(right, phase));
                match (op, expr.sort()) {
                    (BinaryOp::Add, Sort::Range { max }) => {
                        format!("(({a} + {b}) mod {})", max + 1)
                    }
                    (BinaryOp::Sub, Sort::Range { max }) => {
                        format!("(({a} + {size} - {b}) mod {size})", size = max + 1)
                    }
                    (BinaryOp::Div | BinaryOp::Rem, sort) => {
                        self.divided(*op, [a, b], right.value(), sort)
                    }
                    (BinaryOp::Eq, _) if b == "TRUE" => a,
                    (BinaryOp::Eq, _) if b == "FALSE" => format!("!{a}"),
                    _ => format!("({a} {} {b})", symbol(*op)),
                }
            }
            ExprKind::If { condition, then, otherwise } => {
                let [c, a, b] = [condition, then, otherwise].map(|part| self.expr(part, phase));
                format!("({c} ? {a} : {b})")
            }
            ExprKind::Select { index, options } => self.select(index, options, phase),
        }
    }

    /// NuSMV 2.5 can refuse a divisor that only a condition keeps from 0, so narrow ones go case by case.
    fn divided(
        &mut self,
        op: BinaryOp,
        operands: [String; 2],
        divisor: Option<u64>,
        sort: &Sort,
    ) -> String {
        const MOST_CASES: u64 = 255;
        let [a, b] = operands.map(|it| self.named_if_long(it));
        let (constant, symbol) = (|value: u64| self.slots.constant(sort, value), symbol(op));
        let (zero, by_zero) =
            (constant(0), if op == BinaryOp::Div { constant(sort.max()) } else { a.clone() });
        match divisor {
            Some(0) => by_zero,
            Some(_) => format!("({a} {symbol} {b})"),
            None if sort.max() <= MOST_CASES => {
                let case = |it: String| format!("{b} = {it} : {a} {symbol} {it}; ");
                format!(
                    "case {}TRUE : {by_zero}; esac",
                    String::from_iter((1..=sort.max()).map(constant).map(case))
                )
            }
            None => format!(
                "({b} = {zero} ? {by_zero} : {a} {symbol} ({b} = {zero} ? {} : {b}))",
                constant(1)
            ),
        }
    }

    fn converted(&mut self, number: &Expr, sort: &Sort, phase: Phase) -> String {
        let text = self.expr(number, phase);
        let whole = match (number.sort(), sort) {
            (Sort::Word { .. }, Sort::Word { width }) => return format!("resize({text}, {width})"),
            (_, Sort::Word { width }) => {
                let (text, known) = (self.named_if_long(text), number.sort().bits() as u32);
                let bit = |bit: u32| match bit < known {
                    true => format!("word1((({text} / {}) mod 2) = 1)", 1_u64 << bit),
                    false => "0ud1_0".to_owned(),
                };
                return format!("({})", Vec::from_iter((0..*width).rev().map(bit)).join(" :: "));
            }
            (Sort::Word { .. }, _) => format!("toint({text})"),
            _ => text,
        };
        if number.sort().max() <= sort.max() {
            whole
        } else {
            format!("({whole} mod {})", sort.max() + 1)
        }
    }

    fn select(&mut self, index: &Expr, options: &[Expr], phase: Phase) -> String {
        let position = self.expr(index, phase);
        let position = self.named_if_long(position);
        let mut text = "(case".to_owned();
        for (at, option) in (0..).zip(options) {
            let guard = match at + 1 == options.len() as u64 {
                true => "TRUE".to_owned(),
                false => format!("{position} = {}", self.slots.constant(index.sort(), at)),
            };
            text += &format!(" {guard} : {};", bare(&self.expr(option, phase)));
        }
        text + " esac)"
    }

    fn slot(&self, var: VarId) -> &Slot {
        &self.slots.all[self.slots.place(var).expect("what is mentioned has a slot")]
    }

    fn scalar(&self, var: VarId, time: Time, phase: Phase) -> String {
        let slot = self.slot(var);
        let name = reference(slot, time, phase);
        match slot.vars.iter().position(|&bit| bit == var).filter(|_| slot.is_word()) {
            Some(bit) => format!("bool({name}[{bit}:{bit}])"),
            None => name,
        }
    }

    fn word(&self, vars: &[VarId], time: Time, phase: Phase) -> String {
        let slot = self.slot(vars[0]);
        if slot.is_word() && slot.vars == vars {
            return reference(slot, time, phase);
        }
        let bit = |&var: &VarId| format!("word1({})", self.scalar(var, time, phase));
        format!("({})", vars.iter().rev().map(bit).collect::<Vec<_>>().join(" :: "))
    }

    /// The condition that a projection stands for.
    pub fn gates(&mut self, projection: &Projection, phase: Phase) -> String {
        let aig = &projection.aig;
        let mut is_needed = vec![false; aig.node_count()];
        is_needed[projection.kept.node()] = true;
        for node in (0..aig.node_count()).rev() {
            let operands = aig.gate(node).filter(|_| is_needed[node]);
            operands.into_iter().flatten().for_each(|operand| is_needed[operand.node()] = true);
        }
        let mut texts = FxHashMap::from_iter([(0, "FALSE".to_owned())]);
        let text_of = |texts: &FxHashMap<usize, String>, lit: Lit| {
            format!("{}{}", if lit.is_negated() { "!" } else { "" }, texts[&lit.node()])
        };
        for node in (1..aig.node_count()).filter(|&node| is_needed[node]) {
            let text = match aig.gate(node) {
                Some([a, b]) => format!("({} & {})", text_of(&texts, a), text_of(&texts, b)),
                None => self.bit(projection.leaves[&node], phase),
            };
            texts.insert(node, self.named_if_long(text));
        }
        text_of(&texts, projection.kept)
    }

    fn bit(&self, (var, bit, time): (VarId, usize, Time), phase: Phase) -> String {
        let (scalar, sort) = (self.scalar(var, time, phase), &self.slot(var).sort);
        match sort {
            Sort::Range { .. } => format!("((({scalar} / {}) mod 2) = 1)", 1_u64 << bit),
            Sort::Enum(_) => {
                let values = (0..=sort.max()).filter(|value| value >> bit & 1 == 1);
                format!("({scalar} in {})", self.slots.set(sort, values))
            }
            _ => scalar,
        }
    }

    fn named_if_long(&mut self, text: String) -> String {
        if text.len() <= SHORT {
            return text;
        }
        let name = format!("part#{}", self.helpers.len() + 1);
        self.helpers.push(format!("{name} := {};", bare(&text)));
        name
    }
}

fn symbol(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::And => "&",
        BinaryOp::Or => "|",
        BinaryOp::Xor => "xor",
        BinaryOp::Implies => "->",
        BinaryOp::Iff => "<->",
        BinaryOp::Eq => "=",
        BinaryOp::Ne => "!=",
        BinaryOp::Lt => "<",
        BinaryOp::Le => "<=",
        BinaryOp::Gt => ">",
        BinaryOp::Ge => ">=",
        BinaryOp::Add => "+",
        BinaryOp::Sub => "-",
        BinaryOp::Mul => "*",
        BinaryOp::Div => "/",
        BinaryOp::Rem => "mod",
    }
}
