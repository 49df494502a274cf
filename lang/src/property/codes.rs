//! The stable codes of the errors that only properties have. `docs/properties.md` explains each.

pub const UNKNOWN_PROPERTY: &str = "property::unknown";
pub const LOGIC: &str = "property::logic";
pub const NOT_MONOTONE: &str = "property::not-monotone";
pub const FAIRNESS: &str = "property::fairness";
pub const TEAM: &str = "property::team";
pub const NO_FAIR_RUN: &str = "property::no-fair-run";
