//! Numbers as wires, the least significant first. Missing bits are 0.

use super::format::Operator;
use super::logic::{Formulas, NO, Picks, Proposition, YES};

pub type Number = Vec<Proposition>;

pub fn width(max: u64) -> usize {
    (u64::BITS - max.leading_zeros()) as usize
}

pub fn constant(value: u128) -> Number {
    (0..u128::BITS - value.leading_zeros())
        .map(|at| Proposition::from(value >> at & 1 == 1))
        .collect()
}

pub fn bit(number: &[Proposition], at: usize) -> Proposition {
    number.get(at).copied().unwrap_or(NO)
}

fn pairs(
    left: &[Proposition],
    right: &[Proposition],
) -> impl Iterator<Item = (Proposition, Proposition)> {
    (0..left.len().max(right.len())).map(move |at| (bit(left, at), bit(right, at)))
}

impl Formulas {
    /// Any number up to `max`.
    pub fn pick(&mut self, max: u64, picks: Picks) -> Number {
        let number = Vec::from_iter((0..width(max)).map(|_| picks(self)));
        self.within(&number, max)
    }

    /// The number, or 0 if it is above `max`.
    pub fn within(&mut self, number: &[Proposition], max: u64) -> Number {
        let is_above = self.less(&constant(max.into()), number);
        (0..width(max)).map(|at| self.and(!is_above, bit(number, at))).collect()
    }

    pub fn either(
        &mut self,
        test: Proposition,
        then: &[Proposition],
        otherwise: &[Proposition],
    ) -> Number {
        pairs(then, otherwise).map(|(a, b)| self.choose(test, a, b)).collect()
    }

    pub fn equal(&mut self, left: &[Proposition], right: &[Proposition]) -> Proposition {
        let same = Vec::from_iter(pairs(left, right).map(|(a, b)| !self.xor(a, b)));
        self.all(&same)
    }

    pub fn less(&mut self, left: &[Proposition], right: &[Proposition]) -> Proposition {
        pairs(left, right).fold(NO, |below, (a, b)| {
            let (if_set, if_clear) = (self.and(b, below), self.or(b, below));
            self.choose(a, if_set, if_clear)
        })
    }

    fn sum(
        &mut self,
        left: &[Proposition],
        right: &[Proposition],
        mut carry: Proposition,
    ) -> Number {
        let mut sum = Vec::new();
        for (a, b) in pairs(left, right) {
            let differ = self.xor(a, b);
            sum.push(self.xor(differ, carry));
            carry = self.choose(differ, carry, a);
        }
        [sum, vec![carry]].concat()
    }

    /// It means something only if `right` is no larger.
    fn difference(&mut self, left: &[Proposition], right: &[Proposition]) -> Number {
        let inverse = Vec::from_iter((0..left.len()).map(|at| !bit(right, at)));
        self.sum(left, &inverse, YES)[..left.len()].to_vec()
    }

    /// The quotient and the remainder. By 0 they are all ones and the dividend.
    fn divided(&mut self, dividend: &[Proposition], divisor: &[Proposition]) -> (Number, Number) {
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
    pub fn wrapped(&mut self, number: &[Proposition], max: u64) -> Number {
        let modulus = u128::from(max) + 1;
        let rest = if modulus.is_power_of_two() {
            number.to_vec()
        } else {
            self.divided(number, &constant(modulus)).1
        };
        (0..width(max)).map(|at| bit(&rest, at)).collect()
    }

    /// `max` is that of the result.
    pub fn apply(
        &mut self,
        operator: Operator,
        left: &[Proposition],
        right: &[Proposition],
        max: u64,
    ) -> Number {
        let mut bitwise = |gate: fn(&mut Self, Proposition, Proposition) -> Proposition| {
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
