//! The language server.
//!
//! Navigation works on the [`refine_lang::sketch`] of a text, so it goes on working while the text
//! is broken. Diagnostics come from the real front end and the linter, on a thread of their own.

mod completion;
mod context;
mod diagnostics;
mod document;
mod hover;
mod locals;
mod outline;
mod resolve;
mod role;
mod server;
mod spelling;
mod symbols;
pub mod transport;
mod uri;
mod workspace;

use std::sync::mpsc;

use lsp_server::{Connection, Message, ProtocolError, Response};
use refine_lang::Settings;
use serde_json::json;

pub use server::ServerEnding;
pub use workspace::ReadFile;

use crate::schedule::threads;
use diagnostics::Publisher;
use server::Server;
use spelling::Spellings;
use workspace::Workspace;

/// Serves one client until it leaves. Needs a big stack.
pub fn serve(
    connection: &Connection,
    settings: Settings,
    read: ReadFile,
) -> Result<ServerEnding, ProtocolError> {
    let (id, _) = connection.initialize_start()?;
    let about = json!({"name": "refine", "version": env!("CARGO_PKG_VERSION")});
    let spellings = Spellings::default();
    // A client that has gone also ends the stream of its messages.
    let send = |message: Message| drop(connection.sender.send(spellings.outgoing(message)));
    // `initialize_finish` would give up if the next message were not `initialized`.
    let result = json!({"capabilities": server::capabilities(), "serverInfo": about});
    send(Response::new_ok(id, result).into());
    let messages = connection.receiver.iter().map(|message| spellings.incoming(message));
    let (jobs, queue) = mpsc::channel();
    Ok(std::thread::scope(|scope| {
        let publisher = threads::spawn(scope, move || Publisher::new(settings).run(&queue, send));
        let server = Server::new(Workspace::new(read), jobs);
        publisher.map_or(ServerEnding::Abrupt, |_| server.run(messages, send))
    }))
}
