//! Ways to spoil a text. Many keep it nearly valid, so that the later stages see it too.

use std::ops::Range;

use fastrand::Rng;
use refine_lang::syntax::{Token, lex};

const NUMBERS: &str = "0 1 2 3 7 63 64 65 255 -1 4294967295 4294967296 9223372036854775807 \
    18446744073709551615 18446744073709551616 170141183460469231731687303715884105727 1/0 0%0 1e9";
const WORDS: &str = "x a/b.2/c st.x N n i $N $i x_$i_$N $ int wait is lemma refines under by on from \
    invariant induction witness map satisfies assuming hiding transitivity assume-guarantee trace inv step ctl ltl atl mu nu \
    fair strong with when command AG E X U << >> [[ ]] ~> process endprocess action proc shared after where choose either or let return assert must should may \
    start stop set list bag symmetric timer 1s 60min empty size head tail append min max count running m.n TRUE null \"x\" \" . /* */ -- # \\";
const CHARACTERS: &str =
    "\0\t\n\r\u{b}\u{c}\u{1a}\u{1b}\u{85}\u{a0}é’\u{200b}\u{2028}\u{202e}\u{feff}\u{fffd}😀";
const DIRECTIVES: &[&str] = &[
    "#define N 2",
    "#define N $N$N",
    "#define N",
    "#define i -",
    "#define N (",
    "#define N /",
    "#define N \"a",
    "#define N 1 /* a\rb */ + 1",
    "#define é 1",
    "#foreach i = (0..2)",
    "#foreach i = (1..0)",
    "#foreach N = (-2..$N)",
    "#foreach i = (0..9223372036854775807)",
    "#foreach i = (-9223372036854775807-1..0/0)",
    "#foreach i = {a, endmodule, -, *}",
    "#foreach i = {}",
    "#foreach",
    "#endforeach",
    "#endforeach #endforeach",
    "#include <x>",
    "import \"manual.rm\"",
    "import \"\"",
];
/// What may be repeated before and after a token.
const NESTS: &[(&str, &str)] = &[
    ("(", ")"),
    ("(", ""),
    ("~", ""),
    ("- ", ""),
    ("", " + 1"),
    ("", " & true"),
    ("", "[0]"),
    ("", "[x := y]"),
    ("x[", "]"),
    ("f(", ")"),
    ("[", "]"),
    ("{\"a\":", "}"),
    ("if true then ", " else 0 fi"),
    ("forall i in (0..0) : ", ""),
    ("array (0..0) of ", ""),
    ("next(", ")"),
    ("hide x in\n", "\nendhide"),
    ("AG (", ")"),
    ("(x U ", ")"),
    ("(", " <=> x)"),
    ("(", ") = true"),
    ("<<>> X ", ""),
    ("mu Z : ", ""),
    ("{", "}"),
    ("tail(", ")"),
    ("append(", ", 0)"),
    ("set of ", ""),
    ("list 2 of ", ""),
    ("{V(f : ", ")}"),
    ("count i in (0..1) : ", ""),
    ("if true { ", " }"),
    ("for i in (0..1) { ", " }"),
    ("choose i in bool { ", " }"),
    ("either { ", " } or { }"),
    ("may \"m\" { ", " }"),
    ("", ".f"),
    ("", " * 2"),
];
const OPERATORS: &[&[&str]] = &[
    &["&", "|", "^", "=>", "<=>"],
    &["=", "!=", "<", "<=", ">", ">="],
    &["+", "-", "*", "/", "%"],
    &["\"red\"", "\"go\"", "\"\\ud800\"", "\"Sample/words[2]\"", "\"trace\"", "[]", "{}", "null"],
    &["private", "interface", "external", "shared"],
    &["forall", "exists", "count"],
    &["must", "should", "may"],
    &["head", "tail", "size", "int", "running"],
    &["set", "list 1000", "list 0", "list", "bag 3", "bag", "event"],
    &["for", "choose"],
    &[
        "bool",
        "event",
        "bitvector 64",
        "(0..0)",
        "{a}",
        "array (0..1) of event",
        "int(-1..1)",
        "timer",
        "symmetric 2",
        "set of bool",
    ],
    &["true", "false", "nondet", "default"],
];

fn pick<'a>(words: &'a str, rng: &mut Rng) -> &'a str {
    rng.choice(words.split_whitespace().collect::<Vec<_>>()).unwrap()
}

fn any_token(rng: &mut Rng) -> &'static str {
    match rng.u8(..8) {
        0 => pick(NUMBERS, rng),
        1..4 => pick(WORDS, rng),
        _ => rng.choice(&Token::DESCRIBED[3..]).unwrap().1.trim_matches('`'),
    }
}

fn soup(length: usize, rng: &mut Rng) -> String {
    (0..length)
        .flat_map(|_| [any_token(rng), rng.choice([" ", " ", " ", "", "\n"]).unwrap()])
        .collect()
}

fn token_of(text: &str, is_wanted: impl Fn(Token, &str) -> bool, rng: &mut Rng) -> Range<usize> {
    let wanted = lex(text).filter(|(token, bytes)| is_wanted(*token, &text[bytes.clone()]));
    rng.choice(wanted.map(|(_, bytes)| bytes).collect::<Vec<_>>()).unwrap_or(0..0)
}

fn line_around(text: &str, at: usize) -> Range<usize> {
    let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    start..text[at..].find('\n').map_or(text.len(), |end| at + end + 1)
}

/// What to replace, and with what.
fn edit(text: &str, donor: &str, rng: &mut Rng) -> (Range<usize>, String) {
    let code = |token: Token, _: &str| token != Token::Comment;
    let of_kind = |kind: Token| move |token: Token, _: &str| token == kind;
    let target = token_of(text, code, rng);
    let (line, after) = (line_around(text, target.start), target.end..target.end);
    match rng.u8(..18) {
        0 => (target.start..text.len(), String::new()),
        1 => (target, String::new()),
        2 => (target, any_token(rng).to_owned()),
        3 => (after, format!(" {}", soup(rng.usize(1..5), rng))),
        4 => (after, rng.choice(CHARACTERS.chars().collect::<Vec<_>>()).unwrap().to_string()),
        5 => (line, String::new()),
        6 => (line.clone(), text[line].repeat(2)),
        7 => (line, donor[line_around(donor, token_of(donor, code, rng).start)].to_owned()),
        8 => (line.start..line.start, format!("{}\n", rng.choice(DIRECTIVES).unwrap())),
        9 => {
            let (head, body) = (rng.choice(DIRECTIVES).unwrap(), &text[line.clone()]);
            let tail = if head.starts_with("#foreach") { "#endforeach\n" } else { "" };
            let pasted = &body[token_of(body, code, rng)];
            (line, format!("{head}\n{}{tail}", body.replacen(pasted, pick("$i $N", rng), 1)))
        }
        10 => (token_of(text, of_kind(Token::Number), rng), pick(NUMBERS, rng).to_owned()),
        11 | 12 => {
            let [name, other] = [(); 2].map(|()| token_of(text, of_kind(Token::Name), rng));
            (name, text[other].to_owned())
        }
        13 | 14 => {
            let alike = *rng.choice(OPERATORS).unwrap();
            let operator = token_of(text, |_, word| alike.contains(&word), rng);
            (operator, format!(" {} ", rng.choice(alike).unwrap()))
        }
        15 => {
            let (name, (open, close)) =
                (token_of(text, of_kind(Token::Name), rng), rng.choice(NESTS).unwrap());
            let depth = rng.choice([1, 1, 2, 3, 40, 40, 1990, 2010]).unwrap();
            (name.clone(), format!("{}{}{}", open.repeat(depth), &text[name], close.repeat(depth)))
        }
        _ => (
            after,
            rng.choice(["\n", "\r\n\n", "   ", "\t", " -- é\n", "/**/", " /*\n*/"])
                .unwrap()
                .to_owned(),
        ),
    }
}

pub fn hostile(text: &str, donor: &str, rng: &mut Rng) -> Vec<u8> {
    let mut text = match rng.u8(..30) {
        0 => soup(rng.usize(..200), rng),
        1 => (0..rng.usize(..20))
            .map(|_| format!("{}\n{}\n", rng.choice(DIRECTIVES).unwrap(), soup(2, rng)))
            .collect(),
        _ => text.to_owned(),
    };
    for _ in 0..rng.choice([1, 1, 1, 1, 2, 2, 3, 8]).unwrap() {
        let (place, replacement) = edit(&text, donor, rng);
        text.replace_range(place, &replacement);
    }
    let mut bytes = match rng.u8(..60) {
        0 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        1 => format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        2 => text.replace('\n', "\r").into_bytes(),
        _ => text.into_bytes(),
    };
    if rng.u8(..30) == 0 {
        bytes.insert(rng.usize(..=bytes.len()), rng.u8(..));
    }
    bytes
}
