//! What sort of name fits at a place, told from the pieces of its statement before it.

use refine_lang::sketch::{Piece, StatementKind, ends_in_ascription};
use refine_lang::syntax::Token::{self, *};

use super::role::SymbolRole;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    /// A keyword, or a name that is yet to be defined.
    Keyword,
    Type,
    /// A type or a collection.
    Domain,
    /// Or a lemma.
    Module,
    Value,
    /// An entry of an atom's list.
    Variable,
    /// A variable of some part, as in a renaming or a property.
    Wire,
}

impl Wanted {
    pub fn admits(self, role: SymbolRole) -> bool {
        match role {
            SymbolRole::Type => matches!(self, Self::Type | Self::Domain),
            SymbolRole::Variable | SymbolRole::Parameter if self == Self::Domain => true,
            SymbolRole::Module | SymbolRole::Lemma => self == Self::Module,
            SymbolRole::Variable => matches!(self, Self::Value | Self::Variable | Self::Wire),
            SymbolRole::Member
            | SymbolRole::Const
            | SymbolRole::Def
            | SymbolRole::Parameter
            | SymbolRole::Procedure => self == Self::Value,
            SymbolRole::Atom
            | SymbolRole::Action
            | SymbolRole::Field
            | SymbolRole::Label
            | SymbolRole::Paste
            | SymbolRole::Property => false,
        }
    }
}

pub fn wanted(statement: StatementKind, before: &[Piece<'_>]) -> Wanted {
    use StatementKind as Kind;
    let last = before.last().map(|piece| piece.kind);
    if let [.., binder, _, Piece { kind: In, .. }] = before
        && (matches!(binder.kind, For | Forall | Exists)
            || matches!(binder.text, "choose" | "count")
            || statement == Kind::Action
                && matches!(binder.kind, Open | Comma)
                && !before.iter().any(|it| matches!(it.text, "when" | "{")))
    {
        return if statement == Kind::Composition { Wanted::Type } else { Wanted::Domain };
    }
    if ends_in_ascription(before) {
        return Wanted::Type;
    }
    let open = open_brackets(before);
    let has = |token: Token| before.iter().any(|piece| piece.kind == token);
    match statement {
        Kind::Declarations | Kind::Type => match last {
            Some(Colon | Of | Array) => Wanted::Type,
            _ if matches!(last, Some(Bitvector | Eq)) || open.iter().any(|&it| it != OpenCurly) => {
                Wanted::Value
            }
            _ => Wanted::Keyword,
        },
        Kind::Atom if !open.is_empty() => Wanted::Value,
        Kind::Atom if matches!(last, Some(Controls | Reads | Awaits | Comma)) => Wanted::Variable,
        Kind::Command => Wanted::Value,
        Kind::Action | Kind::Handler | Kind::Procedure => match before.last().map(|it| it.text) {
            Some("on" | "after") => Wanted::Variable,
            Some("}") if open.is_empty() => Wanted::Keyword,
            _ if before.iter().any(|it| matches!(it.text, "when" | "{")) => Wanted::Value,
            _ => Wanted::Keyword,
        },
        Kind::Const | Kind::Def if has(Eq) => Wanted::Value,
        Kind::Property if last.is_some() => Wanted::Wire,
        Kind::Composition | Kind::Lemma if has(Becomes) || has(Colon) => {
            let mut inner = open.iter().filter(|&&it| it != Open);
            match (inner.next(), inner.next()) {
                (None, _) => Wanted::Module,
                (Some(OpenSquare | Hide), None) => Wanted::Wire,
                _ => Wanted::Value,
            }
        }
        _ => Wanted::Keyword,
    }
}

/// From the outermost. `Name` stands for the parentheses of arguments, and `Hide` and `If` for
/// what lies between them and their `in` or `then`.
fn open_brackets(pieces: &[Piece<'_>]) -> Vec<Token> {
    let mut open = Vec::new();
    for (at, piece) in pieces.iter().enumerate() {
        let before = at.checked_sub(1).map(|before| &pieces[before]);
        match piece.kind {
            Open if before.is_some_and(|it| it.kind == Name && it.end() == piece.start) => {
                open.push(Name)
            }
            Open | OpenSquare | OpenCurly | Hide | If => open.push(piece.kind),
            Close | CloseSquare | CloseCurly | Then => drop(open.pop()),
            In if open.last() == Some(&Hide) => drop(open.pop()),
            _ => {}
        }
    }
    open
}

/// The module whose variables the old names of a renaming are, if it is simply named.
pub fn renamed_module<'a>(before: &[Piece<'a>]) -> Option<&'a str> {
    let (mut squares, mut parens) = (1, 0);
    for piece in before.iter().rev() {
        match piece.kind {
            Becomes | Hide if squares > 0 => return None,
            OpenSquare if squares > 0 => squares -= 1,
            CloseSquare if squares > 0 => squares += 1,
            _ if squares > 0 => {}
            Close => parens += 1,
            Open => parens -= 1,
            _ if parens > 0 => {}
            _ => return piece.is_name().then_some(piece.text),
        }
    }
    None
}
