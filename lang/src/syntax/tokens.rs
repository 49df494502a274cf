//! The tokens of a preprocessed text, as the parser takes them.

use std::ops::Range;

use super::{Expansion, Token, lex};
use crate::diagnostic::{Diagnostic, Log, codes};
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Tokens {
    expansion: Expansion,
    kinds: Vec<Token>,
    places: Vec<(Range<u32>, Span)>,
    landmarks: Vec<(usize, Landmark)>,
}

/// Where a module that is written out starts or ends. Errors and their recovery go by these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landmark {
    Module,
    Process,
    End,
}

impl Tokens {
    /// Gives nothing if some text is no token, and reports the first such of each line.
    pub fn new(expansion: Expansion, log: &mut Log) -> Option<Self> {
        let errors = log.errors();
        let (mut kinds, mut places) = (Vec::new(), Vec::new());
        let mut last_invalid = None;
        for (token, bytes) in lex(expansion.text()) {
            let span = expansion.origin(bytes.clone());
            if matches!(token, Token::Invalid | Token::Comment | Token::Directive | Token::Paste) {
                let gap =
                    last_invalid.replace(bytes.end).map(|end| &expansion.text()[end..bytes.start]);
                if gap.is_none_or(|gap| gap.contains(['\n', '\r'])) {
                    log.add(stray_character(expansion.text().split_at(bytes.start), span));
                }
                // What follows a null byte is not text, and would only repeat the error.
                if log.should_stop() || expansion.text()[bytes.clone()].starts_with('\0') {
                    break;
                }
            }
            kinds.push(token);
            places.push((bytes.start as u32..bytes.end as u32, span));
        }
        let mut tokens = Self { expansion, kinds, places, landmarks: Vec::new() };
        tokens.landmarks =
            (0..tokens.kinds.len()).filter_map(|at| Some((at, tokens.landmark(at)?))).collect();
        (log.errors() == errors).then_some(tokens)
    }

    pub fn landmark(&self, token: usize) -> Option<Landmark> {
        let is_named = self.kinds.get(token + 1).is_some_and(|next| Token::NAMES.contains(next));
        match (self.kinds[token], self.text(token)) {
            (Token::EndModule, _) | (Token::Name, "endprocess") => Some(Landmark::End),
            (Token::Module, _) if is_named => Some(Landmark::Module),
            (Token::Name, "process") if is_named => {
                let follows_an_end = token > 0 && self.text(token - 1).starts_with("end");
                (follows_an_end || self.starts_line(token)).then_some(Landmark::Process)
            }
            _ => None,
        }
    }

    /// The last landmark before a token, and the first from it on.
    pub fn landmarks_around(&self, token: usize) -> [Option<Landmark>; 2] {
        let passed = self.landmarks.partition_point(|(at, _)| *at < token);
        [self.landmarks[..passed].last(), self.landmarks.get(passed)].map(|it| Some(it?.1))
    }

    pub fn is_at_margin(&self, token: usize) -> bool {
        self.expansion.text()[..self.places[token].0.start as usize].ends_with(['\n', '\r'])
    }

    pub fn kinds(&self) -> &[Token] {
        &self.kinds
    }

    pub fn text(&self, token: usize) -> &str {
        let bytes = &self.places[token].0;
        &self.expansion.text()[bytes.start as usize..bytes.end as usize]
    }

    /// Whether the token is there, and is the name `word`.
    pub fn is_word(&self, token: usize, word: &str) -> bool {
        self.kinds.get(token) == Some(&Token::Name) && self.text(token) == word
    }

    /// The place of a run of tokens. Past the end, it is that of the last token.
    pub fn span(&self, tokens: Range<usize>) -> Span {
        let of = |token: usize| {
            let place = self.places.get(token).or(self.places.last());
            place.map_or(self.expansion.start(), |place| place.1)
        };
        of(tokens.start).to(of(tokens.end.saturating_sub(1).max(tokens.start)))
    }

    pub fn starts_line(&self, token: usize) -> bool {
        let Some(before) = token.checked_sub(1) else { return true };
        let gap = self.places[before].0.end as usize..self.places[token].0.start as usize;
        self.expansion.text()[gap].contains(['\n', '\r'])
    }
}

/// What stands for an operator of TLA+, given the text before its backslash and behind it.
fn for_backslash(before: &str, behind: &str) -> &'static str {
    let word = behind.split(|it: char| !it.is_ascii_alphabetic()).next().unwrap_or_default();
    match word {
        _ if before.ends_with('/') => "conjunction is `&`",
        _ if behind.starts_with('/') => "disjunction is `|`",
        _ if behind.starts_with('*') => "a comment starts with `--`",
        "in" => "write `x in c`, without the backslash",
        "notin" => "write `~(x in c)`",
        "A" => "write `forall x in D : p`",
        "E" => "write `exists x in D : p`",
        "cup" | "union" | "o" => "`+` unites sets and bags, and joins lists",
        "cap" | "intersect" => "what `c` and `d` have in common is `c - (c - d)`",
        "subseteq" => "write `forall x in c : x in d`",
        "div" => "`/` divides whole numbers",
        _ => "the difference of two sets is `c - d`, and a line needs no mark to go on",
    }
}

fn stray_character((before, text): (&str, &str), span: Span) -> Diagnostic {
    let character = text.chars().next().unwrap_or_default();
    let line = before.rsplit(['\n', '\r']).next().unwrap_or_default();
    let help = match character {
        _ if line.contains("//") => "a comment starts with `--`, or stands between `/*` and `*/`",
        '\\' => for_backslash(before, &text[1..]),
        '∧' | '∨' | '¬' | '∈' | '≠' | '≤' | '≥' | '∀' | '∃' => {
            "write `&`, `|`, `~`, `in`, `!=`, `<=`, `>=`, `forall` and `exists`"
        }
        '’' | '‘' | '′' | '´' | '`' => "the prime is the plain apostrophe, `'`",
        '–' | '—' | '−' => "write plain hyphens: `-`, `->`, and `--` for a comment",
        '"' | '“' | '”' => "a text stands between two plain `\"` on one line",
        '\0' => "this is no text, or UTF-16 without a byte-order mark; save it as UTF-8",
        '\u{fffd}' => "these bytes are not UTF-8; outside comments, write ASCII",
        _ => "names hold ASCII letters, digits, `_` and inner dots; comments start with `--`",
    };
    let code = u32::from(character);
    Diagnostic::error(
        codes::CHARACTER,
        format!("unexpected character `{character}` (U+{code:04X})"),
    )
    .label(span, "not part of the language")
    .help(help)
}
