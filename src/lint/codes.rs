//! The codes of the warnings.

pub const UNUSED_VARIABLE: &str = "lint::unused-variable";
pub const UNUSED_READ: &str = "lint::unused-read";
pub const UNUSED_AWAIT: &str = "lint::unused-await";
pub const NEVER_TRUE: &str = "lint::never-true";
pub const ARBITRARY: &str = "lint::arbitrary";

pub const ALL: [&str; 5] = [UNUSED_VARIABLE, UNUSED_READ, UNUSED_AWAIT, NEVER_TRUE, ARBITRARY];
