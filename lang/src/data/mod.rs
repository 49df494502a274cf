//! Operations on data of any type, as expressions over its cells.
//!
//! They are exact: a result has a type that is wide enough for it, and only [`fit`] can fail.

mod collection;
mod fit;
mod integer;
mod part;

pub use collection::Members;
pub use fit::{Fitted, canonical, fit, join};
pub use integer::Integer;
pub use part::{Step, selection};
