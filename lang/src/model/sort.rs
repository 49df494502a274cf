//! The sorts of scalars and of expressions.

use std::fmt;
use std::sync::Arc;

/// A value of some [`Sort`]: 0 or 1, a position in an enumeration, a number, or a word.
pub type Value = u64;

/// No scalar is a word. An expression is a `Bool`, an `Enum`, a `Range` or a `Word`: see
/// [`Sort::of_expr`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Bool,
    /// Its value is 1 in the rounds where it occurs.
    Event,
    /// The names are sorted, so equal sets have equal values in every file.
    Enum(Arc<[String]>),
    /// `(0..max)`, modulo `max + 1`.
    Range {
        max: Value,
    },
    /// `bitvector width`, of 1 to 64 bits.
    Word {
        width: u32,
    },
    /// `int(low..high)`. Its value is the number less `low`.
    Int {
        low: i64,
        high: i64,
    },
    /// `symmetric max + 1`.
    Symmetric {
        max: Value,
    },
    /// Its value is 1 while it runs.
    Timer(Option<Duration>),
}

/// How long a timer runs, in milliseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Duration {
    pub least: u32,
    pub most: u32,
}

impl Duration {
    /// Each unit with its milliseconds, the longest first.
    pub const UNITS: [(&str, u32); 4] = [("h", 3_600_000), ("min", 60_000), ("s", 1000), ("ms", 1)];
}

impl Sort {
    /// The largest value; the smallest is 0.
    pub fn max(&self) -> Value {
        match self {
            Sort::Bool | Sort::Event | Sort::Timer(_) => 1,
            Sort::Enum(names) => names.len() as Value - 1,
            Sort::Range { max } | Sort::Symmetric { max } => *max,
            Sort::Word { width } => Value::MAX >> (Value::BITS - width),
            Sort::Int { low, high } => high.abs_diff(*low),
        }
    }

    /// The number of bits that hold a value: none if there is only one.
    pub fn bits(&self) -> usize {
        (Value::BITS - self.max().leading_zeros()) as usize
    }

    /// The sort of the expressions that hold a value of this one.
    pub fn of_expr(&self) -> Sort {
        match self {
            Sort::Event | Sort::Timer(_) => Sort::Bool,
            Sort::Int { .. } | Sort::Symmetric { .. } if self.bits() > 32 => {
                Sort::Word { width: self.bits() as u32 }
            }
            Sort::Int { .. } | Sort::Symmetric { .. } => Sort::Range { max: self.max() },
            _ => self.clone(),
        }
    }

    /// Whether it is a range or a word, whose arithmetic wraps around.
    pub fn wraps(&self) -> bool {
        matches!(self, Sort::Range { .. } | Sort::Word { .. })
    }

    /// How many scalars hold a value.
    pub fn width(&self) -> usize {
        if let Sort::Word { width } = self { *width as usize } else { 1 }
    }

    /// The number that a value stands for, or else the value itself.
    pub fn number(&self, value: Value) -> i128 {
        i128::from(value) + if let Sort::Int { low, .. } = self { i128::from(*low) } else { 0 }
    }

    /// The inverse of [`Sort::number`].
    pub fn value_of_number(&self, number: i128) -> Option<Value> {
        let value = Value::try_from(number.checked_sub(self.number(0))?).ok()?;
        (value <= self.max()).then_some(value)
    }

    /// The value of an enumeration that has this name.
    pub fn value_of_name(&self, name: &str) -> Option<Value> {
        let Sort::Enum(names) = self else { return None };
        names.binary_search_by(|known| known.as_str().cmp(name)).ok().map(|at| at as Value)
    }

    /// A value as it is written in a model.
    pub fn show(&self, value: Value) -> String {
        match self {
            Sort::Bool | Sort::Event => (value != 0).to_string(),
            Sort::Timer(_) => if value != 0 { "running" } else { "stopped" }.to_owned(),
            Sort::Enum(names) => names[value as usize].clone(),
            _ => self.number(value).to_string(),
        }
    }
}

impl fmt::Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Sort::Bool => write!(f, "bool"),
            Sort::Event => write!(f, "event"),
            Sort::Enum(names) => write!(f, "{{{}}}", names.join(", ")),
            Sort::Range { max } => write!(f, "(0..{max})"),
            Sort::Word { width } => write!(f, "bitvector {width}"),
            Sort::Int { low, high } => write!(f, "int({low}..{high})"),
            Sort::Symmetric { max } => write!(f, "symmetric {}", max + 1),
            Sort::Timer(None) => write!(f, "timer"),
            Sort::Timer(Some(duration)) => write!(f, "timer({duration})"),
        }
    }
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |time: u32| {
            let fits = |(_, size): &(&str, u32)| time >= *size && time.is_multiple_of(*size);
            let (unit, size) = Self::UNITS.into_iter().find(fits).unwrap_or(("ms", 1));
            format!("{}{unit}", time / size)
        };
        write!(f, "{}..{}", show(self.least), show(self.most))
    }
}
