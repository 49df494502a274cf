//! Why a job gave no result at all.

use refine_lang::Diagnostic;

use crate::stop::Stop;

/// Why a call gave no result at all.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The modules do not fit together.
    #[error("{}", .0.iter().map(|d| d.message.as_str()).collect::<Vec<_>>().join("; "))]
    Input(Vec<Diagnostic>),
    /// `refine` caught itself in a contradiction.
    #[error("a fault in refine: {0}")]
    Fault(String),
}

impl From<Diagnostic> for Error {
    fn from(error: Diagnostic) -> Self {
        Self::Input(vec![error])
    }
}

/// What cuts a search short: a limit, which makes the verdict "unknown", or an error.
#[derive(Debug, thiserror::Error)]
pub enum Abort {
    #[error(transparent)]
    Stopped(#[from] Stop),
    #[error(transparent)]
    Failed(#[from] Error),
}

impl From<Diagnostic> for Abort {
    fn from(error: Diagnostic) -> Self {
        Self::Failed(error.into())
    }
}

impl Abort {
    pub fn fault(message: impl ToString) -> Self {
        Self::Failed(Error::Fault(message.to_string()))
    }
}
