//! Preprocessed text that remembers where each part came from.

use std::ops::Range;

use crate::source::{FileId, Span};

#[derive(Clone, Copy, Debug)]
struct Piece {
    /// Where the piece starts in the expanded text.
    at: usize,
    origin: Span,
    /// Whether it is the value of the `$name` at `origin`, rather than a copy.
    pasted: bool,
}

#[derive(Clone, Debug)]
pub struct Expansion {
    text: String,
    pieces: Vec<Piece>,
}

impl Expansion {
    pub(super) fn new(file: FileId) -> Self {
        let start = Piece { at: 0, origin: Span::new(file, 0..0), pasted: false };
        Self { text: String::new(), pieces: vec![start] }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn copy(&mut self, text: &str, origin: Span) {
        self.push(text, origin, false);
    }

    pub(super) fn paste(&mut self, text: &str, origin: Span) {
        self.push(text, origin, true);
    }

    fn push(&mut self, text: &str, origin: Span, pasted: bool) {
        if text.is_empty() {
            return;
        }
        // `1-$i` with a negative `i` must not start a comment.
        if self.text.ends_with('-') && text.starts_with('-') {
            self.text.push(' ');
        }
        self.pieces.push(Piece { at: self.text.len(), origin, pasted });
        self.text.push_str(text);
    }

    /// What the user wrote to get these bytes of one token.
    pub fn origin(&self, bytes: Range<usize>) -> Span {
        let byte = |at: usize| {
            let piece = self.pieces[self.pieces.partition_point(|piece| piece.at <= at) - 1];
            let start = piece.origin.start as usize + at - piece.at;
            if piece.pasted { piece.origin } else { Span::new(piece.origin.file, start..start + 1) }
        };
        byte(bytes.start).to(byte(bytes.end - 1))
    }

    /// The start of the file.
    pub fn start(&self) -> Span {
        self.pieces[0].origin
    }
}
