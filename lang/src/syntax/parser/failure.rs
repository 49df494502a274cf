//! Syntax errors. They are a few words, since the parser makes one for each alternative it tries.

use chumsky::DefaultExpected;
use chumsky::error::{Error, LabelError};
use chumsky::span::SimpleSpan;
use chumsky::util::MaybeRef;

use super::slips;
use crate::diagnostic::{Diagnostic, codes, suggest};
use crate::syntax::{Landmark, Token, Tokens};

#[derive(Clone, Copy, Debug)]
pub struct Failure {
    token: usize,
    /// One bit for each kind of token that could have come.
    expected: u128,
    /// The same for `WORDS`.
    words: u32,
}

/// The words that a message offers although they are no tokens of their own.
const WORDS: [&str; 12] = [
    "process",
    "shared",
    "proc",
    "fair",
    "strong",
    "action",
    "on",
    "after",
    "when",
    "where",
    "or",
    "endprocess",
];

impl<'a> Error<'a, &'a [Token]> for Failure {
    fn merge(self, other: Self) -> Self {
        Self { expected: self.expected | other.expected, words: self.words | other.words, ..self }
    }
}

impl<'a> LabelError<'a, &'a [Token], DefaultExpected<'a, Token>> for Failure {
    fn expected_found<E: IntoIterator<Item = DefaultExpected<'a, Token>>>(
        expected: E,
        _found: Option<MaybeRef<'a, Token>>,
        span: SimpleSpan,
    ) -> Self {
        let bit = |expected| match expected {
            DefaultExpected::Token(token) => 1 << *token as u32,
            _ => 0_u128,
        };
        let expected = expected.into_iter().map(bit).fold(0, |a, b| a | b);
        Self { expected, ..Self::at(span.start) }
    }
}

impl Failure {
    pub(super) fn at(token: usize) -> Self {
        Self { token, expected: 0, words: 0 }
    }

    pub(super) fn for_word(token: usize, word: &str) -> Self {
        let words = WORDS.iter().position(|known| *known == word).map_or(0, |at| 1 << at);
        Self { words, ..Self::at(token) }
    }

    fn words(&self) -> impl Iterator<Item = &'static str> {
        (0..).zip(WORDS).filter(|(at, _)| self.words >> at & 1 == 1).map(|(_, word)| word)
    }

    fn expects(&self, token: Token) -> bool {
        self.expected >> token as u32 & 1 == 1
    }

    fn expects_word(&self, word: &str) -> bool {
        self.words().any(|it| it == word)
    }

    /// The reserved word that stands where a name was meant.
    pub(super) fn keyword_as_name(&self, tokens: &Tokens) -> Option<Token> {
        use Token::*;
        let found = *tokens.kinds().get(self.token)?;
        let before = self.token.checked_sub(1).map(|at| tokens.kinds()[at]);
        let is_in_process = tokens.landmarks_around(self.token)[0] == Some(Landmark::Process);
        let is_meant = match found {
            _ if Token::NAMES.contains(&found) || tokens.landmark(self.token).is_some() => false,
            Init | Update | Default | Reads | Awaits | Controls | Lazy | Atom | Hide | Type
            | Event | Module | Array | Of
                if is_in_process =>
            {
                slips::foreign_word(tokens, self.token).is_none()
            }
            _ if tokens.kinds().get(self.token + 1) == Some(&Colon) => true,
            Nondet => before != Some(Comma) && !self.expects(Number),
            _ => matches!(
                before,
                Some(Private | Interface | External | Comma | Module | Type | OpenCurly)
            ),
        };
        let is_word = tokens.text(self.token).starts_with(char::is_alphabetic);
        (is_meant && is_word && self.expects(Name)).then_some(found)
    }

    /// What could have come, without what merely lengthens an expression.
    fn wanted(&self) -> Vec<String> {
        use Token::*;
        let starts_expression = self.expects(Number);
        let ends_expression = self.expects(Plus);
        let starts_statement = self.expects(If) && self.expects(CloseCurly) && !starts_expression;
        let is_noise = |token: Token| match token {
            Wait => true,
            Def if self.expects(Update) || self.expects(EndAtom) => true,
            Name | If if starts_statement => true,
            Name | Number | True | False | If | Not | Forall | Exists if starts_expression => true,
            Open | Minus => starts_expression || ends_expression,
            OpenCurly if starts_expression => true,
            Dot => true,
            OpenSquare | Prime | Query | In if ends_expression => true,
            Implies | Iff | And | Or | Xor | Eq | Ne | Lt | Le | Gt | Ge => ends_expression,
            Plus | Times | Divide | Remainder => true,
            _ => token != Name && self.expects(Name) && Token::NAMES.contains(&token),
        };
        let named = Token::DESCRIBED.iter().filter(|(t, _)| self.expects(*t) && !is_noise(*t));
        (starts_expression.then_some("an expression").into_iter())
            .chain(starts_statement.then_some("a statement"))
            .chain(named.map(|(_, description)| *description))
            .map(str::to_owned)
            .chain(self.words().filter(|_| !self.expects(Name)).map(|word| format!("`{word}`")))
            .chain(ends_expression.then(|| "an operator".to_owned()))
            .collect()
    }

    pub(super) fn explain(&self, tokens: &Tokens) -> Diagnostic {
        let wanted = match self.wanted().as_slice() {
            [] => "the end of the text".to_owned(),
            [only] => only.clone(),
            [most @ .., last] => format!("{} or {last}", most.join(", ")),
        };
        let span = tokens.span(self.token..self.token + 1);
        if self.token >= tokens.kinds().len() {
            let help = match self.expects_word("endprocess") {
                true => "is `endprocess` missing?",
                false => "is a closing bracket, `fi`, `endatom`, `endmodule` or `endhide` missing?",
            };
            return Diagnostic::error(codes::SYNTAX, "the text ends too early")
                .label(span, format!("expected {wanted} after this"))
                .help(help);
        }
        if let Some((word, help)) = slips::foreign_word(tokens, self.token) {
            return Diagnostic::error(codes::SYNTAX, format!("unexpected `{}`", tokens.text(word)))
                .label(tokens.span(word..word + 1), "nothing starts with this here")
                .help(help);
        }
        let error =
            Diagnostic::error(codes::SYNTAX, format!("unexpected `{}`", tokens.text(self.token)))
                .label(span, format!("expected {wanted}"))
                .help(self.hint(tokens));
        // What is missing at the end of a line only shows at the start of the next.
        match self.token.checked_sub(1).filter(|_| tokens.starts_line(self.token)) {
            Some(before) => error.label(tokens.span(before..self.token), "after this"),
            None => error,
        }
    }

    fn hint(&self, tokens: &Tokens) -> String {
        use Token::*;
        let found = tokens.kinds()[self.token];
        let before = self.token.checked_sub(1).map(|at| tokens.kinds()[at]);
        let text = tokens.text(self.token);
        if self.keyword_as_name(tokens).is_some() {
            return format!("`{text}` is a keyword, and cannot be a name");
        }
        if let Some(hint) = slips::habit(tokens, self.token) {
            return hint.to_owned();
        }
        let is_in_process = tokens.landmarks_around(self.token)[0] == Some(Landmark::Process);
        let keywords = Token::DESCRIBED.iter().filter(|(token, _)| self.expects(*token));
        let keywords =
            keywords.map(|(_, description)| description.trim_matches('`')).chain(self.words());
        if let Some(keyword) = suggest(text, keywords).filter(|_| found == Name) {
            return format!("did you mean `{keyword}`?");
        }
        let hint = match (before, found) {
            (Some(CloseSquare), Prime) => "the prime comes before the index: `a'[i]`",
            (_, Becomes | Eq) if self.expects(Bang) => "an assignment reads `x' := value`",
            (Some(Eq), Eq) => "equality is a single `=`",
            (_, Eq) if self.expects(Becomes) => "write `:=`",
            (Some(And), And) => "conjunction is a single `&`",
            (_, Parallel) if self.expects(Or) => "disjunction is a single `|`",
            (_, Bang) if self.expects(Not) => "negation is `~`",
            (_, Dot) => "a dot stands inside a name, before a field, or doubled as in `(0..3)`",
            (_, Divide) => "a comment starts with `--`, or stands between `/*` and `*/`",
            (_, Nondet) => "`nondet` stands alone, as the whole right side of `:=`",
            (_, Reads | Awaits | Controls) => "the order is `controls`, `reads`, `awaits`",
            (_, EndAtom) if self.expects(Update) => "every atom has `update`, which may be empty",
            (_, Atom | Lazy | EndModule) if self.expects(EndAtom) => "is `endatom` missing?",
            (_, Module) if self.expects(EndModule) => "is `endmodule` missing?",
            _ if self.expects_word("endprocess") => "is `endprocess` missing?",
            (_, Module | Name | Private | Interface | External | Def)
                if self.expects(CloseCurly) && slips::is_beyond_block(tokens, self.token) =>
            {
                "is a `}` missing? `--` starts a comment, also in `n--`"
            }
            (_, CloseCurly) if is_in_process && self.expects_word("action") => {
                "is this `}` one too many?"
            }
            (_, OpenCurly) if self.expects(Then) => "as a value, it reads `if p then a else b fi`",
            _ if self.expects(Fi) => "each `if` ends with its own `fi`",
            _ if is_in_process && self.expects(OpenCurly) && !self.expects(Name) => {
                slips::missing_block(tokens, self.token)
            }
            _ if self.expects(Else) && !self.expects(CloseCurly) => "an `if` needs an `else`",
            (_, If | For) if is_in_process && self.expects(Semicolon) => "is a `;` missing here?",
            (_, Name | Comma) if self.expects(Semicolon) => "is a `;` missing here?",
            _ if self.expects(Arrow) => "a command reads `[] guard -> x' := value; y' := value`",
            _ if self.expects(In) && !self.expects(Name) && !self.expects(Plus) => {
                "a name is bound with `x in D`, where `D` is a type, a range or a collection"
            }
            _ if self.expects(Text) && is_in_process => {
                "a requirement has a name in quotes, as in `may \"RFC 1122 4.2.3.2\" { … }`"
            }
            _ if self.expects(Module) => {
                "a file holds `type`, `process`, `module`, `Name := …`, `const`, `def`, `lemma` and `import`"
            }
            (_, CloseCurly) if is_in_process => {
                "is there a `}` too many, or a value missing before it?"
            }
            _ if is_in_process => "the grammar is in docs/processes.md",
            _ => "the grammar is in docs/language.md",
        };
        hint.to_owned()
    }
}
