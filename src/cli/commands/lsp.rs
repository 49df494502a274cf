//! `refine lsp`.

use lsp_server::Connection;
use refine_lang::source::Sources;
use refine_lang::{Diagnostic, Dialect, Files, Settings};

use crate::cli::output;
use crate::cli::session::Disk;
use crate::lsp::{self, Ending};
use crate::report::Status;
use crate::threads;

/// Run the language server for an editor, on standard input and output
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Read `a | b & c` and literals out of range as Mocha does, with a warning
    #[arg(long)]
    mocha: bool,
    /// Some clients name the transport, and this is the only one.
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Args {
    pub fn run(self) -> Status {
        let dialect = if self.mocha { Dialect::Mocha } else { Dialect::Strict };
        let served = std::thread::scope(|scope| {
            threads::spawn(scope, || serve(Settings { dialect, ..Settings::default() }))
                .map(threads::join)
        });
        match served.unwrap_or_else(|| Err("there is no memory for its stack".to_owned())) {
            Ok(Ending::Orderly) => Status::Holds,
            // The protocol asks for exit code 1.
            Ok(Ending::Abrupt) => Status::Fails,
            Err(reason) => {
                let error = Diagnostic::error(
                    "cli::lsp",
                    format!("the language server has stopped: {reason}"),
                )
                .help("an editor starts this command: see docs/editors.md");
                output::diagnostic(&error, &Sources::default());
                Status::Fails
            }
        }
    }
}

fn serve(settings: Settings) -> Result<Ending, String> {
    let (connection, streams) = Connection::stdio();
    let served = lsp::serve(&connection, settings, |path| Disk.read(path));
    drop(connection);
    // After a refused handshake the reader may still be waiting for input.
    let ending = served.map_err(|error| error.to_string())?;
    streams.join().map_err(|error| error.to_string())?;
    Ok(ending)
}
