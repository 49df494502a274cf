//! The front end of `refine`: Reactive Modules text in, checked flat modules out.

mod diagnostic;
pub mod model;
pub mod source;

pub use diagnostic::{Diagnostic, Severity, suggest};
