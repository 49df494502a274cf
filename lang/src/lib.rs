//! The front end of `refine`: Reactive Modules text in, checked flat modules out.

pub mod model;
pub mod source;
