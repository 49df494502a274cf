//! Messages on a pair of streams. Unlike the transport of `lsp_server`, it outlives a bad message.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};

const LENGTH: &str = "content-length:";
/// Room for the longest text that loads, with every character escaped.
const LONGEST_MESSAGE: u64 = 1 << 30;

/// The answer to what is no message.
pub struct RequestError {
    /// Null if it could not be read.
    id: Value,
    code: ErrorCode,
    why: String,
}

impl RequestError {
    pub fn write(self, out: &mut impl Write) -> io::Result<()> {
        let error = json!({"code": self.code as i32, "message": self.why});
        let text = json!({"jsonrpc": "2.0", "id": self.id, "error": error}).to_string();
        write!(out, "Content-Length: {}\r\n\r\n{text}", text.len())?;
        out.flush()
    }
}

/// The next request or notification, or none at the end of the input.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<Result<Message, RequestError>>> {
    while let Some(body) = read_frame(input)? {
        if let Some(message) = parse(&body).transpose() {
            return Ok(Some(message));
        }
    }
    Ok(None)
}

/// Passes over all before a length, even on its line: after a header that was wrong, that is the
/// rest of the last message.
fn read_frame(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.take(LONGEST_MESSAGE).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, number)) = line.rsplit_once(LENGTH) {
            length = number.trim().parse::<u64>().ok().filter(|&it| it <= LONGEST_MESSAGE);
        } else if let Some(length) = length
            && line.trim().is_empty()
        {
            let mut body = Vec::new();
            let got = input.take(length).read_to_end(&mut body)?;
            return Ok((got as u64 == length).then_some(body));
        }
    }
}

/// None for a response, since the server asks nothing.
fn parse(body: &[u8]) -> Result<Option<Message>, RequestError> {
    // To drop an edit for one bad character would leave our copy of the buffer behind the editor's.
    let text = without_lone_surrogates(String::from_utf8_lossy(body).into_owned());
    let value: Value = serde_json::from_str(&text).map_err(|error| RequestError {
        id: Value::Null,
        code: ErrorCode::ParseError,
        why: error.to_string(),
    })?;
    let has = |member: &str| value.get(member).is_some();
    let id = value.get("id").filter(|id| id.is_number() || id.is_string()).cloned();
    let message = match (has("method"), &id) {
        (false, _) if has("result") || has("error") => return Ok(None),
        (false, _) => Err(serde::de::Error::missing_field("method")),
        (true, Some(_)) => serde_json::from_value(value).map(Message::Request),
        (true, None) => serde_json::from_value(value).map(Message::Notification),
    };
    message.map(Some).map_err(|error| RequestError {
        id: id.unwrap_or_default(),
        code: ErrorCode::InvalidRequest,
        why: error.to_string(),
    })
}

/// An editor's text may hold half of a pair. U+FFFD takes its place, and is as long in UTF-16.
fn without_lone_surrogates(mut json: String) -> String {
    const ESCAPE: usize = r"\u0000".len();
    let unit = |json: &str, at: usize| {
        u16::from_str_radix(json.get(at..at + ESCAPE)?.strip_prefix(r"\u")?, 16).ok()
    };
    let mut from = 0;
    while let Some(at) = json.get(from..).and_then(|rest| Some(from + rest.find('\\')?)) {
        from = at + 2;
        match (unit(&json, at), unit(&json, at + ESCAPE)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => from = at + 2 * ESCAPE,
            (Some(0xD800..0xE000), _) => json.replace_range(at..at + ESCAPE, r"\ufffd"),
            _ => {}
        }
    }
    json
}
