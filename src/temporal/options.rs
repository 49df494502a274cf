//! How properties are checked.

use crate::engine::Strategy;

/// How much work goes into vacuity, witnesses and missing fairness.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Effort {
    /// About as much as went into the verdict.
    #[default]
    Auto,
    Full,
    None,
}

/// How [`verify`](crate::verify) works.
#[derive(Clone, Debug, Default)]
pub struct VerifyOptions {
    /// For `inv`, `step` and `reachable`. The other logics need the diagrams.
    pub strategy: Strategy,
    pub advice: Effort,
    /// Whether to look for shortest runs to invariants however long that takes.
    pub shortest: bool,
}
