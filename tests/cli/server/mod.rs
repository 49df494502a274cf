//! `refine lsp`, spoken to over its standard streams as an editor would.

mod client;
mod diagnostics;
mod navigation;
mod processes;
mod protocol;
