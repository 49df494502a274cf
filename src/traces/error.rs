//! Why a log cannot be read.

use std::io;

use super::{Flaw, Line};

#[derive(Debug)]
pub enum LogError {
    Unreadable(io::Error),
    /// It has no round.
    Empty,
    Flawed(Line, Box<Flaw>),
}
