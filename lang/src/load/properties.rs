//! Loading property files.

use std::path::Path;
use std::rc::Rc;

use super::Loader;
use crate::check::{Constant, Context, Env, Scope};
use crate::model::Module;
use crate::property::{Property, PropertyFile, Selection, check_properties, parse_file};
use crate::source::FileId;
use crate::syntax::ast::{Item, Name};

impl Loader {
    /// Reads a file that is no model into the sources. `purpose` is the hint if that fails.
    pub fn text(&mut self, path: &Path, purpose: &str) -> Option<FileId> {
        let bytes = self.read(path, None).map_err(|error| error.help(purpose));
        let bytes = self.logging(|_, log| log.ok(bytes));
        self.saw_all_defines &= bytes.is_some();
        Some(self.sources.add(&path.display().to_string(), &bytes?))
    }

    /// Reads and parses a property file. Gives nothing after an error.
    pub fn property_file(&mut self, path: &Path) -> Option<PropertyFile> {
        let id = self.text(path, "this is to hold the properties")?;
        let file = self.logging(|loader, log| {
            let tokens = loader.tokens(id, log)?;
            parse_file(loader.sources.name(id), &tokens, log)
        });
        self.saw_all_defines &= file.is_some();
        file
    }

    /// The selected properties, about a module of the file at `model`, whose constants, types and
    /// `def`s they may use. Gives nothing after an error.
    pub fn properties(
        &mut self,
        file: &PropertyFile,
        selection: &Selection,
        model: &Path,
        module: &Module,
    ) -> Option<Vec<Property>> {
        let model = self.file(model, None)?;
        self.properties_over(file, selection, &model.scope, module)
    }

    pub(super) fn properties_over(
        &mut self,
        file: &PropertyFile,
        selection: &Selection,
        model: &Rc<Scope>,
        module: &Module,
    ) -> Option<Vec<Property>> {
        let mut context = Context { property_file: Some(file.id), ..Context::new(self.dialect) };
        let scope = self.property_scope(file, model, module, &mut context);
        self.saw_all_defines &= scope.is_some();
        let properties =
            scope.map(|scope| check_properties(file, selection, module, &scope, &mut context));
        let properties = properties.filter(|_| context.log.errors() == 0);
        self.keep(context.log);
        properties
    }

    /// The names of the modules that a file defines or imports. Gives nothing after an error.
    pub fn module_names(&mut self, path: &Path) -> Option<Vec<String>> {
        Some(self.file(path, None)?.scope.modules.names().map(str::to_owned).collect())
    }

    fn property_scope(
        &mut self,
        file: &PropertyFile,
        model: &Rc<Scope>,
        module: &Module,
        context: &mut Context,
    ) -> Option<Scope> {
        let mut scope = Scope { is_of_properties: true, ..Scope::default() };
        scope.import(model, &mut context.log);
        for (text, value) in [("TRUE", true), ("FALSE", false)] {
            if scope.constants.get(text).is_none() {
                let name = Name { text: text.into(), span: module.span() };
                scope.constants.define(&name, Constant::Truth(value), &mut context.log);
            }
        }
        for item in &file.definitions {
            match item {
                Item::Const(name, value) => {
                    let value = self.constant(name, value.clone(), &scope, context)?;
                    scope.constants.define(name, value, &mut context.log);
                }
                Item::Type(name, ty) => {
                    let ty = context.constants().ty(ty, Env::of(&scope));
                    scope.define_type(name, context.log.ok(ty)?, &mut context.log);
                }
                Item::Macro(def) => scope.macros.define(&def.name, def.clone(), &mut context.log),
                _ => unreachable!("a property file has no other items"),
            }
        }
        Some(scope)
    }
}
