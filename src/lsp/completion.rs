//! The names and keywords that fit at the cursor. The editor narrows them down as the user types.

use lsp_types::{CompletionItem, CompletionItemKind, TextEdit};
use refine_lang::sketch::{Enclosure, FileKind, StatementKind};
use refine_lang::syntax::Token;
use rustc_hash::FxHashSet;

use super::context::Wanted;
use super::resolve::{Cursor, Found};
use super::role::SymbolRole;
use super::symbols::detail;

const ITEMS: &str = "module process type const def import lemma";
const IN_PROCESS: &str =
    "private interface external shared def proc action fair strong on when after endprocess";
const STATEMENTS: &str =
    "let return assert for choose where either or must should may start stop nondet";
const IN_MODULE: &str = "private interface external def atom lazy event endmodule";
const IN_ATOM: &str = "controls reads awaits init update endatom";
const TYPES: &str = "bool event bitvector array int set list bag symmetric timer";
const VALUES: &str = "true false if then else fi forall exists count in is empty size head tail append min max running";
const MODULES: &str = "hide in endhide for endfor if then else fi next";
const PROOFS: &str = "refines satisfies assuming under trace stutter simulation by check witness map composition \
    assume-guarantee transitivity hiding induction on invariant from";
const PROPERTIES: &str = "inv step inductive reachable never_stuck ctl ltl ctlstar atl mu fair weak \
    strong const type def";

pub fn items(cursor: &Cursor<'_>) -> Vec<CompletionItem> {
    if let Some((Token::Comment | Token::Text, bytes)) = &cursor.token
        && bytes.start < cursor.offset
    {
        return Vec::new();
    }
    let typed = &cursor.document.text[..cursor.offset];
    let stem = typed.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_' || c == '.');
    // The dots of a range belong to no name.
    let start = stem.len() + typed[stem.len()..].rfind("..").map_or(0, |dots| dots + 2);
    // What follows a dot is a field, unless some name goes on like that.
    let is_whole = |it: Found<'_>| it.name().starts_with(&typed[start..]);
    let field = typed[start..].rfind('.').filter(|_| !cursor.symbols().any(is_whole));
    let start = field.map_or(start, |dot| start + dot + 1);
    let range = cursor.document.range(&(start..cursor.offset));
    let item = |label: &str, kind, detail| CompletionItem {
        label: label.to_owned(),
        kind: Some(kind),
        detail,
        text_edit: Some(TextEdit::new(range, label.to_owned()).into()),
        ..Default::default()
    };
    let is_paste = typed[..start].ends_with('$');
    let fits = |found: &Found<'_>| match found.symbol.role {
        role if field.is_some() => role == SymbolRole::Field,
        role if is_paste => role == SymbolRole::Paste && cursor.sees(*found),
        SymbolRole::Member | SymbolRole::Const | SymbolRole::Def
            if cursor.document.kind() == FileKind::Properties =>
        {
            cursor.wanted != Wanted::Keyword
        }
        role => cursor.wanted.admits(role) && cursor.sees(*found) || cursor.may_wire(*found),
    };
    let mut seen = FxHashSet::default();
    let names = cursor.symbols().filter(fits).filter(|found| seen.insert(found.name()));
    let mut items: Vec<CompletionItem> = names
        .map(|it| item(it.name(), kind(it.symbol.role), detail(it.document, it.symbol)))
        .collect();
    let words = keywords(cursor).iter().flat_map(|list| list.split_whitespace());
    let words = words.filter(|word| !is_paste && field.is_none() && seen.insert(word));
    items.extend(words.map(|word| item(word, CompletionItemKind::KEYWORD, None)));
    items
}

/// Those that go on with the statement, and those that start the next.
fn keywords(cursor: &Cursor<'_>) -> &'static [&'static str] {
    use StatementKind::*;
    match (cursor.wanted, cursor.statement) {
        (Wanted::Type | Wanted::Domain, _) => &[TYPES],
        (Wanted::Keyword, _) if cursor.document.kind() == FileKind::Properties => &[PROPERTIES],
        (_, Some((Property, _))) => &[VALUES, "with fair"],
        (Wanted::Variable, _) => &[],
        (Wanted::Wire, _) => &["in"],
        (_, Some((Command, _))) => &[VALUES, "default nondet update endatom"],
        (_, Some((Atom | Section, _))) => &[IN_ATOM],
        (_, Some((Composition, _))) => &[MODULES, ITEMS],
        (_, Some((Lemma, _))) => &[MODULES, PROOFS, ITEMS],
        (Wanted::Value, Some((Action | Handler | Procedure, _))) => &[VALUES, STATEMENTS],
        (Wanted::Value, Some((_, Enclosure::Process))) => &[VALUES, IN_PROCESS, "nondet"],
        (_, Some((_, Enclosure::Process))) => &[IN_PROCESS, "of"],
        (Wanted::Value, Some((_, Enclosure::Module | Enclosure::Atom))) => &[VALUES, IN_MODULE],
        (Wanted::Value, _) => &[VALUES, ITEMS],
        (_, Some((EndModule, _))) => &[ITEMS],
        (_, Some((_, Enclosure::Module | Enclosure::Atom))) => &[IN_MODULE, "of"],
        _ => &[ITEMS, "of"],
    }
}

fn kind(role: SymbolRole) -> CompletionItemKind {
    match role {
        SymbolRole::Module => CompletionItemKind::MODULE,
        SymbolRole::Type => CompletionItemKind::ENUM,
        SymbolRole::Member => CompletionItemKind::ENUM_MEMBER,
        SymbolRole::Const | SymbolRole::Parameter | SymbolRole::Paste => {
            CompletionItemKind::CONSTANT
        }
        SymbolRole::Def | SymbolRole::Procedure => CompletionItemKind::FUNCTION,
        SymbolRole::Field => CompletionItemKind::FIELD,
        SymbolRole::Variable => CompletionItemKind::VARIABLE,
        SymbolRole::Atom
        | SymbolRole::Action
        | SymbolRole::Label
        | SymbolRole::Lemma
        | SymbolRole::Property => CompletionItemKind::REFERENCE,
    }
}
