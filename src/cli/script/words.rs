//! A line of a script as words, by those of Tcl's rules that need no variables.

use refine_lang::Diagnostic;
use refine_lang::source::{FileId, Span};

use super::error;

const DEEPEST: usize = 64;

#[derive(Clone, Debug)]
pub struct Word {
    pub kind: WordKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum WordKind {
    /// Without its quotes or braces.
    Text(String),
    /// `[command …]`.
    Nested(Vec<Word>),
}

impl Word {
    pub fn text(&self) -> Result<&str, Diagnostic> {
        match &self.kind {
            WordKind::Text(text) => Ok(text),
            WordKind::Nested(_) => Err(error("a command cannot stand here", self.span)
                .help("only a module can be given as `[compose …]`, `[hide …]` or `[ren …]`")),
        }
    }
}

/// The words of `line`, which starts at byte `start` of its file.
pub fn split(file: FileId, start: usize, line: &str) -> Result<Vec<Word>, Diagnostic> {
    let mut reader = Reader { file, end: start + line.len(), rest: line };
    // In Tcl this would take in the next line, even into a comment.
    if line.ends_with('\\') {
        return Err(reader.tcl('\\', reader.end - 1));
    }
    let words = reader.words(0)?;
    match reader.rest.chars().next() {
        Some(']') => Err(reader.tcl(']', reader.at())),
        _ => Ok(words),
    }
}

struct Reader<'a> {
    file: FileId,
    end: usize,
    rest: &'a str,
}

impl Reader<'_> {
    fn at(&self) -> usize {
        self.end - self.rest.len()
    }

    fn take(&mut self, wanted: impl Fn(char) -> bool) -> Option<char> {
        let next = self.rest.chars().next().filter(|&next| wanted(next))?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn tcl(&self, sign: char, at: usize) -> Diagnostic {
        let span = Span::new(self.file, at..at + sign.len_utf8());
        error(format!("`{sign}` is Tcl, which scripts cannot use here"), span).help(match sign {
            '$' => "name a module with `let P be …`, and write other values out",
            '[' | ']' => "an element of an array stands in braces: `{a[0]}`",
            _ => "write one plain command a line, with spaces between words and `/` in paths",
        })
    }

    fn left_open(&self, start: usize) -> Diagnostic {
        error("this is left open", Span::new(self.file, start..start + 1))
            .help("close it on this line")
    }

    /// Up to a `]`, a comment or the end.
    fn words(&mut self, depth: usize) -> Result<Vec<Word>, Diagnostic> {
        let mut words = Vec::new();
        loop {
            self.rest = self.rest.trim_start();
            if self.rest.is_empty() || self.rest.starts_with([']', '#']) {
                return Ok(words);
            }
            let start = self.at();
            let kind = match self.take(|next| "[{\"'".contains(next)) {
                Some('[') => WordKind::Nested(self.nested(start, depth + 1)?),
                Some('{') => WordKind::Text(self.braced(start)?),
                Some(quote) => {
                    let text = self.plain(|next| next != quote, "$[")?;
                    self.take(|next| next == quote).ok_or_else(|| self.left_open(start))?;
                    WordKind::Text(text)
                }
                None => WordKind::Text(self.plain(is_within_word, "$[{};\"")?),
            };
            let end = self.at();
            if self.take(is_within_word).is_some() {
                let span = Span::new(self.file, end..self.at());
                return Err(error("this follows a word that has ended", span)
                    .help("write one command a line, with spaces between its words"));
            }
            words.push(Word { kind, span: Span::new(self.file, start..end) });
        }
    }

    fn nested(&mut self, start: usize, depth: usize) -> Result<Vec<Word>, Diagnostic> {
        if depth > DEEPEST {
            let span = Span::new(self.file, start..start + 1);
            return Err(error(format!("commands nest more than {DEEPEST} deep"), span)
                .help("name the inner modules with `let`"));
        }
        let words = self.words(depth)?;
        self.take(|next| next == ']').map(|_| words).ok_or_else(|| self.left_open(start))
    }

    fn braced(&mut self, start: usize) -> Result<String, Diagnostic> {
        let (mut text, mut depth) = (String::new(), 0);
        loop {
            let next = self.take(|_| true).ok_or_else(|| self.left_open(start))?;
            match next {
                '}' if depth == 0 => return Ok(text),
                '}' => depth -= 1,
                '{' => depth += 1,
                _ => {}
            }
            text.push(next);
        }
    }

    fn plain(
        &mut self,
        goes_on: impl Fn(char) -> bool,
        refused: &str,
    ) -> Result<String, Diagnostic> {
        let mut text = String::new();
        while let (at, Some(next)) = (self.at(), self.take(&goes_on)) {
            text.push(match next {
                '\\' => self.take(|next| "[]".contains(next)).ok_or_else(|| self.tcl('\\', at))?,
                _ if refused.contains(next) => return Err(self.tcl(next, at)),
                _ => next,
            });
        }
        Ok(text)
    }
}

fn is_within_word(next: char) -> bool {
    !next.is_whitespace() && next != ']'
}
