//! Whole files, for tools that look at all the text rather than at one module.

use std::path::Path;
use std::rc::Rc;

use super::Loader;
use super::file::File;
use crate::check::Scope;
use crate::diagnostic::Diagnostic;
use crate::model::Module;
use crate::sketch::FileKind;
use crate::source::FileId;
use crate::syntax::ast::{Body, Definition, Leaf, Macro, Process};

/// What loading some files has found.
pub struct Survey {
    /// The models without errors.
    pub files: Vec<FileId>,
    pub modules: Vec<Written>,
    /// Warnings that are too fussy for the commands that check.
    pub remarks: Vec<Diagnostic>,
    pub diagnostics: Vec<Diagnostic>,
}

/// A module that is written out with atoms, or as a process.
pub struct Written {
    definition: Rc<Definition>,
    scope: Rc<Scope>,
    /// One for each list of arguments that some file gives it. Variables have their plain names.
    pub instances: Vec<Rc<Module>>,
}

impl Written {
    /// For a process it is empty.
    pub fn leaf(&self) -> &Leaf {
        const EMPTY: &Leaf = &Leaf { decls: Vec::new(), macros: Vec::new(), atoms: Vec::new() };
        if let Body::Leaf(leaf) = &self.definition.body { leaf } else { EMPTY }
    }

    pub fn process(&self) -> Option<&Process> {
        if let Body::Process(process) = &self.definition.body { Some(process) } else { None }
    }

    pub fn own_macros(&self) -> &[Macro] {
        self.definition.body.own_names().1
    }

    /// A `def` of the file or of its imports.
    pub fn outer_macro(&self, name: &str) -> Option<&Macro> {
        self.scope.macros.get(name).map(|entry| &*entry.value)
    }

    /// Whether the name is a parameter or a `const`.
    pub fn is_setting(&self, name: &str) -> bool {
        self.scope.constants.get(name).is_some()
            || self.definition.parameters.iter().any(|parameter| &*parameter.text == name)
    }
}

impl Loader {
    /// Loads the files, and hands over the diagnostics so far.
    pub fn survey(&mut self, paths: &[impl AsRef<Path>]) -> Survey {
        let mut files: Vec<_> = paths.iter().filter_map(|path| self.model(path.as_ref())).collect();
        files.sort_by_key(|file| file.id);
        files.dedup_by_key(|file| file.id);
        let mut instances = self.leaves.by_definition();
        let mut modules = Vec::new();
        for file in &files {
            let leaves = file.definitions.iter().filter(|it| !matches!(it.body, Body::Composed(_)));
            modules.extend(leaves.map(|definition| {
                Written {
                    definition: definition.clone(),
                    scope: file.scope.clone(),
                    instances: instances
                        .remove(&(definition.name.span, &definition.name.text))
                        .unwrap_or_default(),
                }
            }));
        }
        Survey {
            files: files.iter().map(|file| file.id).collect(),
            modules,
            remarks: files.iter().flat_map(|file| &file.remarks).cloned().collect(),
            diagnostics: std::mem::take(&mut self.diagnostics),
        }
    }

    /// Checks a file with its lemmas. A property file gives nothing: without a module, only its
    /// syntax can be checked.
    fn model(&mut self, path: &Path) -> Option<Rc<File>> {
        if FileKind::of(path) == FileKind::Properties {
            self.property_file(path);
            return None;
        }
        let file = self.file(path, None)?;
        if !file.lemmas.is_empty() {
            self.lemmas(path)?;
        }
        Some(file)
    }
}
