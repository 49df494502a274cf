//! Expressions as instructions in one array, which note the old values that they look at.

use refine_lang::model::{BinaryOp, Time, Value, VarId};

use super::index::Index;
use super::packing::Field;

/// The new value of a scalar that may take any, until something looks at it.
pub const OPEN: Value = Value::MAX;
/// The new value of a scalar that keeps its old one.
pub const KEPT: Value = Value::MAX - 1;

/// A position in the code.
#[derive(Clone, Copy)]
pub struct Address(pub u32);

/// Some entries of [`Code::lists`].
#[derive(Clone, Copy)]
pub struct List(pub u32, pub u32);

pub enum Instruction {
    Const(Value),
    Scalar(Time, VarId),
    Is(Time, VarId, Value),
    /// From its bits, the most significant first.
    Word(List),
    Bit(Address, u32),
    Xor(Address, Value),
    Modulo(Address, Value),
    All(List),
    Any(Box<Index<Address>>),
    /// A condition that counts as true if it needs an open value.
    Tentatively(Address),
    Binary(BinaryOp, Address, Address, Value),
    If(Address, Address, Address),
    Select(Address, List),
    /// With its place among the remembered values.
    Remembered(Address, u32),
}

#[derive(Default)]
pub struct Code {
    pub instructions: Vec<Instruction>,
    pub lists: Vec<Address>,
    pub remembered: u32,
    /// By scalar, where its old value lies.
    pub homes: Vec<Option<Field>>,
}

/// The values that code runs on.
pub struct Registers {
    /// The old state.
    pub from: Vec<u64>,
    pub new: Vec<Value>,
    /// The first scalar that was looked at while it was [`OPEN`]. Then the result means nothing.
    pub needed: Option<VarId>,
    /// The scalars whose old values have mattered, in the order of their first use.
    pub reads: Vec<VarId>,
    /// How many instructions have run since this was last reset.
    pub work: usize,
    is_read: Vec<bool>,
    version: u64,
    /// Each with the version that it is for.
    remembered: Vec<(u64, Value)>,
}

impl Registers {
    pub fn new(code: &Code, new: Vec<Value>) -> Self {
        let (from, reads, is_read) = (Vec::new(), Vec::new(), vec![false; new.len()]);
        let remembered = vec![(0, 0); code.remembered as usize];
        Self { from, new, needed: None, reads, work: 0, is_read, version: 1, remembered }
    }

    /// Forgets the later reads, and with them every remembered value.
    pub fn rewind(&mut self, reads: usize) {
        self.reads.drain(reads..).for_each(|var| self.is_read[var.index()] = false);
        self.forget();
    }

    /// Due whenever a value changes.
    pub fn forget(&mut self) {
        self.version += 1;
    }
}

impl Code {
    fn list(&self, List(start, end): List) -> &[Address] {
        &self.lists[start as usize..end as usize]
    }

    /// None if it is open.
    #[inline]
    pub fn peek(&self, (time, var): (Time, VarId), registers: &mut Registers) -> Option<Value> {
        match if time == Time::Old { KEPT } else { registers.new[var.index()] } {
            OPEN => None,
            KEPT => {
                if !registers.is_read[var.index()] && registers.needed.is_none() {
                    registers.is_read[var.index()] = true;
                    registers.reads.push(var);
                }
                Some(self.homes[var.index()].map_or(0, |home| home.get(&registers.from)))
            }
            value => Some(value),
        }
    }

    #[inline]
    fn scalar(&self, time: Time, var: VarId, registers: &mut Registers) -> Value {
        self.peek((time, var), registers).unwrap_or_else(|| {
            registers.needed.get_or_insert(var);
            0
        })
    }

    #[inline]
    pub fn run(&self, address: Address, registers: &mut Registers) -> Value {
        match self.instructions[address.0 as usize] {
            Instruction::Const(value) => value,
            Instruction::Scalar(time, var) => self.scalar(time, var, registers),
            Instruction::Is(time, var, value) => {
                (self.scalar(time, var, registers) == value).into()
            }
            ref other => self.run_compound(other, registers),
        }
    }

    fn any(&self, index: &Index<Address>, registers: &mut Registers) -> bool {
        match index {
            Index::Item(condition) => self.run(*condition, registers) != 0,
            Index::Each(parts) => parts.iter().any(|part| self.any(part, registers)),
            Index::By(scalar, cases) => Index::fitting(cases, self.peek(*scalar, registers))
                .iter()
                .any(|(_, case)| self.any(case, registers)),
        }
    }

    fn run_compound(&self, instruction: &Instruction, registers: &mut Registers) -> Value {
        registers.work += 1;
        match *instruction {
            Instruction::Const(_) | Instruction::Scalar(..) | Instruction::Is(..) => {
                unreachable!("they run inline")
            }
            Instruction::Word(bits) => {
                self.list(bits).iter().fold(0, |word, &bit| word << 1 | self.run(bit, registers))
            }
            Instruction::Bit(word, bit) => self.run(word, registers) >> bit & 1,
            Instruction::Xor(inner, mask) => self.run(inner, registers) ^ mask,
            Instruction::Modulo(inner, size) => self.run(inner, registers) % size,
            Instruction::All(links) => {
                self.list(links).iter().all(|&it| self.run(it, registers) != 0).into()
            }
            Instruction::Any(ref index) => self.any(index, registers).into(),
            Instruction::Tentatively(_) if registers.needed.is_some() => 1,
            Instruction::Tentatively(condition) => {
                let truth = self.run(condition, registers);
                registers.needed.take().map_or(truth, |_| 1)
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
            Instruction::Remembered(inner, place) => match registers.remembered[place as usize] {
                (version, value) if version == registers.version => value,
                // Once a value is needed the result is void, and a graph must not be walked as a tree.
                _ if registers.needed.is_some() => 0,
                _ => {
                    let value = self.run(inner, registers);
                    if registers.needed.is_none() {
                        registers.remembered[place as usize] = (registers.version, value);
                    }
                    value
                }
            },
        }
    }
}
