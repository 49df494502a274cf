//! What stands at the cursor, and which definitions it may mean.

use std::ops::Range;
use std::sync::Arc;

use lsp_types::Location;
use refine_lang::sketch::{Enclosure, FileKind, Sketch, StatementKind};
use refine_lang::syntax::{Token, lex};

use super::context::{self, Wanted};
use super::document::Document;
use super::outline::Symbol;
use super::role::SymbolRole;
use super::workspace::{Workspace, imported};

/// A symbol with its document.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub document: &'a Document,
    pub symbol: &'a Symbol,
}

impl<'a> Found<'a> {
    pub fn name(self) -> &'a str {
        self.document.slice(&self.symbol.name)
    }

    pub fn parent(self) -> Option<Self> {
        Some(Self { symbol: &self.document.outline().symbols[self.symbol.parent?], ..self })
    }

    pub fn scope(self) -> Option<&'a Range<usize>> {
        self.document.outline().scope(self.symbol)
    }
}

pub struct Cursor<'a> {
    workspace: &'a Workspace,
    pub document: &'a Document,
    /// Starts with `document`.
    reach: Vec<Arc<Document>>,
    pub offset: usize,
    /// The name, `$name`, text or comment that the cursor is in or just after.
    pub token: Option<(Token, Range<usize>)>,
    pub wanted: Wanted,
    /// Of the last statement that starts before the token: its kind, and what it leaves open.
    pub statement: Option<(StatementKind, Enclosure)>,
    /// Among the old names of a renaming, the module that declares them, if there is just one.
    renamed_leaf: Option<&'a str>,
}

fn touches(bytes: &Range<usize>, offset: usize) -> bool {
    (bytes.start..=bytes.end).contains(&offset)
}

fn token_at(sketch: &Sketch<'_>, offset: usize) -> Option<(Token, Range<usize>)> {
    let is_whole = |token: Token| matches!(token, Token::Paste | Token::Text | Token::Comment);
    let is_word = |bytes: &Range<usize>| {
        sketch.text[bytes.clone()].contains(|c: char| c == '_' || c.is_ascii_alphabetic())
    };
    let near = lex(sketch.text).take_while(|(_, bytes)| bytes.start <= offset);
    let (token, bytes) = near
        .filter(|(token, bytes)| touches(bytes, offset) && (is_whole(*token) || is_word(bytes)))
        .last()?;
    // A name with `$` in it is one name, except on the `$name` itself.
    let name = sketch.code.iter().find(|it| it.kind == Token::Name && touches(&it.bytes(), offset));
    Some(
        name.filter(|_| !is_whole(token))
            .map_or((token, bytes), |name| (Token::Name, name.bytes())),
    )
}

impl<'a> Cursor<'a> {
    pub fn new(workspace: &'a Workspace, document: &'a Arc<Document>, offset: usize) -> Self {
        let sketch = document.sketch();
        let token = token_at(&sketch, offset);
        let start = token.as_ref().map_or(offset, |(_, bytes)| bytes.start);
        let passed = sketch.code.partition_point(|piece| piece.start < start);
        let statement = sketch.statements.iter().rfind(|statement| statement.code.start < passed);
        let before = &sketch.code[statement.map_or(passed, |it| it.code.start)..passed];
        let has_ended = sketch.kind == FileKind::Properties
            && before.last().is_some_and(|it| it.kind == Token::Semicolon);
        let wanted = statement.filter(|_| !has_ended).map(|it| context::wanted(it.kind, before));
        let mut cursor = Self {
            workspace,
            document,
            reach: workspace.within_reach(document),
            offset,
            token,
            wanted: wanted.unwrap_or(Wanted::Keyword),
            statement: statement.map(|it| (it.kind, it.leaves_open(&sketch.code))),
            renamed_leaf: None,
        };
        let is_leaf =
            |name: &&str| cursor.symbols().filter_map(Found::parent).any(|it| it.name() == *name);
        cursor.renamed_leaf = context::renamed_module(before).filter(is_leaf);
        cursor
    }

    pub fn symbols(&self) -> impl Iterator<Item = Found<'_>> {
        let documents = self.reach.iter().map(|document| &**document);
        documents.flat_map(|document| {
            document.outline().symbols.iter().map(move |symbol| Found { document, symbol })
        })
    }

    fn is_own(&self, found: Found<'_>) -> bool {
        std::ptr::eq(found.document, self.document)
    }

    pub fn sees(&self, found: Found<'_>) -> bool {
        found.scope().is_none_or(|scope| self.is_own(found) && touches(scope, self.offset))
    }

    /// Whether a variable of a module may be meant here, though it is not in scope.
    pub fn may_wire(&self, found: Found<'_>) -> bool {
        self.wanted == Wanted::Wire
            && found.symbol.role == SymbolRole::Variable
            && self.renamed_leaf.is_none_or(|leaf| found.parent().map(Found::name) == Some(leaf))
    }

    /// The definitions that the name at the cursor may mean: several only across modules.
    pub fn meanings(&self) -> Vec<Found<'_>> {
        let Some((token, bytes)) = &self.token else { return Vec::new() };
        let text = self.document.slice(bytes);
        if *token == Token::Paste {
            return self.pasted(&text[1..]).into_iter().collect();
        }
        if let Some(own) = self.symbols().find(|it| self.is_own(*it) && it.symbol.name == *bytes) {
            return vec![own];
        }
        // A dotted name is first tried as a whole, and then as a selection of fields.
        let is_known = self.symbols().any(|it| it.name() == text);
        let passed = text.get(..self.offset - bytes.start).unwrap_or(text);
        let start = passed.rfind('.').map_or(0, |dot| dot + 1);
        let step = text[start..].split('.').next().unwrap_or(text);
        let is_selection = !is_known && !text.contains('/');
        if is_selection && start > 0 || self.document.text[..bytes.start].ends_with(").") {
            return self
                .symbols()
                .filter(|it| it.symbol.role == SymbolRole::Field && it.name() == step)
                .take(1)
                .collect();
        }
        let text = if is_selection { step } else { text };
        let namesakes = |name| {
            self.symbols()
                .filter(move |it| it.name() == name && it.symbol.role != SymbolRole::Paste)
        };
        let visible = namesakes(text).filter(|&it| self.sees(it));
        let rank = |it: &Found<'_>| {
            (!self.wanted.admits(it.symbol.role), it.scope().map_or(usize::MAX, Range::len))
        };
        let best = visible.min_by_key(rank);
        let (owner, name) = path_ending(text);
        let wires: Vec<Found<'_>> = namesakes(name).filter(|&it| self.may_wire(it)).collect();
        match (wires.iter().find(|it| it.parent().map(Found::name) == owner), best) {
            (Some(&owned), _) => vec![owned],
            _ if !wires.is_empty() => wires,
            // A property may also name atoms, commands and the values of any enumeration.
            (_, None) if self.wanted == Wanted::Wire => namesakes(name).collect(),
            (_, best) => best.into_iter().collect(),
        }
    }

    /// As in the preprocessor, `$i_x` may mean `$i`, and the latest definition counts.
    fn pasted(&self, word: &str) -> Option<Found<'_>> {
        let fits = |name: &str| {
            word.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
        };
        let pastes =
            self.symbols().filter(|it| it.symbol.role == SymbolRole::Paste && self.sees(*it));
        pastes.filter(|it| fits(it.name())).max_by_key(|it| it.name().len())
    }

    pub fn definitions(&self) -> Vec<Location> {
        let mut imports = self.document.outline().imports.iter();
        if let Some(quoted) = imports.find(|quoted| touches(quoted, self.offset)) {
            let target = self.workspace.load(&imported(self.document, quoted));
            return target
                .iter()
                .filter(|it| !it.is_standard())
                .map(|document| document.location(&(0..0)))
                .collect();
        }
        // No editor can open the standard library.
        let meanings = self.meanings().into_iter().filter(|it| !it.document.is_standard());
        meanings.map(|it| it.document.location(&it.symbol.name)).collect()
    }
}

/// `Gates` and `a`, for `Impl/Gates.2/a`.
fn path_ending(path: &str) -> (Option<&str>, &str) {
    let mut steps = path.rsplit('/');
    let name = steps.next().unwrap_or(path);
    let unnumbered =
        |step| str::trim_end_matches(step, char::is_numeric).strip_suffix('.').unwrap_or(step);
    (steps.next().map(unnumbered), name)
}
