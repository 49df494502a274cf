//! Answers requests, and follows the editor's buffers.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::Sender;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{
    DidChangeTextDocument, DidChangeWatchedFiles, DidCloseTextDocument, DidOpenTextDocument,
    DidSaveTextDocument, Exit, Notification as _,
};
use lsp_types::request::{
    Completion, DocumentSymbolRequest, Formatting, GotoDefinition, HoverRequest, Request as _,
    Shutdown,
};
use lsp_types::{
    CompletionOptions, OneOf, ServerCapabilities, TextDocumentPositionParams, TextDocumentSyncKind,
    TextDocumentSyncOptions, TextEdit,
};
use refine_lang::source::Sources;
use serde_json::Value;

use super::diagnostics::DiagnosticsJob;
use super::document::Document;
use super::resolve::Cursor;
use super::workspace::Workspace;
use super::{completion, hover, symbols};
use crate::schedule::{Monitor, Stop};

/// For the diagrams of the linter.
const MEMORY: u64 = 512 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ServerEnding {
    /// The client asked for `shutdown` before it left.
    Orderly,
    Abrupt,
}

pub fn capabilities() -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(lsp_types::TextDocumentSyncSaveOptions::Supported(true)),
        ..Default::default()
    };
    let trigger_characters = Some(vec!["$".to_owned()]);
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        definition_provider: Some(OneOf::Left(true)),
        hover_provider: Some(true.into()),
        completion_provider: Some(CompletionOptions { trigger_characters, ..Default::default() }),
        document_symbol_provider: Some(OneOf::Left(true)),
        document_formatting_provider: Some(OneOf::Left(true)),
        ..Default::default()
    }
}

type Handled = Result<Value, (ErrorCode, String)>;

pub struct Server {
    workspace: Workspace,
    jobs: Sender<DiagnosticsJob>,
    latest_job: Monitor,
    ending: ServerEnding,
}

impl Server {
    pub fn new(workspace: Workspace, jobs: Sender<DiagnosticsJob>) -> Self {
        Self { workspace, jobs, latest_job: Monitor::new(MEMORY), ending: ServerEnding::Abrupt }
    }

    pub fn run(
        mut self,
        messages: impl IntoIterator<Item = Message>,
        send: impl Fn(Message),
    ) -> ServerEnding {
        for message in messages {
            match message {
                Message::Request(request) => send(self.respond(request).into()),
                Message::Notification(it) if it.method == Exit::METHOD => break,
                Message::Notification(notification) => self.follow(notification),
                Message::Response(_) => {}
            }
        }
        self.latest_job.stop(Stop::Interrupted);
        self.ending
    }

    fn respond(&mut self, Request { id, method, params }: Request) -> Response {
        let answer = match method.as_str() {
            _ if self.ending == ServerEnding::Orderly => {
                Err((ErrorCode::InvalidRequest, "the server has been shut down".to_owned()))
            }
            Shutdown::METHOD => {
                self.ending = ServerEnding::Orderly;
                Ok(Value::Null)
            }
            // A request changes nothing, so the next one is none the worse for a panic.
            _ => catch_unwind(AssertUnwindSafe(|| self.answer(&method, params))).unwrap_or_else(
                |_| {
                    Err((
                        ErrorCode::InternalError,
                        "a fault in refine: please report it".to_owned(),
                    ))
                },
            ),
        };
        match answer {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        }
    }

    fn answer(&self, method: &str, params: Value) -> Handled {
        match method {
            GotoDefinition::METHOD => typed::<GotoDefinition>(params, |it| {
                Some(self.cursor(&it.text_document_position_params)?.definitions().into())
            }),
            HoverRequest::METHOD => typed::<HoverRequest>(params, |it| {
                hover::hover(&self.cursor(&it.text_document_position_params)?)
            }),
            Completion::METHOD => typed::<Completion>(params, |it| {
                Some(completion::items(&self.cursor(&it.text_document_position)?).into())
            }),
            DocumentSymbolRequest::METHOD => typed::<DocumentSymbolRequest>(params, |it| {
                Some(symbols::tree(self.workspace.get(&it.text_document.uri)?).into())
            }),
            Formatting::METHOD => typed::<Formatting>(params, |it| {
                formatting(self.workspace.get(&it.text_document.uri)?)
            }),
            _ => Err((ErrorCode::MethodNotFound, format!("refine does not answer `{method}`"))),
        }
    }

    fn cursor(&self, place: &TextDocumentPositionParams) -> Option<Cursor<'_>> {
        let document = self.workspace.get(&place.text_document.uri)?;
        Some(Cursor::new(&self.workspace, document, document.offset(place.position)))
    }

    fn follow(&mut self, notification: Notification) {
        if self.apply(notification).is_some() {
            std::mem::replace(&mut self.latest_job, Monitor::new(MEMORY)).stop(Stop::Yield);
            let job = DiagnosticsJob {
                workspace: self.workspace.clone(),
                monitor: self.latest_job.clone(),
            };
            // The other end lives as long as this one.
            self.jobs.send(job).ok();
        }
    }

    /// Nothing if the notification is malformed or changes no file. The protocol has no reply.
    fn apply(&mut self, Notification { method, params }: Notification) -> Option<()> {
        match method.as_str() {
            DidOpenTextDocument::METHOD => {
                let opened = parsed::<DidOpenTextDocument>(params)?.text_document;
                self.workspace.put(Document::new(opened.uri, Some(opened.version), opened.text));
            }
            DidChangeTextDocument::METHOD => {
                let changed = parsed::<DidChangeTextDocument>(params)?;
                for change in changed.content_changes {
                    let old = self.workspace.get(&changed.text_document.uri)?;
                    self.workspace.put(old.edited(changed.text_document.version, change));
                }
            }
            DidCloseTextDocument::METHOD => {
                self.workspace.close(&parsed::<DidCloseTextDocument>(params)?.text_document.uri);
            }
            DidSaveTextDocument::METHOD | DidChangeWatchedFiles::METHOD => {
                self.workspace.disk_changes += 1;
            }
            _ => return None,
        }
        Some(())
    }
}

fn parsed<N: lsp_types::notification::Notification>(params: Value) -> Option<N::Params> {
    serde_json::from_value(params).ok()
}

fn typed<R: lsp_types::request::Request>(
    params: Value,
    answer: impl FnOnce(R::Params) -> R::Result,
) -> Handled {
    let params =
        serde_json::from_value(params).map_err(|it| (ErrorCode::InvalidParams, it.to_string()))?;
    serde_json::to_value(answer(params)).map_err(|it| (ErrorCode::InternalError, it.to_string()))
}

/// Nothing for a text with a syntax error, which the diagnostics show already.
fn formatting(document: &Arc<Document>) -> Option<Vec<TextEdit>> {
    let old = document.text.as_bytes();
    let new = refine_lang::format::file("", old, document.kind(), &mut Sources::default()).ok()?;
    if new == old {
        return Some(Vec::new());
    }
    Some(vec![TextEdit::new(document.range(&(0..old.len())), String::from_utf8(new).ok()?)])
}
