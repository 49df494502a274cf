//! Whether a formula or an expression starts at a token, settled in one pass before parsing.
//!
//! A parser that tried the one and then the other would read nested text again at each level.

use std::rc::Rc;

use super::Op;
use crate::syntax::{Token, Tokens};

/// These make an expression of the bracket before them, as in `(a & b) = c`.
const CONTINUES: [Token; 14] = {
    use Token::*;
    [Eq, Ne, Lt, Le, Gt, Ge, Plus, Minus, Times, Divide, Remainder, OpenSquare, In, Dot]
};

/// The words that stand between two formulas.
pub const INFIXES: [(&str, Op); 3] = [("U", Op::Until), ("W", Op::WeakUntil), ("R", Op::Release)];

/// The operators that a word such as `AG` or `GF` spells.
pub fn letters(word: &str) -> Option<Vec<Op>> {
    const LONGEST: usize = 4;
    let op = |letter: char| match letter {
        'A' => Some(Op::AllPaths),
        'E' => Some(Op::SomePath),
        'X' | 'N' => Some(Op::Next),
        'F' => Some(Op::Eventually),
        'G' => Some(Op::Always),
        _ => None,
    };
    word.chars().map(op).collect::<Option<Vec<Op>>>().filter(|ops| ops.len() <= LONGEST)
}

/// A bracket that is still open.
struct Bracket {
    at: usize,
    /// The quantifiers and fixpoints within it that still wait for their colon.
    binders: usize,
    /// Whether it has the colon of `(value : type)`.
    is_typed: bool,
    /// Whether it has the word of `[f U g]`.
    has_infix: bool,
}

/// For each token, whether only a formula can start there. At a bracket, only an expression can
/// otherwise.
pub fn formula_starts(tokens: &Tokens) -> Rc<[bool]> {
    use Token::*;
    let kinds = tokens.kinds();
    let is_quantifier =
        |at: usize| matches!(kinds[at..], [Forall | Exists, name, In, ..] if is_name(name));
    let is_count = |at: usize| {
        matches!(kinds[at..], [Name, name, In, ..] if is_name(name))
            && tokens.text(at) == "count"
            && !is_infix(tokens, at + 1)
    };
    let continues = |at: usize| {
        kinds.get(at).is_some_and(|it| CONTINUES.contains(it)) || tokens.is_word(at, "is")
    };
    let is_fixpoint = |at: usize| {
        matches!(kinds[at..], [Name, name, Colon, ..] if is_name(name))
            && matches!(tokens.text(at), "mu" | "nu")
    };
    let mut starts: Vec<bool> =
        (0..kinds.len()).map(|at| kinds[at] == Not || is_quantifier(at)).collect();
    let mut settle = |Bracket { at, is_typed, has_infix, .. }: Bracket, next: usize| {
        let is_round = kinds[at] == Open;
        starts[at] = match is_round {
            true => !is_typed && !continues(next),
            false => has_infix,
        };
        // `F (…)` is never a call, and `A [f U g]` never an element.
        if at > 0 && (is_round || has_infix) && letters(tokens.text(at - 1)).is_some() {
            starts[at - 1] = true;
        }
    };
    let mut open: Vec<Bracket> = Vec::new();
    for (at, token) in kinds.iter().enumerate() {
        match (token, open.last_mut()) {
            (Open | OpenSquare, _) => {
                open.push(Bracket { at, binders: 0, is_typed: false, has_infix: false });
            }
            (_, None) => {}
            (Close | CloseSquare, _) => open.pop().into_iter().for_each(|it| settle(it, at + 1)),
            (Colon, Some(bracket)) if bracket.binders == 0 => bracket.is_typed = true,
            (Colon, Some(bracket)) => bracket.binders -= 1,
            (_, Some(bracket)) => {
                bracket.binders +=
                    usize::from(is_quantifier(at) || is_count(at) || is_fixpoint(at));
                bracket.has_infix |= is_infix(tokens, at);
            }
        }
    }
    open.into_iter().for_each(|bracket| settle(bracket, kinds.len()));
    starts.into()
}

fn is_name(token: Token) -> bool {
    Token::NAMES.contains(&token)
}

/// Whether this is `U`, `W` or `R` after an operand, where no expression has a name.
fn is_infix(tokens: &Tokens, at: usize) -> bool {
    use Token::*;
    let kinds = tokens.kinds();
    let ends_operand = match kinds[at - 1] {
        // These are names too, but not in `exists U in R : …`.
        Exists => kinds.get(at + 1) != Some(&In),
        In => !matches!(kinds.get(at + 1), Some(Colon | CloseSquare)),
        Name if tokens.text(at - 1) == "is" => !matches!(kinds.get(at + 1), Some(CloseSquare)),
        Number | True | False | Close | CloseSquare | CloseCurly | Prime | Query | Fi => true,
        other => is_name(other),
    };
    ends_operand && INFIXES.iter().any(|(word, _)| *word == tokens.text(at))
}
