//! URIs as a client spells them.
//!
//! Some editors leave `[`, `]`, `|` or `^` unescaped, as browsers do, and `lsp_types` refuses that.
//! Such a URI is escaped on its way in, and gets its spelling back on its way out.

use std::sync::{Mutex, PoisonError};

use lsp_server::Message;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::uri;

/// The client's spelling of each URI that had to be escaped.
#[derive(Default)]
pub struct Spellings(Mutex<FxHashMap<String, String>>);

impl Spellings {
    pub fn incoming(&self, mut message: Message) -> Message {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        for_each_uri(&mut message, &mut |text| match uri::escaped(text) {
            Some(escaped) => _ = known.insert(escaped.clone(), std::mem::replace(text, escaped)),
            None => _ = known.remove(text),
        });
        message
    }

    pub fn outgoing(&self, mut message: Message) -> Message {
        let known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        for_each_uri(&mut message, &mut |text| {
            if let Some(spelling) = known.get(text) {
                text.clone_from(spelling);
            }
        });
        message
    }
}

fn for_each_uri(message: &mut Message, visit: &mut impl FnMut(&mut String)) {
    match message {
        Message::Request(request) => walk(&mut request.params, visit),
        Message::Notification(notification) => walk(&mut notification.params, visit),
        Message::Response(response) => {
            response.response_result.iter_mut().for_each(|result| walk(result, visit));
        }
    }
}

fn walk(value: &mut Value, visit: &mut impl FnMut(&mut String)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| walk(item, visit)),
        Value::Object(members) => members.iter_mut().for_each(|member| match member {
            (name, Value::String(text)) if name == "uri" => visit(text),
            (_, inner) => walk(inner, visit),
        }),
        _ => {}
    }
}
