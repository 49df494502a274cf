//! One version of a text, and the protocol's positions in it, which count UTF-16 code units.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

use lsp_types::{Location, Position, TextDocumentContentChangeEvent, Uri};
use refine_lang::StandardFile;
use refine_lang::sketch::{FileKind, Sketch};

use super::outline::Outline;

/// The scheme of the files in the standard library.
const STANDARD: &str = "refine:";

pub struct Document {
    pub uri: Uri,
    pub path: PathBuf,
    /// The editor's, if it has the file open.
    pub version: Option<i32>,
    pub text: String,
    line_starts: Vec<usize>,
    /// The end of each character beyond ASCII, in bytes and in code units.
    wide: Vec<(usize, usize)>,
    outline: OnceLock<Outline>,
}

impl Document {
    pub fn new(uri: Uri, version: Option<i32>, text: String) -> Self {
        let (mut line_starts, mut wide, mut units) = (vec![0], Vec::new(), 0);
        for (at, character) in text.char_indices() {
            units += character.len_utf16();
            match character {
                '\n' | '\r' if !text[at..].starts_with("\r\n") => line_starts.push(at + 1),
                _ if !character.is_ascii() => wide.push((at + character.len_utf8(), units)),
                _ => {}
            }
        }
        let path = super::uri::to_path(&uri);
        Self { uri, path, version, text, line_starts, wide, outline: OnceLock::new() }
    }

    pub fn standard(file: StandardFile) -> Option<Self> {
        Some(Self::new(
            format!("{STANDARD}{}", file.name).parse().ok()?,
            None,
            file.text.to_owned(),
        ))
    }

    pub fn is_standard(&self) -> bool {
        self.uri.as_str().starts_with(STANDARD)
    }

    pub fn edited(&self, version: i32, change: TextDocumentContentChangeEvent) -> Self {
        let text = match change.range {
            None => change.text,
            Some(range) => {
                let (start, end) = (self.offset(range.start), self.offset(range.end));
                [&self.text[..start], &change.text, &self.text[end.max(start)..]].concat()
            }
        };
        Self::new(self.uri.clone(), Some(version), text)
    }

    pub fn kind(&self) -> FileKind {
        FileKind::of(&self.path)
    }

    pub fn sketch(&self) -> Sketch<'_> {
        Sketch::new(&self.text, self.kind())
    }

    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::new(&self.sketch()))
    }

    pub fn slice(&self, bytes: &Range<usize>) -> &str {
        &self.text[bytes.clone()]
    }

    /// The bytes of a line, counted from 0, without its ending.
    pub fn line(&self, line: usize) -> Range<usize> {
        let start_of = |line: usize| self.line_starts.get(line).copied().unwrap_or(self.text.len());
        let start = start_of(line);
        start..start + self.text[start..start_of(line + 1)].trim_end_matches(['\n', '\r']).len()
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) - 1
    }

    /// A position beyond its line means the end of the line.
    pub fn offset(&self, position: Position) -> usize {
        let line = self.line(position.line as usize);
        let mut units = 0;
        let found = self.slice(&line).char_indices().find(|(_, character)| {
            units += character.len_utf16();
            units > position.character as usize
        });
        found.map_or(line.end, |(at, _)| line.start + at)
    }

    fn units_before(&self, offset: usize) -> usize {
        let passed = &self.wide[..self.wide.partition_point(|&(end, _)| end <= offset)];
        passed.last().map_or(offset, |&(end, units)| units + offset - end)
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.line_of(offset);
        let character = self.units_before(offset) - self.units_before(self.line_starts[line]);
        Position::new(line as u32, character as u32)
    }

    pub fn range(&self, bytes: &Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    pub fn location(&self, bytes: &Range<usize>) -> Location {
        Location::new(self.uri.clone(), self.range(bytes))
    }
}
