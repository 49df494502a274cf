//! The formatter. It changes only the white space between tokens, and proves that on each result.

mod align;
mod indent;
mod lines;
mod spacing;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use crate::diagnostic::{Diagnostic, Log, codes};
use crate::property::parse_file;
use crate::sketch::{FileKind, Sketch};
use crate::source::{FileId, Sources, Span};
use crate::syntax::{Defines, Token, Tokens, lex, parser, preprocess};

/// The formatted bytes of a file, in its own encoding. The file is added to `sources`.
pub fn file(
    name: &str,
    bytes: &[u8],
    kind: FileKind,
    sources: &mut Sources,
) -> Result<Vec<u8>, Vec<Diagnostic>> {
    let id = sources.add(name, bytes);
    let original = sources.text(id);
    let tokens = parsed(name, id, original, kind)?;
    if let Some(error) = lost_bytes(id, original, bytes) {
        return Err(vec![error]);
    }
    let formatted = tidy(original, kind);
    let is_faithful = comments(original).eq(comments(&formatted))
        && tokenized(id, &formatted, &mut Log::default())
            .is_some_and(|new| are_alike(&tokens, &new));
    if !is_faithful {
        let message = format!("`{name}` cannot be formatted without changing its meaning");
        return Err(vec![Diagnostic::error(codes::UNFORMATTABLE, message).help(
            "a `$name` may be completing an operator, as in `$Less=`: let it stand for whole tokens",
        )]);
    }
    Ok(encoded_like(bytes, &formatted))
}

fn tidy(text: &str, kind: FileKind) -> String {
    let mut lines = lines::lines(&Sketch::new(text, kind));
    lines.chunk_by_mut(|_, line| !line.follows_blank).for_each(align::paragraph);
    let ending = line_ending(text);
    let mut tidy = String::with_capacity(text.len());
    for line in &lines {
        if line.follows_blank {
            tidy.push_str(ending);
        }
        for cell in &line.cells {
            tidy.extend(std::iter::repeat_n(' ', cell.spaces));
            tidy.push_str(cell.text);
        }
        tidy.push_str(ending);
    }
    tidy
}

/// That of the last line: an earlier one may lie within a comment, which is kept as it is.
fn line_ending(text: &str) -> &'static str {
    if text.rfind('\n').is_some_and(|at| text[..at].ends_with('\r')) { "\r\n" } else { "\n" }
}

fn tokenized(id: FileId, text: &str, log: &mut Log) -> Option<Tokens> {
    Tokens::new(log.ok(preprocess(id, text, &mut Defines::default()))?, log)
}

fn parsed(name: &str, id: FileId, text: &str, kind: FileKind) -> Result<Tokens, Vec<Diagnostic>> {
    let mut log = Log::default();
    let tokens = tokenized(id, text, &mut log);
    match (&tokens, kind) {
        (Some(tokens), FileKind::Model) => drop(parser::file(tokens, &mut log)),
        (Some(tokens), FileKind::Properties) => drop(parse_file(name, tokens, &mut log)),
        (None, _) => {}
    }
    tokens.filter(|_| log.errors() == 0).ok_or_else(|| log.finish())
}

fn are_alike(old: &Tokens, new: &Tokens) -> bool {
    let is_kept = |(at, &kind): (usize, &Token)| kind == Token::Box || old.text(at) == new.text(at);
    old.kinds() == new.kinds() && old.kinds().iter().enumerate().all(is_kept)
}

fn comments(text: &str) -> impl Iterator<Item = &str> {
    let comments = lex(text).filter(|(token, _)| *token == Token::Comment);
    comments.map(|(_, bytes)| text[bytes].trim_end())
}

fn lost_bytes(id: FileId, text: &str, bytes: &[u8]) -> Option<Diagnostic> {
    const REPLACEMENT: &str = "\u{fffd}";
    let at = text.find(REPLACEMENT)?;
    let (_, encoding, is_lossy) = UTF_8.decode(bytes);
    is_lossy.then(|| {
        let message = format!("this is not {}, and formatting would lose bytes", encoding.name());
        Diagnostic::error(codes::UNFORMATTABLE, message)
            .label(Span::new(id, at..at + REPLACEMENT.len()), "these, for example")
            .help("save the file as UTF-8; `iconv -f latin1 -t utf-8` converts from Latin-1")
    })
}

fn encoded_like(original: &[u8], text: &str) -> Vec<u8> {
    let (encoding, mark) = encoding_rs::Encoding::for_bom(original).unwrap_or((UTF_8, 0));
    let mut bytes = original[..mark].to_vec();
    if encoding == UTF_16LE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
    } else if encoding == UTF_16BE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
    } else {
        bytes.extend(text.as_bytes());
    }
    bytes
}
