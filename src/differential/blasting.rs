//! The bits of conversions, products and divisions, against their whole truth tables.

use std::convert::Infallible;

use refine_lang::model::{BinaryOp, Expr, ExprKind, Sort, Time, Value, VarId};

use crate::system::blast::{Blaster, Gates};

/// Gates on plain truth values. No expression here has a variable.
struct Truths;

impl Gates for Truths {
    type Bit = bool;
    type Error = Infallible;

    fn constant(&mut self, value: bool) -> bool {
        value
    }

    fn input(&mut self, _: VarId, _: usize, _: Time) -> Result<bool, Infallible> {
        unreachable!("there are only constants")
    }

    fn not(&mut self, a: &bool) -> Result<bool, Infallible> {
        Ok(!a)
    }

    fn xor(&mut self, a: &bool, b: &bool) -> Result<bool, Infallible> {
        Ok(a != b)
    }

    fn all(&mut self, bits: Vec<bool>) -> Result<bool, Infallible> {
        Ok(!bits.contains(&false))
    }

    fn any(&mut self, bits: Vec<bool>) -> Result<bool, Infallible> {
        Ok(bits.contains(&true))
    }

    fn choose(
        &mut self,
        condition: &bool,
        then: &bool,
        otherwise: &bool,
    ) -> Result<bool, Infallible> {
        Ok(if *condition { *then } else { *otherwise })
    }
}

/// The blaster and the interpreter both give this value. `Expr::new` folds nothing.
fn assert_value(sort: &Sort, kind: ExprKind, expected: u128) {
    let expr = Expr::new(sort.clone(), kind);
    let Ok(bits) = Blaster::new(&mut Truths).bits(&expr);
    assert_eq!(bits.len(), sort.bits(), "{expr:?}");
    assert_eq!(
        bits.iter().rfold(0, |word, &bit| word << 1 | u128::from(bit)),
        expected,
        "{expr:?}"
    );
    assert_eq!(u128::from(crate::interpret::eval(&expr, &[], &[])), expected, "{expr:?}");
}

/// All those of a small sort, and of a large one those at its ends and in its middle.
fn values(sort: &Sort) -> Vec<Value> {
    match sort.max() {
        max @ ..64 => (0..=max).collect(),
        max => [0, max / 3, max / 2, max - 3].into_iter().flat_map(|it| it..=it + 3).collect(),
    }
}

fn words() -> impl Iterator<Item = Sort> {
    [1, 2, 3, 4, 5, 33, 64].into_iter().map(|width| Sort::Word { width })
}

#[test]
fn a_conversion_is_modulo_the_size() {
    let ranges = (0..18).chain([1000, u32::MAX.into()]).map(|max| Sort::Range { max });
    let sorts: Vec<Sort> = ranges.chain(words()).collect();
    for (from, to) in sorts.iter().flat_map(|from| sorts.iter().map(move |to| (from, to))) {
        for value in values(from) {
            let expected = u128::from(value) % (u128::from(to.max()) + 1);
            assert_value(to, ExprKind::Convert(Expr::constant(from, value)), expected);
        }
    }
}

#[test]
fn words_multiply_and_divide_as_numbers() {
    for sort in words() {
        let (values, max) = (values(&sort), u128::from(sort.max()));
        for (&left, &right) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
            let (a, b) = (u128::from(left), u128::from(right));
            let quotient = (BinaryOp::Div, a.checked_div(b).unwrap_or(max));
            let rest = (BinaryOp::Rem, a.checked_rem(b).unwrap_or(a));
            for (op, expected) in [(BinaryOp::Mul, (a * b) & max), quotient, rest] {
                let [left, right] = [left, right].map(|it| Expr::constant(&sort, it));
                assert_value(&sort, ExprKind::Binary(op, left, right), expected);
            }
        }
    }
}
