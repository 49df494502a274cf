//! Why a listing ends early.

use crate::schedule::Stop;

#[derive(Clone, Copy, Debug)]
pub enum Unlisted {
    /// One state has too many rounds to list.
    TooWide,
    Stopped(Stop),
}

impl From<Stop> for Unlisted {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

impl Unlisted {
    /// Nothing if the rounds are too many to list.
    pub fn unless_too_wide<T>(result: Result<T, Self>) -> Result<Option<T>, Stop> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(Self::TooWide) => Ok(None),
            Err(Self::Stopped(stop)) => Err(stop),
        }
    }
}
