//! The front end, tested from text to flat modules and back.

mod accidents;
mod composition;
mod damage;
mod diagnostics;
mod docs;
mod families;
mod formatting;
mod limits;
mod loading;
mod meaning;
#[path = "../../../tests/support/needs.rs"]
mod needs;
mod properties;
mod round_trip;
mod slips;
mod support;
mod wrapping;
