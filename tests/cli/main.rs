//! Tests of the `refine` binary, run as a user runs it.

mod arguments;
mod explain;
mod export;
mod formatting;
mod graph;
mod harness;
mod html;
mod json;
mod limits;
mod lints;
mod manuals;
mod partition;
mod proofs;
mod properties;
mod reports;
mod scripts;
mod server;
mod verdicts;
mod witnesses;
