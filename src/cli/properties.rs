//! A module together with some properties of a file.

use std::path::Path;

use refine_lang::Loader;
use refine_lang::diagnostic::Log;
use refine_lang::model::Module;
use refine_lang::property::Property;

use super::reference::Reference;

/// The module is composed with its environment, if it has one. Without names, all properties.
/// None if the loader has an error to tell.
pub fn load(
    loader: &mut Loader,
    (reference, environment): (&Reference, Option<&Reference>),
    file: &Path,
    names: &[String],
) -> Option<(Module, Vec<Property>)> {
    let module = reference.load(loader).zip(Reference::load_optional(environment, loader));
    let file = loader.property_file(file)?;
    let mut log = Log::default();
    let selection = log.ok(file.select(names));
    let module = module.and_then(|(module, environment)| match environment {
        Some(environment) => log.ok(refine_lang::compose(&module, &environment)),
        None => Some(module),
    });
    loader.keep(log);
    let module = module?;
    let properties = loader.properties(&file, &selection?, &reference.path, &module)?;
    Some((module, properties))
}
