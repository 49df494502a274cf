//! Expressions as bits, in any Boolean algebra: diagrams, or the gates of a circuit.

use refine_lang::model::{BinaryOp, Expr, ExprKind, Sort, Time, Value, VarId};
use rustc_hash::FxHashMap;

/// A Boolean algebra whose operations may be cut short.
pub trait Gates {
    type Bit: Clone;
    type Error;

    fn constant(&mut self, value: bool) -> Self::Bit;
    /// Bit number `bit`, counted from the least significant, of a scalar's value.
    fn input(&mut self, var: VarId, bit: usize, time: Time) -> Result<Self::Bit, Self::Error>;
    fn not(&mut self, a: &Self::Bit) -> Result<Self::Bit, Self::Error>;
    fn xor(&mut self, a: &Self::Bit, b: &Self::Bit) -> Result<Self::Bit, Self::Error>;
    fn all(&mut self, bits: Vec<Self::Bit>) -> Result<Self::Bit, Self::Error>;
    fn any(&mut self, bits: Vec<Self::Bit>) -> Result<Self::Bit, Self::Error>;
    fn choose(
        &mut self,
        condition: &Self::Bit,
        then: &Self::Bit,
        otherwise: &Self::Bit,
    ) -> Result<Self::Bit, Self::Error>;
}

/// The bits of a value, the least significant first.
pub type Bits<G> = Vec<<G as Gates>::Bit>;

type Blasted<G> = Result<Bits<G>, <G as Gates>::Error>;

/// Translates expressions, each shared subexpression once.
pub struct Blaster<'g, G: Gates> {
    gates: &'g mut G,
    /// Holding the expression keeps its address from being reused.
    done: FxHashMap<usize, (Expr, Bits<G>)>,
}

impl<'g, G: Gates> Blaster<'g, G> {
    pub fn new(gates: &'g mut G) -> Self {
        Self { gates, done: FxHashMap::default() }
    }

    /// The one bit of a Boolean expression.
    pub fn truth(&mut self, expr: &Expr) -> Result<G::Bit, G::Error> {
        Ok(self.bits(expr)?.remove(0))
    }

    /// The `expr.sort().bits()` bits of an expression, given that all scalars are within their sorts.
    pub fn bits(&mut self, expr: &Expr) -> Blasted<G> {
        if let Some((_, bits)) = self.done.get(&expr.address()) {
            return Ok(bits.clone());
        }
        let width = expr.sort().bits();
        let bits = match expr.kind() {
            ExprKind::Const(value) => return Ok(self.number(*value, width)),
            ExprKind::Var(var, time) => {
                return (0..width).map(|bit| self.gates.input(*var, bit, *time)).collect();
            }
            ExprKind::Word(vars, time) => {
                return vars.iter().map(|var| self.gates.input(*var, 0, *time)).collect();
            }
            ExprKind::Bit(word, bit) => vec![self.bits(word)?.swap_remove(*bit as usize)],
            ExprKind::Not(inner) => {
                let bits = self.bits(inner)?;
                self.inverted(&bits)?
            }
            ExprKind::Convert(inner) => {
                let bits = self.bits(inner)?;
                self.reduced(bits, inner.sort().max(), expr.sort())?
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), ..) => self.chain(expr, *op)?,
            ExprKind::Binary(op, left, right) => {
                let (a, b) = (self.bits(left)?, self.bits(right)?);
                self.binary(*op, &a, &b, left.sort())?
            }
            ExprKind::If { condition, then, otherwise } => {
                let condition = self.truth(condition)?;
                let (then, otherwise) = (self.bits(then)?, self.bits(otherwise)?);
                self.choose(&condition, &then, &otherwise)?
            }
            ExprKind::Select { index, options } => self.select(index, options)?,
        };
        self.done.insert(expr.address(), (expr.clone(), bits.clone()));
        Ok(bits)
    }

    /// Whether `bits` is at most `max`.
    pub fn at_most(&mut self, bits: &[G::Bit], max: Value) -> Result<G::Bit, G::Error> {
        let max = self.number(max, bits.len());
        self.less(bits, &max, true)
    }

    fn number(&mut self, value: Value, width: usize) -> Bits<G> {
        (0..width).map(|bit| self.gates.constant(value >> bit & 1 == 1)).collect()
    }

    fn inverted(&mut self, bits: &[G::Bit]) -> Blasted<G> {
        bits.iter().map(|bit| self.gates.not(bit)).collect()
    }

    fn differences(&mut self, a: &[G::Bit], b: &[G::Bit]) -> Blasted<G> {
        a.iter().zip(b).map(|(a, b)| self.gates.xor(a, b)).collect()
    }

    fn choose(&mut self, condition: &G::Bit, then: &[G::Bit], otherwise: &[G::Bit]) -> Blasted<G> {
        then.iter().zip(otherwise).map(|(a, b)| self.gates.choose(condition, a, b)).collect()
    }

    fn chain(&mut self, expr: &Expr, op: BinaryOp) -> Blasted<G> {
        let mut columns = vec![Vec::new(); expr.sort().bits()];
        for term in expr.chain(op) {
            columns.iter_mut().zip(self.bits(term)?).for_each(|(column, bit)| column.push(bit));
        }
        let join = if op == BinaryOp::And { G::all } else { G::any };
        columns.into_iter().map(|column| join(self.gates, column)).collect()
    }

    fn select(&mut self, index: &Expr, options: &[Expr]) -> Blasted<G> {
        let mut level = options.iter().map(|o| self.bits(o)).collect::<Result<Vec<_>, _>>()?;
        for bit in self.bits(index)? {
            let pairs = level.chunks(2).map(|pair| match pair {
                [even, odd] => self.choose(&bit, odd, even),
                _ => Ok(pair[0].clone()),
            });
            level = pairs.collect::<Result<_, _>>()?;
        }
        Ok(level.swap_remove(0))
    }

    fn binary(&mut self, op: BinaryOp, a: &[G::Bit], b: &[G::Bit], sort: &Sort) -> Blasted<G> {
        let truth = match op {
            BinaryOp::And | BinaryOp::Or => unreachable!("translated as chains"),
            BinaryOp::Xor => return self.differences(a, b),
            BinaryOp::Iff => return self.differences(a, b).and_then(|d| self.inverted(&d)),
            BinaryOp::Implies => {
                let yes = self.gates.constant(true);
                return a.iter().zip(b).map(|(a, b)| self.gates.choose(a, b, &yes)).collect();
            }
            BinaryOp::Add => return self.sum(a, b, sort.max()),
            BinaryOp::Sub => return self.difference(a, b, sort.max()),
            BinaryOp::Mul => return self.product(a, b),
            BinaryOp::Div => return Ok(self.division(a, b)?.0),
            BinaryOp::Rem => return Ok(self.division(a, b)?.1),
            BinaryOp::Ne => self.differences(a, b).and_then(|d| self.gates.any(d))?,
            BinaryOp::Eq => {
                let same = self.binary(BinaryOp::Iff, a, b, sort)?;
                self.gates.all(same)?
            }
            BinaryOp::Lt => self.less(a, b, false)?,
            BinaryOp::Le => self.less(a, b, true)?,
            BinaryOp::Gt => self.less(b, a, false)?,
            BinaryOp::Ge => self.less(b, a, true)?,
        };
        Ok(vec![truth])
    }

    fn less(&mut self, a: &[G::Bit], b: &[G::Bit], or_equal: bool) -> Result<G::Bit, G::Error> {
        let mut less = self.gates.constant(or_equal);
        for (a, b) in a.iter().zip(b) {
            let differ = self.gates.xor(a, b)?;
            less = self.gates.choose(&differ, b, &less)?;
        }
        Ok(less)
    }

    /// `a + b + carry` in as many bits, and the carry out.
    fn ripple(
        &mut self,
        a: &[G::Bit],
        b: &[G::Bit],
        carry: bool,
    ) -> Result<(Bits<G>, G::Bit), G::Error> {
        let mut carry = self.gates.constant(carry);
        let mut sum = Vec::with_capacity(a.len());
        for (a, b) in a.iter().zip(b) {
            let differ = self.gates.xor(a, b)?;
            sum.push(self.gates.xor(&differ, &carry)?);
            carry = self.gates.choose(&differ, &carry, a)?;
        }
        Ok((sum, carry))
    }

    /// The low bits of `a * b`.
    fn product(&mut self, a: &[G::Bit], b: &[G::Bit]) -> Blasted<G> {
        let mut product = self.number(0, a.len());
        for (shift, factor) in b.iter().enumerate() {
            let (sum, _) = self.ripple(&product[shift..], a, false)?;
            let high = self.choose(factor, &sum, &product[shift..])?;
            product.splice(shift.., high);
        }
        Ok(product)
    }

    /// The quotient and the remainder, by long division. The remainder has the width of `b`.
    fn division(&mut self, a: &[G::Bit], b: &[G::Bit]) -> Result<(Bits<G>, Bits<G>), G::Error> {
        let (mut quotient, mut rest) = (a.to_vec(), self.number(0, b.len()));
        let minus_b = [self.inverted(b)?, vec![self.gates.constant(true)]].concat();
        for (at, bit) in a.iter().enumerate().rev() {
            rest.insert(0, bit.clone());
            let (difference, fits) = self.ripple(&rest, &minus_b, true)?;
            rest = self.choose(&fits, &difference[..b.len()], &rest)?;
            quotient[at] = fits;
        }
        Ok((quotient, rest))
    }

    /// A number that is at most `max`, modulo the size of `sort` and in its bits.
    fn reduced(&mut self, mut bits: Bits<G>, max: Value, sort: &Sort) -> Blasted<G> {
        if max > sort.max() && !fills_its_bits(sort.max()) {
            let size = self.number(sort.max() + 1, sort.bits());
            return Ok(self.division(&bits, &size)?.1);
        }
        bits.resize(sort.bits(), self.gates.constant(false));
        Ok(bits)
    }

    /// `(a + b) mod (max + 1)`.
    fn sum(&mut self, a: &[G::Bit], b: &[G::Bit], max: Value) -> Blasted<G> {
        let (sum, carry) = self.ripple(a, b, false)?;
        if fills_its_bits(max) {
            return Ok(sum);
        }
        let within = self.at_most(&sum, max)?;
        let no = self.gates.constant(false);
        let within = self.gates.choose(&carry, &no, &within)?;
        // In two's complement, !max is -(max + 1).
        let minus_size = self.number(!max, sum.len());
        let (wrapped, _) = self.ripple(&sum, &minus_size, false)?;
        self.choose(&within, &sum, &wrapped)
    }

    /// `(a - b) mod (max + 1)`.
    fn difference(&mut self, a: &[G::Bit], b: &[G::Bit], max: Value) -> Blasted<G> {
        let inverted = self.inverted(b)?;
        let (difference, no_borrow) = self.ripple(a, &inverted, true)?;
        if fills_its_bits(max) {
            return Ok(difference);
        }
        let size = self.number(max + 1, difference.len());
        let (wrapped, _) = self.ripple(&difference, &size, false)?;
        self.choose(&no_borrow, &difference, &wrapped)
    }
}

fn fills_its_bits(max: Value) -> bool {
    max & max.wrapping_add(1) == 0
}
