//! Tests of the `refine` binary, run as a user runs it.

mod arguments;
mod export;
mod harness;
mod json;
mod limits;
mod partition;
mod proofs;
mod reports;
mod verdicts;
mod witnesses;
