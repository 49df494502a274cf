//! Types of declared variables, and sorts of scalars and expressions.

use std::fmt;
use std::sync::Arc;

/// A value of some [`Sort`]: 0 or 1, a position in an enumeration, a number, or a word.
pub type Value = u64;

/// The type of an expression or of a scalar. No scalar is a word, and no expression is an event.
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
}

impl Sort {
    /// The largest value; the smallest is 0.
    pub fn max(&self) -> Value {
        match self {
            Sort::Bool | Sort::Event => 1,
            Sort::Enum(names) => names.len() as Value - 1,
            Sort::Range { max } => *max,
            Sort::Word { width } => Value::MAX >> (Value::BITS - width),
        }
    }

    /// The number of bits that hold a value: none if there is only one.
    pub fn bits(&self) -> usize {
        (Value::BITS - self.max().leading_zeros()) as usize
    }

    /// A value as it is written in a model.
    pub fn show(&self, value: Value) -> String {
        match self {
            Sort::Bool | Sort::Event => (value != 0).to_string(),
            Sort::Enum(names) => names[value as usize].clone(),
            Sort::Range { .. } | Sort::Word { .. } => value.to_string(),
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
        }
    }
}

/// The type of a declared variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Plain(Sort),
    Array { index: Sort, element: Box<Type> },
}

impl Type {
    /// The name and sort of each scalar of a variable `name`: elements in the order of their
    /// index values, bits from the least significant, as in `regs[2][0]`.
    pub fn scalars(&self, name: &str) -> Vec<(String, Sort)> {
        match self {
            Type::Plain(Sort::Word { width }) => {
                (0..*width).map(|bit| (format!("{name}[{bit}]"), Sort::Bool)).collect()
            }
            Type::Plain(sort) => vec![(name.to_owned(), sort.clone())],
            Type::Array { index, element } => (0..=index.max())
                .flat_map(|at| element.scalars(&format!("{name}[{}]", index.show(at))))
                .collect(),
        }
    }

    /// The sort of the innermost elements.
    pub fn leaf(&self) -> &Sort {
        match self {
            Type::Plain(sort) => sort,
            Type::Array { element, .. } => element.leaf(),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Plain(sort) => sort.fmt(f),
            Type::Array { index, element } => write!(f, "array {index} of {element}"),
        }
    }
}
