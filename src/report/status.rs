//! How a command ended.

use crate::schedule::{Progress, Stop};

/// Work that a limit or the user ended.
#[derive(Clone, Debug)]
pub struct Stopped {
    pub reason: Stop,
    pub progress: Progress,
}

/// How a command ended. The discriminants are the exit codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Holds = 0,
    Fails = 1,
    Invalid = 2,
    Unknown = 3,
    Fault = 4,
    Interrupted = 130,
}

impl Status {
    pub fn verdict(self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::Fails => "fails",
            Self::Invalid | Self::Fault => "error",
            Self::Unknown | Self::Interrupted => "unknown",
        }
    }
}

impl Stopped {
    pub(super) fn status(&self) -> Status {
        if self.reason == Stop::Interrupted { Status::Interrupted } else { Status::Unknown }
    }
}
