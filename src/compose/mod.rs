//! Proving large systems from small pieces: automatic assume-guarantee, and written proofs.

mod abstraction;
mod assume_guarantee;
mod awaits;
mod blocks;
mod certification;
mod check;
mod excerpt;
mod lemmas;
mod pattern;
mod split;
mod tree;
mod within;

pub use abstraction::minimal_text;
pub use certification::{CertificateWriter, certificate_of_check, strictness};
pub use check::{Checked, check};
pub use lemmas::{FailedCondition, Ruling, Standing, certificate_of_proof, prove};
pub use split::Side;
pub use tree::{Premise, Proof, Subproof};
