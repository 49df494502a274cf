//! Comments such as `-- lint: allow unused-read, arbitrary`.

use std::ops::Range;

use refine_lang::Diagnostic;
use refine_lang::source::{FileId, Sources};
use refine_lang::syntax::{Token, lex};
use rustc_hash::FxHashMap;

/// For each file and code, without its prefix, the lines that are exempt: sorted, and as bytes.
pub struct Allowed<'a>(FxHashMap<(FileId, &'a str), Vec<Range<usize>>>);

fn short(code: &str) -> &str {
    code.rsplit("::").next().unwrap_or(code)
}

/// The codes of such a comment. A reason may follow them.
fn codes(comment: &str) -> Option<impl Iterator<Item = &str>> {
    let request = comment.strip_prefix("--")?.trim_start().strip_prefix("lint:")?;
    let list = request.trim_start().strip_prefix("allow")?.split(',');
    Some(list.filter_map(|item| {
        Some(short(item.split_whitespace().next()?).trim_end_matches([':', '.']))
    }))
}

impl<'a> Allowed<'a> {
    /// A comment speaks of the code on its line or, if there is none, of the next line of code.
    pub fn new(files: &[FileId], sources: &'a Sources) -> Self {
        let mut allowed: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for &file in files {
            let text = sources.text(file);
            let mut pending = Vec::new();
            let mut line = 0..0;
            for (token, bytes) in lex(text) {
                if token == Token::Comment {
                    pending.extend(codes(&text[bytes.clone()]).into_iter().flatten());
                } else if bytes.start >= line.end {
                    let length = text[bytes.start..].find(['\n', '\r']);
                    line = bytes.start..length.map_or(text.len(), |length| bytes.start + length);
                }
                if line.contains(&bytes.start) {
                    for code in pending.drain(..) {
                        allowed.entry((file, code)).or_default().push(line.clone());
                    }
                }
            }
        }
        Self(allowed)
    }

    pub fn covers(&self, warning: &Diagnostic) -> bool {
        let Some((span, _)) = warning.labels.first() else { return false };
        let Some(lines) = self.0.get(&(span.file, short(warning.code))) else { return false };
        let start = span.start as usize;
        lines
            .get(lines.partition_point(|line| line.end <= start))
            .is_some_and(|it| it.contains(&start))
    }
}
