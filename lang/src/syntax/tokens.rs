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
                    log.add(stray_character(&expansion.text()[bytes.clone()], span));
                }
                // What follows a null byte is not text, and would only repeat the error.
                if log.should_stop() || expansion.text()[bytes.clone()].starts_with('\0') {
                    break;
                }
            }
            kinds.push(token);
            places.push((bytes.start as u32..bytes.end as u32, span));
        }
        (log.errors() == errors).then_some(Self { expansion, kinds, places })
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

fn stray_character(text: &str, span: Span) -> Diagnostic {
    let character = text.chars().next().unwrap_or_default();
    let help = match character {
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
