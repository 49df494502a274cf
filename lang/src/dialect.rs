//! The choice between our reading of a text and Mocha's.

/// What becomes of text that Mocha reads in a surprising way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// It is an error.
    #[default]
    Strict,
    /// It is read as Mocha does, with a warning.
    Mocha,
}
