//! Shows each case to the language server.

use std::thread;

use fastrand::Rng;
use lsp_server::{Connection, Message, Notification, Request};
use refine_lang::Settings;
use serde_json::{Value, json};

use crate::fuzz::STACK_BYTES;
use crate::fuzz::corpus::Case;

pub struct Editor(Connection);

impl Editor {
    /// A server that finds no file but the one that is open.
    pub fn start() -> Self {
        let (client, server) = Connection::memory();
        let read = |_: &std::path::Path| Err(std::io::ErrorKind::NotFound.into());
        let serve = move || crate::lsp::serve(&server, Settings::default(), read);
        thread::Builder::new().stack_size(STACK_BYTES).spawn(serve).unwrap();
        let mut editor = Self(client);
        editor.request("initialize", json!({"capabilities": {}}));
        editor.notify("initialized", json!({}));
        editor
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.0.sender.send(Notification::new(method.to_owned(), params).into()).unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.0.sender.send(Request::new(0.into(), method.to_owned(), &params).into()).unwrap();
        loop {
            if let Message::Response(response) = self.0.receiver.recv().unwrap() {
                return response
                    .response_result
                    .unwrap_or_else(|error| panic!("{method} {params}: {error:?}"));
            }
        }
    }

    pub fn visit(&mut self, case: &Case, rng: &mut Rng) {
        let text = String::from_utf8_lossy(&case.bytes);
        let uri = format!("untitled:case.{}", case.path.extension().unwrap().display());
        let document = json!({"uri": uri});
        let opened = json!({"uri": uri, "languageId": "", "version": 0, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": opened}));
        assert_nested(
            &self.request("textDocument/documentSymbol", json!({"textDocument": document})),
        );
        for method in ["definition", "hover", "hover", "completion"] {
            let position =
                json!({"line": rng.usize(..=text.lines().count()), "character": rng.u8(..50)});
            self.request(
                &format!("textDocument/{method}"),
                json!({"textDocument": document, "position": position}),
            );
        }
        self.notify("textDocument/didClose", json!({"textDocument": document}));
    }
}

/// VS Code rejects the whole answer if a symbol has no name, or its name lies outside it.
fn assert_nested(symbols: &Value) {
    for symbol in symbols.as_array().into_iter().flatten() {
        let range = |field: &str| {
            serde_json::from_value::<lsp_types::Range>(symbol[field].clone()).unwrap()
        };
        let (whole, name) = (range("range"), range("selectionRange"));
        assert!(
            whole.start <= name.start && name.end <= whole.end && symbol["name"] != "",
            "{symbol}"
        );
        assert_nested(&symbol["children"]);
    }
}
