//! Names that gather over several files and commands, as they do in a session of Mocha.

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Loader;
use super::file::{File, plain_use};
use crate::check::Scope;
use crate::diagnostic::{Diagnostic, Log, codes};
use crate::model::Module;
use crate::property::{Property, PropertyFile, Selection};
use crate::source::Span;
use crate::syntax::ast::{Body, Definition, ModuleExpr, ModuleExprKind, Name, Type, TypeKind};

/// A later name hides an earlier one, but what was built from the earlier one stays as it is.
#[derive(Default)]
pub struct Namespace {
    scope: Rc<Scope>,
    /// The names after each file that has been read.
    files: Vec<Rc<Scope>>,
    /// For each module, the last of these files that it comes from.
    origins: FxHashMap<Arc<str>, usize>,
}

impl Namespace {
    pub fn modules(&self) -> impl Iterator<Item = &str> {
        self.scope.modules.names()
    }

    /// Where the module is defined that has this name now.
    pub fn definition(&self, name: &str) -> Option<Span> {
        Some(self.scope.modules.get(name)?.span)
    }

    fn origin(&self, expr: &ModuleExpr) -> Option<usize> {
        let mut last = None;
        expr.for_each_use(&mut |name| last = last.max(self.origins.get(&name.text).copied()));
        last
    }
}

impl Loader {
    /// Adds the names of a file, which may use those that are there. Gives nothing after an error.
    pub fn read_into(&mut self, namespace: &mut Namespace, path: &Path) -> Option<()> {
        let earlier = &namespace.scope;
        let file = self.file_after(path, earlier)?;
        self.logging(|_, log| {
            refuse_late_hiding(&file, earlier, log);
            Some(())
        })?;
        let own = file.scope.modules.own_names().map(|name| (name.clone(), namespace.files.len()));
        namespace.origins.extend(own);
        namespace.files.push(file.scope.clone());
        namespace.scope = file.scope;
        Some(())
    }

    /// Adds `name := expr`, where `expr` may use the module that has had that name so far.
    pub fn define(
        &mut self,
        namespace: &mut Namespace,
        name: Name,
        expr: ModuleExpr,
    ) -> Option<()> {
        namespace.origins.insert(name.text.clone(), namespace.origin(&expr)?);
        let (text, used) = (name.text.clone(), plain_use(&name));
        let definition = Definition {
            name,
            parameters: Vec::new(),
            type_parameters: Vec::new(),
            body: Body::Composed(expr),
        };
        namespace.scope = namespace.scope.with_module(definition.into(), &namespace.scope).into();
        self.module_in(namespace, &text, &used).map(drop)
    }

    /// As [`Loader::elaborate`].
    pub fn module_in(
        &mut self,
        namespace: &Namespace,
        name: &str,
        expr: &ModuleExpr,
    ) -> Option<Module> {
        if let ModuleExprKind::Use(used, _) = &expr.kind
            && let Some(defined) = namespace.definition(&used.text)
            && let Some(module) = self.ready.remove(&(defined.file, used.text.to_string()))
        {
            return Some(module);
        }
        self.elaborate_in(&namespace.scope, name, expr)
    }

    /// As [`Loader::properties`], for the `module` that `expr` gives. They see the names as these were
    /// after the last file that it comes from.
    pub fn properties_in(
        &mut self,
        file: &PropertyFile,
        selection: &Selection,
        namespace: &Namespace,
        expr: &ModuleExpr,
        module: &Module,
    ) -> Option<Vec<Property>> {
        self.properties_over(file, selection, &namespace.files[namespace.origin(expr)?], module)
    }
}

/// Mocha reads a file from the top, so above a definition the name still has its earlier meaning.
/// Here the order within a file does not count.
fn refuse_late_hiding(file: &File, earlier: &Scope, log: &mut Log) {
    let mut check = |name: &Name, old: Span, new: Span| {
        if new.file == name.span.file && new.start > name.span.start {
            let message = format!("which `{}` is meant?", name.text);
            log.add(
                Diagnostic::error(codes::DUPLICATE, message)
                    .label(name.span, "it is used here")
                    .label(new, "this file defines it only later")
                    .label(old, "Mocha would take this one, which was read before")
                    .help(
                        "move the definition up, rename it, or `reinit` before reading this file",
                    ),
            );
        }
    };
    for definition in &file.definitions {
        match &definition.body {
            Body::Composed(expr) => expr.for_each_use(&mut |name| {
                let both = earlier.modules.get(&name.text).zip(file.scope.modules.get(&name.text));
                both.into_iter().for_each(|(old, new)| check(name, old.span, new.span));
            }),
            written => {
                for name in written.own_names().0.iter().flat_map(|decl| type_names(&decl.ty)) {
                    let both = earlier.types.get(&name.text).zip(file.scope.types.get(&name.text));
                    let differing = both.into_iter().filter(|(old, new)| old.value != new.value);
                    differing.for_each(|(old, new)| check(name, old.span, new.span));
                }
            }
        }
    }
}

fn type_names(ty: &Type) -> Vec<&Name> {
    match &ty.kind {
        TypeKind::Named(name) => vec![name],
        _ => ty.parts().1.into_iter().flat_map(type_names).collect(),
    }
}
