//! Numbers as wires, the least significant first. Missing bits are 0.

use super::format::Operator;
use super::logic::{Formulas, NO, Picks, Wire, YES};

pub type Number = Vec<Wire>;

pub fn width(max: u64) -> usize {
    (u64::BITS - max.leading_zeros()) as usize
}

pub fn constant(value: u128) -> Number {
    (0..u128::BITS - value.leading_zeros()).map(|at| Wire::from(value >> at & 1 == 1)).collect()
}

pub fn bit(number: &[Wire], at: usize) -> Wire {
    number.get(at).copied().unwrap_or(NO)
}

fn pairs(left: &[Wire], right: &[Wire]) -> impl Iterator<Item = (Wire, Wire)> {
    (0..left.len().max(right.len())).map(move |at| (bit(left, at), bit(right, at)))
}

impl Formulas {
    /// Any number up to `max`.
    pub fn pick(&mut self, max: u64, picks: Picks) -> Number {
        let number = Vec::from_iter((0..width(max)).map(|_| picks(self)));
        self.within(&number, max)
    }

    /// The number, or 0 if it is above `max`.
    pub fn within(&mut self, number: &[Wire], max: u64) -> Number {
        let is_above = self.less(&constant(max.into()), number);
        (0..width(max)).map(|at| self.and(!is_above, bit(number, at))).collect()
    }

    pub fn either(&mut self, test: Wire, then: &[Wire], otherwise: &[Wire]) -> Number {
        pairs(then, otherwise).map(|(a, b)| self.choose(test, a, b)).collect()
    }

    pub fn equal(&mut self, left: &[Wire], right: &[Wire]) -> Wire {
        let same = Vec::from_iter(pairs(left, right).map(|(a, b)| !self.xor(a, b)));
        self.all(&same)
    }

    fn less(&mut self, left: &[Wire], right: &[Wire]) -> Wire {
        pairs(left, right).fold(NO, |below, (a, b)| {
            let (if_set, if_clear) = (self.and(b, below), self.or(b, below));
            self.choose(a, if_set, if_clear)
        })
    }

    fn sum(&mut self, left: &[Wire], right: &[Wire], mut carry: Wire) -> Number {
        let mut sum = Vec::new();
        for (a, b) in pairs(left, right) {
            let differ = self.xor(a, b);
            sum.push(self.xor(differ, carry));
            carry = self.choose(differ, carry, a);
        }
        [sum, vec![carry]].concat()
    }

    /// It means something only if `right` is no larger.
    fn difference(&mut self, left: &[Wire], right: &[Wire]) -> Number {
        let inverse = Vec::from_iter((0..left.len()).map(|at| !bit(right, at)));
        self.sum(left, &inverse, YES)[..left.len()].to_vec()
    }

    /// The quotient and the remainder. By 0 they are all ones and the dividend.
    fn divided(&mut self, dividend: &[Wire], divisor: &[Wire]) -> (Number, Number) {
        let (mut quotient, mut rest) = (Vec::new(), Vec::new());
        for &next in dividend.iter().rev() {
            rest.insert(0, next);
            let (fits, less) = (!self.less(&rest, divisor), self.difference(&rest, divisor));
            rest = self.either(fits, &less, &rest);
            quotient.insert(0, fits);
        }
        (quotient, rest)
    }

    /// Modulo one more than `max`.
    pub fn wrapped(&mut self, number: &[Wire], max: u64) -> Number {
        let modulus = u128::from(max) + 1;
        let rest = if modulus.is_power_of_two() {
            number.to_vec()
        } else {
            self.divided(number, &constant(modulus)).1
        };
        (0..width(max)).map(|at| bit(&rest, at)).collect()
    }

    /// `max` is that of the result.
    pub fn apply(&mut self, operator: Operator, left: &[Wire], right: &[Wire], max: u64) -> Number {
        let mut bitwise = |gate: fn(&mut Self, Wire, Wire) -> Wire| {
            pairs(left, right).map(|(a, b)| gate(self, a, b)).collect()
        };
        let exact = match operator {
            Operator::And => return bitwise(Self::and),
            Operator::Or => return bitwise(Self::or),
            Operator::Xor => return bitwise(Self::xor),
            Operator::Equal => return vec![self.equal(left, right)],
            Operator::Less => return vec![self.less(left, right)],
            Operator::Add => self.sum(left, right, NO),
            Operator::Sub => {
                let raised = self.sum(left, &constant(u128::from(max) + 1), NO);
                self.difference(&raised, right)
            }
            Operator::Mul => (0..right.len()).fold(Vec::new(), |product, at| {
                let row = self.either(right[at], &[&vec![NO; at][..], left].concat(), &[]);
                self.sum(&product, &row, NO)
            }),
            Operator::Div | Operator::Rem => {
                let dividend = Vec::from_iter((0..width(max)).map(|at| bit(left, at)));
                let (quotient, rest) = self.divided(&dividend, right);
                if matches!(operator, Operator::Div) { quotient } else { rest }
            }
        };
        self.wrapped(&exact, max)
    }
}
