//! Runs as text: logs in JSON Lines and ITF, read and written, and VCD for other tools.

mod itf;
mod itf_reader;
mod lines;
mod log;
mod schema;
mod vcd;
mod write;

pub use lines::{Line, Lines};
pub use log::{Log, LogError};
pub use schema::{Flaw, Record, Schema, Strangers};
pub use write::{RunFormat, to_record, write_log, write_run};
