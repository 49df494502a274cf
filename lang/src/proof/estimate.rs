//! Bounds on an integer that is computed from unknown natural numbers.
//!
//! Every operation gives nothing if its numbers grow too large.

use itertools::Itertools;

/// `scale` times the integer lies between `low` and `high`, plus each unknown times its slope.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Estimate {
    slopes: Vec<i128>,
    low: i128,
    high: i128,
    /// Positive.
    scale: i128,
}

impl Estimate {
    pub fn between(low: i128, high: i128) -> Self {
        Self { slopes: Vec::new(), low, high, scale: 1 }
    }

    /// `least` plus the unknown with this number.
    pub fn unknown(least: i128, unknown: usize) -> Self {
        let slopes = (0..=unknown).map(|at| (at == unknown).into()).collect();
        Self { slopes, ..Self::between(least, least) }
    }

    pub fn least(&self) -> Option<i128> {
        let rounded_up = self.low.checked_add(self.scale - 1)?.div_euclid(self.scale);
        self.slopes.iter().all(|&slope| slope >= 0).then_some(rounded_up)
    }

    pub fn most(&self) -> Option<i128> {
        self.slopes.iter().all(|&slope| slope <= 0).then(|| self.high.div_euclid(self.scale))
    }

    pub fn exact(&self) -> Option<i128> {
        self.least().filter(|&least| Some(least) == self.most())
    }

    pub fn times(&self, factor: i128) -> Option<Self> {
        let slopes =
            self.slopes.iter().map(|slope| slope.checked_mul(factor)).collect::<Option<_>>()?;
        let (a, b) = (self.low.checked_mul(factor)?, self.high.checked_mul(factor)?);
        Some(Self { slopes, low: a.min(b), high: a.max(b), scale: self.scale })
    }

    pub fn plus(&self, other: &Self) -> Option<Self> {
        let (a, b) = (self.times(other.scale)?, other.times(self.scale)?);
        let slopes = a.slopes.into_iter().zip_longest(b.slopes).map(|pair| pair.or(0, 0));
        Some(Self {
            slopes: slopes.map(|(a, b)| a.checked_add(b)).collect::<Option<_>>()?,
            low: a.low.checked_add(b.low)?,
            high: a.high.checked_add(b.high)?,
            scale: self.scale.checked_mul(other.scale)?,
        })
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.plus(&other.times(-1)?)
    }

    /// Rounds towards zero.
    pub fn divided(&self, divisor: i128) -> Option<Self> {
        if let Some(exact) = self.exact() {
            return exact.checked_div(divisor).map(|quotient| Self::between(quotient, quotient));
        }
        let size = divisor.checked_abs().filter(|&size| size > 0)?;
        let rounding = (size - 1).checked_mul(self.scale)?;
        let upwards = if self.least().is_some_and(|least| least >= 0) { 0 } else { rounding };
        let quotient = Self {
            slopes: self.slopes.clone(),
            low: self.low.checked_sub(rounding)?,
            high: self.high.checked_add(upwards)?,
            scale: self.scale.checked_mul(size)?,
        };
        quotient.times(divisor.signum())
    }

    /// It is never negative.
    pub fn remainder(&self, divisor: i128) -> Option<Self> {
        let size = divisor.checked_abs().filter(|&size| size > 0)?;
        Some(match self.exact() {
            Some(exact) => Self::between(exact.rem_euclid(size), exact.rem_euclid(size)),
            None => Self::between(0, size - 1),
        })
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::Estimate;

    /// A random computation on two unknowns, and its result where they have these values.
    fn compute(rng: &mut Rng, unknowns: [i128; 2], depth: u32) -> (Estimate, i128) {
        let constant = rng.i128(1..6) * if rng.u8(0..4) == 0 { -1 } else { 1 };
        if depth == 0 {
            let at = rng.usize(0..3);
            return match unknowns.get(at) {
                Some(value) => (Estimate::unknown(constant, at), constant + value),
                None => (Estimate::between(constant, constant), constant),
            };
        }
        let ((a, x), (b, y)) =
            (compute(rng, unknowns, depth - 1), compute(rng, unknowns, depth - 1));
        let (estimate, value) = match rng.u8(0..5) {
            0 => (a.plus(&b), x + y),
            1 => (a.minus(&b), x - y),
            2 => (a.times(constant), x * constant),
            3 => (a.divided(constant), x / constant),
            _ => (a.remainder(constant), x.rem_euclid(constant)),
        };
        (estimate.unwrap(), value)
    }

    #[test]
    fn the_bounds_hold_the_true_value() {
        let rng = &mut Rng::with_seed(0);
        let mut bounded = 0;
        for _ in 0..20_000 {
            let (unknowns, depth) = ([rng.i128(0..9), rng.i128(0..9)], rng.u32(1..4));
            let (estimate, value) = compute(rng, unknowns, depth);
            assert!(estimate.least().is_none_or(|least| least <= value), "{estimate:?} {value}");
            assert!(estimate.most().is_none_or(|most| value <= most), "{estimate:?} {value}");
            bounded += usize::from(estimate.least().or(estimate.most()).is_some());
        }
        assert!(bounded > 10_000);
    }
}
