//! How large an input may be. `docs/language.md` has the same table.

use crate::diagnostic::{Diagnostic, codes};
use crate::source::Span;

#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub most: usize,
    /// What is counted, as it reads after the number.
    pub what: &'static str,
    hint: &'static str,
}

macro_rules! limits {
    ($($name:ident = $most:expr, $what:literal, $hint:literal;)*) => {
        $(pub const $name: Limit = Limit { most: $most, what: $what, hint: $hint };)*

        pub const ALL: &[Limit] = &[$($name),*];
    };
}

limits! {
    TEXT = 32_000_000, "bytes of text in a file, before or after preprocessing",
        "use smaller loops and definitions, or a module with parameters";
    REPEATS = 1_000_000, "repetitions of `#foreach` in a file", "use smaller bounds";
    LOOP_NESTING = 64, "levels of `#foreach`", "close each loop with `#endforeach`";
    IMPORT_NESTING = 64, "levels of `import`", "import the files from one place";
    NESTING = 2_000, "levels of nesting in an expression",
        "each `+` or `-` of a chain is a level; group the terms, or split the expression";
    READINGS = 16, "attempts to read each token of a file, on average",
        "a word such as `in` or `count` can be read in two ways here, at many levels; rename it";
    RANGE = 1 << 32, "values in a range", "use a smaller range, or a bitvector";
    WORD = 64, "bits in a bitvector", "use an array of smaller bitvectors";
    DIMENSIONS = 16, "dimensions of an array", "use fewer dimensions";
    TYPE_NESTING = 32, "levels of types within types", "use a flatter type";
    TYPE_SIZE = 1_000_000, "names and bounds in a type that is written out", "use a smaller type";
    ARRAY = 100_000, "scalars in a variable",
        "use a smaller array or collection; a set has a scalar for each value, and a bag none";
    SCALARS = 1_000_000, "scalars in the modules of a file", "use a smaller instance";
    TERMS = 4_000_000, "terms in the expressions of a file",
        "quantifiers, definitions and variable indices count as written out; use smaller ones";
    DEPTH = 20_000, "levels in the value that a block computes",
        "each statement of a loop adds to it; use a shorter loop, or a quantifier";
    LOWERED = 4_000_000, "terms in the actions of a module, with the handlers that they set off",
        "use a smaller instance, or put a channel between the processes";
    FAIR_ACTIONS = 10_000, "fair actions in a module, one for each value of the parameters",
        "give the parameters smaller types, or `choose` the value within the action";
    HIERARCHY = 1_000, "levels of modules within modules",
        "a recursive definition needs an `if` that ends it";
    INSTANCES = 250_000, "instances in the modules of a file", "use a smaller instance";
    LEMMAS = 10_000, "lemmas in a proof", "one lemma serves all parts that are equal up to renaming";
    CASES = 256, "cases in an induction",
        "use fewer `if`s on the sizes, and give the network one interface at all sizes";
    INTERFACES = 16, "interfaces of a network in an induction",
        "hide what each step adds, so that the interface does not grow with the size";
    FLAT_SIZE = 30_000_000, "terms, list entries and path characters in the flat modules of a file",
        "use a smaller instance";
}

impl Limit {
    pub fn exceeded(&self) -> Diagnostic {
        let message = format!("this exceeds the limit of {} {}", self.most, self.what);
        Diagnostic::error(codes::LIMIT, message).help(self.hint)
    }

    pub fn exceeded_at(&self, span: Span) -> Diagnostic {
        self.exceeded().label(span, "the limit is passed here")
    }

    pub fn check(&self, amount: impl TryInto<usize>, span: Span) -> Result<(), Diagnostic> {
        match amount.try_into() {
            Ok(amount) if amount <= self.most => Ok(()),
            _ => Err(self.exceeded_at(span)),
        }
    }
}

/// A running total under a limit.
#[derive(Clone, Debug)]
pub struct Meter {
    limit: Limit,
    used: usize,
}

impl Meter {
    pub fn new(limit: Limit) -> Self {
        Self { limit, used: 0 }
    }

    pub fn used(&self) -> usize {
        self.used
    }

    pub fn charge(&mut self, amount: impl TryInto<usize>, span: Span) -> Result<(), Diagnostic> {
        self.used = self.used.saturating_add(amount.try_into().unwrap_or(usize::MAX));
        self.limit.check(self.used, span)
    }
}

/// A `symmetric` type with more values is searched as any other.
pub const LARGEST_SYMMETRY: usize = 16;
