//! The text of the user's files, and places in it.

use std::ops::Range;
use std::sync::Arc;

/// One file of a [`Sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);

/// A range of bytes in the decoded text that the user wrote, before preprocessing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, bytes: Range<usize>) -> Self {
        Self { file, start: bytes.start as u32, end: bytes.end as u32 }
    }

    /// The smallest span that holds both, which lie in one file.
    pub fn to(self, other: Span) -> Span {
        Span { file: self.file, start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

/// Where a span starts. Lines and columns count from 1, columns in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    pub file: &'a str,
    pub line: usize,
    pub column: usize,
}

#[derive(Clone, Debug)]
struct File {
    name: String,
    text: Arc<str>,
    line_starts: Vec<usize>,
    /// The lines before `text`, which are not kept.
    skipped: usize,
}

/// Every file that has been read.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<File>,
}

impl Sources {
    /// Decodes and keeps a file: UTF-8, or whatever its byte-order mark says.
    pub fn add(&mut self, name: &str, bytes: &[u8]) -> FileId {
        let text: Arc<str> = encoding_rs::UTF_8.decode(bytes).0.into();
        let breaks = text.match_indices(['\n', '\r']).map(|(at, _)| at);
        let breaks = breaks.filter(|&at| !text[at..].starts_with("\r\n"));
        let line_starts = std::iter::once(0).chain(breaks.map(|at| at + 1)).collect();
        self.files.push(File { name: name.to_owned(), text, line_starts, skipped: 0 });
        FileId(self.files.len() as u32 - 1)
    }

    /// Keeps one line, counted from 1, of a file that is read as a stream.
    pub fn add_line(&mut self, name: &str, line: usize, text: &str) -> FileId {
        let (name, skipped) = (name.to_owned(), line - 1);
        self.files.push(File { name, text: text.into(), line_starts: vec![0], skipped });
        FileId(self.files.len() as u32 - 1)
    }

    pub fn name(&self, file: FileId) -> &str {
        &self.files[file.0 as usize].name
    }

    pub fn text(&self, file: FileId) -> &Arc<str> {
        &self.files[file.0 as usize].text
    }

    pub fn snippet(&self, span: Span) -> &str {
        &self.text(span.file)[span.start as usize..span.end as usize]
    }

    /// A line, counted from 1, without its ending.
    pub fn line(&self, file: FileId, line: usize) -> &str {
        let file = &self.files[file.0 as usize];
        let start = file.line_starts[line - 1 - file.skipped];
        file.text[start..].split(['\n', '\r']).next().unwrap_or_default()
    }

    pub fn locate(&self, span: Span) -> Location<'_> {
        let file = &self.files[span.file.0 as usize];
        let start = span.start as usize;
        let line = file.line_starts.partition_point(|&at| at <= start);
        let column = file.text[file.line_starts[line - 1]..start].chars().count() + 1;
        Location { file: &file.name, line: file.skipped + line, column }
    }
}
