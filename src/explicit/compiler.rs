//! From expressions to instructions, with chains flattened and shared terms computed once.

use refine_lang::model::{BinaryOp, Expr, ExprKind, Sort, Time, VarId};
use rustc_hash::FxHashMap;

use super::code::{Address, Code, Instruction, KEPT, List};
use super::index::{Index, test, tests};
use crate::schedule::tuning;

#[derive(Default)]
pub struct Compiler {
    pub code: Code,
    /// Holding an expression keeps its address from being reused.
    done: FxHashMap<usize, (Expr, Compiled)>,
}

#[derive(Clone, Copy)]
struct Compiled {
    address: Address,
    has_old_values: bool,
}

impl Compiler {
    pub fn compile(&mut self, expr: &Expr) -> Address {
        self.term(expr).address
    }

    /// A new value for `target`, which is [`KEPT`] in the cases that only copy its old one.
    pub fn assignment(&mut self, target: VarId, value: &Expr) -> Address {
        self.keeping(target, value, &mut { tuning::KEEPING_TERMS })
            .unwrap_or_else(|| self.compile(value))
    }

    /// None unless some case keeps the value, among the first `budget` terms.
    fn keeping(&mut self, target: VarId, value: &Expr, budget: &mut usize) -> Option<Address> {
        *budget = budget.checked_sub(1)?;
        let (selector, cases) = match value.kind() {
            ExprKind::Var(var, Time::Old) if *var == target => {
                return Some(self.add(Instruction::Const(KEPT)));
            }
            ExprKind::If { condition, then, otherwise } => (condition, vec![otherwise, then]),
            ExprKind::Select { index, options } => (index, options.iter().collect()),
            // So a choice between truth values is folded.
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right)
                if *value.sort() == Sort::Bool =>
            {
                let (other, own) = match self.keeping(target, right, budget) {
                    Some(own) => (left, own),
                    None => (right, self.keeping(target, left, budget)?),
                };
                let (other, is_or) = (self.compile(other), *op == BinaryOp::Or);
                let settled = self.add(Instruction::Const(is_or.into()));
                let [then, otherwise] = if is_or { [settled, own] } else { [own, settled] };
                return Some(self.add(Instruction::If(other, then, otherwise)));
            }
            _ => return None,
        };
        let kept: Vec<_> = cases.iter().map(|case| self.keeping(target, case, budget)).collect();
        kept.iter().flatten().next()?;
        let cases =
            cases.iter().zip(kept).map(|(case, it)| it.unwrap_or_else(|| self.compile(case)));
        let cases = cases.collect();
        let instruction = Instruction::Select(self.compile(selector), self.list(cases));
        Some(self.add(instruction))
    }

    fn add(&mut self, instruction: Instruction) -> Address {
        self.code.instructions.push(instruction);
        Address(self.code.instructions.len() as u32 - 1)
    }

    fn list(&mut self, addresses: Vec<Address>) -> List {
        let start = self.code.lists.len() as u32;
        self.code.lists.extend(addresses);
        List(start, self.code.lists.len() as u32)
    }

    /// What the new values rule out is ruled out before an old one is looked at.
    fn conjunction(&mut self, links: &[&Expr], compiled: &[Compiled]) -> Instruction {
        let later = links.iter().zip(compiled).skip_while(|(_, it)| !it.has_old_values);
        // A large link could hold such conjunctions itself, and each level would double the work.
        let early =
            later.filter(|(link, it)| !it.has_old_values && link.size() <= tuning::INDEXED_TERMS);
        let mut all: Vec<_> =
            early.map(|(_, it)| self.add(Instruction::Tentatively(it.address))).collect();
        all.extend(compiled.iter().map(|it| it.address));
        Instruction::All(self.list(all))
    }

    fn term(&mut self, expr: &Expr) -> Compiled {
        if let Some(&(_, compiled)) = self.done.get(&expr.address()) {
            return compiled;
        }
        let (is_shared, is_bool) = (expr.is_shared(), *expr.sort() == Sort::Bool);
        let operands = match expr.kind() {
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), ..) if is_bool => {
                links(expr, *op)
            }
            _ => expr.operands(),
        };
        let compiled: Vec<Compiled> = operands.iter().map(|it| self.term(it)).collect();
        let of = |at: usize| compiled[at].address;
        let instruction = match (expr.kind(), test(expr)) {
            (_, Some(test)) => Instruction::Is(test.scalar.0, test.scalar.1, test.value),
            (ExprKind::Const(value), _) => Instruction::Const(*value),
            (ExprKind::Var(var, time), _) => Instruction::Scalar(*time, *var),
            (ExprKind::Word(bits, time), _) => {
                let bits = bits.iter().rev().map(|&bit| self.add(Instruction::Scalar(*time, bit)));
                let bits = bits.collect();
                Instruction::Word(self.list(bits))
            }
            (ExprKind::Bit(_, bit), _) => Instruction::Bit(of(0), *bit),
            (ExprKind::Not(_), _) => Instruction::Xor(of(0), expr.sort().max()),
            (ExprKind::Convert(inner), _) if inner.sort().max() <= expr.sort().max() => {
                Instruction::Xor(of(0), 0)
            }
            (ExprKind::Convert(_), _) => Instruction::Modulo(of(0), expr.sort().max() + 1),
            (ExprKind::Binary(BinaryOp::And, ..), _) if is_bool => {
                self.conjunction(&operands, &compiled)
            }
            (ExprKind::Binary(BinaryOp::Or, ..), _) if is_bool => {
                let is_long = operands.len() >= tuning::SHORTEST_INDEXED_DISJUNCTION;
                let item =
                    |at: usize| (if is_long { tests(operands[at]) } else { Vec::new() }, of(at));
                Instruction::Any(Index::new((0..operands.len()).map(item).collect()).into())
            }
            (ExprKind::Binary(op, left, _), _) => {
                Instruction::Binary(*op, of(0), of(1), left.sort().max())
            }
            (ExprKind::If { .. }, _) => Instruction::If(of(0), of(1), of(2)),
            (ExprKind::Select { .. }, _) => {
                Instruction::Select(of(0), self.list((1..operands.len()).map(of).collect()))
            }
        };
        let mut address = self.add(instruction);
        if is_shared {
            address = self.add(Instruction::Remembered(address, self.code.remembered));
            self.code.remembered += 1;
        }
        let has_old_values = compiled.iter().any(|it| it.has_old_values)
            || matches!(expr.kind(), ExprKind::Var(_, Time::Old) | ExprKind::Word(_, Time::Old));
        let compiled = Compiled { address, has_old_values };
        self.done.insert(expr.address(), (expr.clone(), compiled));
        compiled
    }
}

/// The operands of a chain, of which a large shared part stays whole.
fn links(expr: &Expr, op: BinaryOp) -> Vec<&Expr> {
    let (mut links, mut pending) = (Vec::new(), expr.operands());
    pending.reverse();
    while let Some(term) = pending.pop() {
        let is_whole = term.is_shared() && term.size() > tuning::INDEXED_TERMS;
        match term.kind() {
            ExprKind::Binary(own, left, right) if *own == op && !is_whole => {
                pending.extend([right, left])
            }
            _ => links.push(term),
        }
    }
    links
}
