//! How properties are checked.

use refine_lang::Constraint;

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
    /// For `inv`, `step` and `reachable`. Of it, the other logics heed only the back end.
    pub strategy: Strategy,
    pub advice: Effort,
    /// Whether to look for shortest runs to invariants however long that takes.
    pub shortest: bool,
    /// From [`Loader::constraint`](refine_lang::Loader::constraint). It leaves only `inv`, `step` and `reachable`.
    pub within: Option<Constraint>,
}
