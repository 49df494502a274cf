//! A file that has been checked.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::check::Scope;
use crate::diagnostic::Diagnostic;
use crate::source::FileId;
use crate::syntax::ast::{Body, Definition, Lemma, ModuleExpr, ModuleExprKind, Name};

/// A file without errors.
pub struct File {
    pub id: FileId,
    pub scope: Rc<Scope>,
    /// Its own modules, in the order of the text.
    pub definitions: Vec<Rc<Definition>>,
    pub remarks: Vec<Diagnostic>,
    pub lemmas: Vec<Rc<Lemma>>,
}

impl File {
    /// The modules without parameters that no other module of the file uses.
    pub fn roots(&self) -> Vec<&Definition> {
        let mut used = FxHashSet::default();
        for definition in &self.definitions {
            if let Body::Composed(expr) = &definition.body {
                expr.for_each_use(&mut |name| {
                    used.insert(&name.text);
                });
            }
        }
        self.closed().filter(|definition| !used.contains(&definition.name.text)).collect()
    }

    pub fn closed(&self) -> impl DoubleEndedIterator<Item = &Definition> {
        self.definitions.iter().map(Rc::as_ref).filter(|module| module.parameters.is_empty())
    }
}

pub fn plain_use(name: &Name) -> ModuleExpr {
    ModuleExpr { kind: ModuleExprKind::Use(name.clone(), Vec::new()), span: name.span }
}
