//! Certificates, and their checker. `docs/certificates.md` has the format and the rules.
//!
//! It imports only the front end and a SAT solver, and reads a round in its own way, so a fault in
//! a search or a reduction cannot make it accept. Each file needs only those before it: `format`,
//! `reading`, `logic`, `diagrams`, `arithmetic`, `round`, `induction`, `blocks`, `claims`.

mod arithmetic;
mod blocks;
mod claims;
mod diagrams;
pub mod format;
mod induction;
mod logic;
pub mod reading;
mod round;

pub use claims::{
    Statement, certify, statement_of_check, statements_of_lemmas, statements_of_properties,
};
pub use induction::always_idles;
