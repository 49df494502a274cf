//! Tests of the `refine` binary, run as a user runs it.

mod arguments;
mod caveats;
mod coverage;
mod empty_specs;
mod explain;
mod export;
mod formatting;
mod graph;
mod harness;
mod html;
mod induction;
mod jobs;
mod json;
mod limits;
mod lints;
mod logs;
mod manuals;
#[path = "../support/needs.rs"]
mod needs;
mod networks;
mod outputs;
mod partition;
mod past_faults;
mod programs;
mod proofs;
mod properties;
mod protocols;
mod reports;
mod scripts;
mod server;
mod signals;
mod simulation;
mod tables;
mod traces;
mod verdicts;
mod witnesses;
