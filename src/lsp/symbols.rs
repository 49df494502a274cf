//! The outline as the tree that an editor shows.

use lsp_types::{DocumentSymbol, SymbolKind};

use super::document::Document;
use super::hover::words;
use super::outline::Symbol;
use super::role::SymbolRole;

/// A variable's class and type, or what a type stands for.
pub fn detail(document: &Document, symbol: &Symbol) -> Option<String> {
    let ty = words(document, symbol.ty.as_ref()?);
    Some(match symbol.role {
        SymbolRole::Variable => format!("{} : {ty}", document.slice(&symbol.heading)),
        _ => ty,
    })
}

fn kind(document: &Document, symbol: &Symbol) -> Option<SymbolKind> {
    Some(match symbol.role {
        SymbolRole::Module => SymbolKind::MODULE,
        SymbolRole::Type if symbol.parent.is_some() => SymbolKind::TYPE_PARAMETER,
        SymbolRole::Type => SymbolKind::ENUM,
        SymbolRole::Const => SymbolKind::CONSTANT,
        SymbolRole::Paste if document.slice(&symbol.heading).starts_with("#define") => {
            SymbolKind::CONSTANT
        }
        SymbolRole::Def | SymbolRole::Procedure => SymbolKind::FUNCTION,
        SymbolRole::Action => SymbolKind::EVENT,
        SymbolRole::Variable => SymbolKind::VARIABLE,
        SymbolRole::Atom => SymbolKind::METHOD,
        SymbolRole::Label => SymbolKind::KEY,
        SymbolRole::Lemma | SymbolRole::Property => SymbolKind::PROPERTY,
        SymbolRole::Member | SymbolRole::Field | SymbolRole::Parameter | SymbolRole::Paste => {
            return None;
        }
    })
}

pub fn tree(document: &Document) -> Vec<DocumentSymbol> {
    let symbols = &document.outline().symbols;
    // The last entry is for the top level. Going backwards, each symbol finds its children done.
    let mut children: Vec<Vec<DocumentSymbol>> = vec![Vec::new(); symbols.len() + 1];
    for (at, symbol) in symbols.iter().enumerate().rev() {
        let Some(kind) = kind(document, symbol) else { continue };
        let mut own = std::mem::take(&mut children[at]);
        own.reverse();
        let name = match document.slice(&symbol.name) {
            "atom" => words(document, &symbol.heading)
                .split(" reads ")
                .next()
                .unwrap_or_default()
                .to_owned(),
            "on" if symbol.role == SymbolRole::Action => words(document, &symbol.heading),
            name => name.to_owned(),
        };
        #[expect(deprecated, reason = "the field has to be given")]
        children[symbol.parent.unwrap_or(symbols.len())].push(DocumentSymbol {
            name,
            detail: detail(document, symbol),
            kind,
            tags: None,
            deprecated: None,
            range: document.range(&symbol.extent),
            selection_range: document.range(&symbol.name),
            children: (!own.is_empty()).then_some(own),
        });
    }
    let mut top = children.pop().unwrap_or_default();
    top.sort_by_key(|symbol| symbol.range.start);
    top
}
