//! Expressions as instructions in one array, with chains flattened and shared terms computed once.

use refine_lang::model::{BinaryOp, Expr, ExprKind, Sort, Time, Value, VarId};
use rustc_hash::FxHashMap;

/// The new value of a scalar that may take any, until something looks at it.
pub const OPEN: Value = Value::MAX;

/// A position in the code.
#[derive(Clone, Copy)]
pub struct Address(u32);

/// Some entries of [`Code::lists`].
#[derive(Clone, Copy)]
struct List(u32, u32);

enum Instruction {
    Const(Value),
    Old(u32),
    New(u32),
    OldIs(u32, Value),
    OldIsNot(u32, Value),
    /// From its bits, the most significant first.
    Word(List),
    Bit(Address, u32),
    Xor(Address, Value),
    Modulo(Address, Value),
    All(List),
    Any(List),
    Binary(BinaryOp, Address, Address, Value),
    If(Address, Address, Address),
    Select(Address, List),
    /// With its place among the remembered values, and the latest time that it depends on.
    Remembered(Address, u32, Time),
}

#[derive(Default)]
pub struct Code {
    instructions: Vec<Instruction>,
    lists: Vec<Address>,
    remembered: u32,
}

#[derive(Default)]
pub struct Compiler {
    pub code: Code,
    /// Holding an expression keeps its address from being reused.
    done: FxHashMap<usize, (Expr, Address, Time)>,
}

impl Compiler {
    pub fn compile(&mut self, expr: &Expr) -> Address {
        self.term(expr).0
    }

    /// How many instructions there are so far.
    pub fn size(&self) -> usize {
        self.code.instructions.len()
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

    fn scalar(var: VarId, time: Time) -> Instruction {
        let var = var.index() as u32;
        if time == Time::Old { Instruction::Old(var) } else { Instruction::New(var) }
    }

    fn term(&mut self, expr: &Expr) -> (Address, Time) {
        if let Some(&(_, address, time)) = self.done.get(&expr.address()) {
            return (address, time);
        }
        let (is_shared, is_bool) = (expr.is_shared(), *expr.sort() == Sort::Bool);
        let operands = match expr.kind() {
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), ..) if is_bool => {
                links(expr, *op)
            }
            _ => expr.operands(),
        };
        let (of, times): (Vec<Address>, Vec<Time>) =
            operands.into_iter().map(|it| self.term(it)).unzip();
        let mut time = times.into_iter().max().unwrap_or(Time::Old);
        let instruction = match (expr.kind(), old_test(expr)) {
            (_, Some((var, value, true))) => Instruction::OldIs(var.index() as u32, value),
            (_, Some((var, value, false))) => Instruction::OldIsNot(var.index() as u32, value),
            (ExprKind::Const(value), _) => Instruction::Const(*value),
            (ExprKind::Var(var, own), _) => {
                time = *own;
                Self::scalar(*var, time)
            }
            (ExprKind::Word(bits, own), _) => {
                time = *own;
                let bits =
                    bits.iter().rev().map(|&bit| self.add(Self::scalar(bit, time))).collect();
                Instruction::Word(self.list(bits))
            }
            (ExprKind::Bit(_, bit), _) => Instruction::Bit(of[0], *bit),
            (ExprKind::Not(_), _) => Instruction::Xor(of[0], expr.sort().max()),
            (ExprKind::Convert(inner), _) if inner.sort().max() <= expr.sort().max() => {
                Instruction::Xor(of[0], 0)
            }
            (ExprKind::Convert(_), _) => Instruction::Modulo(of[0], expr.sort().max() + 1),
            (ExprKind::Binary(BinaryOp::And, ..), _) if is_bool => Instruction::All(self.list(of)),
            (ExprKind::Binary(BinaryOp::Or, ..), _) if is_bool => Instruction::Any(self.list(of)),
            (ExprKind::Binary(op, left, _), _) => {
                Instruction::Binary(*op, of[0], of[1], left.sort().max())
            }
            (ExprKind::If { .. }, _) => Instruction::If(of[0], of[1], of[2]),
            (ExprKind::Select { .. }, _) => Instruction::Select(of[0], self.list(of[1..].to_vec())),
        };
        let mut address = self.add(instruction);
        if is_shared {
            address = self.add(Instruction::Remembered(address, self.code.remembered, time));
            self.code.remembered += 1;
        }
        self.done.insert(expr.address(), (expr.clone(), address, time));
        (address, time)
    }
}

/// The operands of a chain, of which a shared part stays whole.
fn links(expr: &Expr, op: BinaryOp) -> Vec<&Expr> {
    let (mut links, mut pending) = (Vec::new(), expr.operands());
    pending.reverse();
    while let Some(term) = pending.pop() {
        match term.kind() {
            ExprKind::Binary(own, left, right) if *own == op && !term.is_shared() => {
                pending.extend([right, left])
            }
            _ => links.push(term),
        }
    }
    links
}

/// If it only compares the old value of a scalar with a constant: those two, and whether it wants them equal.
pub fn old_test(expr: &Expr) -> Option<(VarId, Value, bool)> {
    match expr.kind() {
        ExprKind::Var(var, Time::Old) if *expr.sort() == Sort::Bool => Some((*var, 1, true)),
        ExprKind::Not(inner) => match old_test(inner)? {
            (var, value, true) if matches!(inner.kind(), ExprKind::Var(..)) => {
                Some((var, 1 - value, true))
            }
            (var, value, is_equal) => Some((var, value, !is_equal)),
        },
        ExprKind::Binary(op @ (BinaryOp::Eq | BinaryOp::Ne), left, right) => match left.kind() {
            ExprKind::Var(var, Time::Old) => Some((*var, right.value()?, *op == BinaryOp::Eq)),
            _ => None,
        },
        _ => None,
    }
}

/// The values that code runs on.
pub struct Registers {
    pub old: Vec<Value>,
    pub new: Vec<Value>,
    /// The first scalar that was looked at while it was [`OPEN`]. Then the result means nothing.
    pub needed: Option<VarId>,
    /// For old and for new values, a number that changes whenever they do.
    pub versions: [u64; 2],
    /// How many instructions have run since this was last reset.
    pub work: usize,
    /// Each with the version that it is for.
    remembered: Vec<(u64, Value)>,
}

impl Registers {
    pub fn new(code: &Code, scalars: usize) -> Self {
        let (old, new, remembered) =
            (vec![0; scalars], vec![0; scalars], vec![(0, 0); code.remembered as usize]);
        Self { old, new, needed: None, versions: [1; 2], work: 0, remembered }
    }
}

impl Code {
    fn list(&self, List(start, end): List) -> &[Address] {
        &self.lists[start as usize..end as usize]
    }

    #[inline]
    pub fn run(&self, address: Address, registers: &mut Registers) -> Value {
        match self.instructions[address.0 as usize] {
            Instruction::Const(value) => value,
            Instruction::Old(var) => registers.old[var as usize],
            Instruction::OldIs(var, value) => (registers.old[var as usize] == value).into(),
            ref other => self.run_compound(other, registers),
        }
    }

    fn run_compound(&self, instruction: &Instruction, registers: &mut Registers) -> Value {
        registers.work += 1;
        match *instruction {
            Instruction::Const(_) | Instruction::Old(_) | Instruction::OldIs(..) => {
                unreachable!("they run inline")
            }
            Instruction::OldIsNot(var, value) => (registers.old[var as usize] != value).into(),
            Instruction::New(var) => match registers.new[var as usize] {
                OPEN => {
                    registers.needed.get_or_insert(VarId::new(var as usize));
                    0
                }
                value => value,
            },
            Instruction::Word(bits) => {
                self.list(bits).iter().fold(0, |word, &bit| word << 1 | self.run(bit, registers))
            }
            Instruction::Bit(word, bit) => self.run(word, registers) >> bit & 1,
            Instruction::Xor(inner, mask) => self.run(inner, registers) ^ mask,
            Instruction::Modulo(inner, size) => self.run(inner, registers) % size,
            Instruction::All(links) => {
                self.list(links).iter().all(|&it| self.run(it, registers) != 0).into()
            }
            Instruction::Any(links) => {
                self.list(links).iter().any(|&it| self.run(it, registers) != 0).into()
            }
            Instruction::Binary(op, left, right, max) => {
                let (left, right) = (self.run(left, registers), self.run(right, registers));
                match op {
                    BinaryOp::Add if right <= max - left => left + right,
                    BinaryOp::Sub if right <= left => left - right,
                    _ => op.on_values(left, right, max),
                }
            }
            Instruction::If(condition, then, otherwise) => {
                let branch = if self.run(condition, registers) != 0 { then } else { otherwise };
                self.run(branch, registers)
            }
            Instruction::Select(index, options) => {
                let at = self.run(index, registers);
                self.run(self.list(options)[at as usize], registers)
            }
            Instruction::Remembered(inner, place, time) => {
                let version = registers.versions[time as usize];
                if registers.remembered[place as usize].0 != version {
                    registers.remembered[place as usize] = (version, self.run(inner, registers));
                }
                registers.remembered[place as usize].1
            }
        }
    }
}
