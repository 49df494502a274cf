//! The lexer. It also reads text that is not yet preprocessed, and drops nothing but white space.

use std::ops::Range;

use logos::{Lexer, Logos};

macro_rules! tokens {
    ($($fixed:ident $text:literal)*) => {
        #[derive(Logos, Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[logos(skip r"[\s\u{feff}\u{200b}\x1a]+")]
        #[logos(subpattern step = r"[0-9]*[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z0-9_]+)*")]
        pub enum Token {
            /// A name or a path. No step of a path is a number, so `N/2` divides.
            #[regex(r"(?&step)(/(?&step))*")]
            Name,
            #[regex("[0-9]+")]
            Number,
            #[regex(r#""[^"\r\n]*""#)]
            Text,
            #[regex(r"\[[ \t]*\]")]
            Box,
            $(#[token($text)] $fixed,)*
            #[token("--", line_comment)]
            #[token("/*", block_comment)]
            Comment,
            /// The first word of a directive, such as `#define`.
            #[regex("#[A-Za-z]*")]
            Directive,
            /// `$name`.
            #[regex(r"\$[A-Za-z0-9_]+")]
            Paste,
            /// A character that starts no token, or a comment that never ends.
            Invalid,
        }

        impl Token {
            /// The tokens that the grammar mentions, with their names in messages.
            pub const DESCRIBED: &[(Token, &str)] = &[
                (Token::Name, "a name"),
                (Token::Number, "a number"),
                (Token::Text, "a text in quotes"),
                (Token::Box, "`[]`"),
                $((Token::$fixed, concat!("`", $text, "`")),)*
            ];
        }
    };
}

tokens! {
    Module "module" EndModule "endmodule" Type "type" Private "private" Interface "interface"
    External "external" Lazy "lazy" Event "event" Atom "atom" Controls "controls" Reads "reads"
    Awaits "awaits" Init "init" Update "update" EndAtom "endatom" Bool "bool"
    Bitvector "bitvector" Array "array" Of "of" Default "default" Nondet "nondet" Forall "forall"
    If "if" Then "then" Else "else" Fi "fi" True "true" False "false" Hide "hide"
    EndHide "endhide"

    In "in" Import "import" Const "const" Def "def" Exists "exists" For "for" EndFor "endfor"
    Next "next" Wait "wait"

    Arrow "->" Becomes ":=" Colon ":" Semicolon ";" Comma "," Dots ".." Dot "." Prime "'" Query "?"
    Bang "!" Open "(" Close ")" OpenSquare "[" CloseSquare "]" OpenCurly "{" CloseCurly "}"
    Parallel "||" Not "~" Implies "=>" Iff "<=>" And "&" Or "|" Xor "^" Eq "=" Ne "!=" Lt "<"
    Le "<=" Gt ">" Ge ">=" Plus "+" Minus "-" Times "*" Divide "/" Remainder "%"
}

impl Token {
    /// What may serve as a name: the keywords among these are keywords only in their places.
    pub const NAMES: [Token; 10] = {
        use Token::*;
        [Name, In, Import, Const, Def, Exists, For, EndFor, Next, Wait]
    };
}

fn line_comment(lexer: &mut Lexer<'_, Token>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find(['\n', '\r']).unwrap_or(rest.len()));
}

fn block_comment(lexer: &mut Lexer<'_, Token>) -> bool {
    let end = lexer.remainder().find("*/");
    lexer.bump(end.map_or(lexer.remainder().len(), |at| at + 2));
    end.is_some()
}

/// Every token with its bytes.
pub fn lex(text: &str) -> impl Iterator<Item = (Token, Range<usize>)> {
    Token::lexer(text).spanned().map(|(token, bytes)| (token.unwrap_or(Token::Invalid), bytes))
}

/// Whether the whole text is one name or path.
pub fn is_name(text: &str) -> bool {
    let whole = |(token, bytes)| Token::NAMES.contains(&token) && bytes == (0..text.len());
    lex(text).next().is_some_and(whole)
}
