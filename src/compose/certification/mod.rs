//! From what the searches and the rules have found, to a [certificate](crate::certificate).

mod evidence;
mod numbering;
mod pairs;

pub use numbering::GoalNumbering;
pub use pairs::{CertificateWriter, certificate_of_check, strictness};
