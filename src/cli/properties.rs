//! A module together with some properties of a file.

use std::path::Path;

use refine_lang::Loader;
use refine_lang::diagnostic::Log;
use refine_lang::model::Module;
use refine_lang::property::Property;

use super::reference::Reference;

/// Without names, all properties. None if the loader has an error to tell.
pub fn load(
    loader: &mut Loader,
    reference: &Reference,
    file: &Path,
    names: &[String],
) -> Option<(Module, Vec<Property>)> {
    let module = reference.load(loader);
    let file = loader.property_file(file)?;
    let mut log = Log::default();
    let selection = log.ok(file.select(names));
    loader.keep(log);
    let module = module?;
    let properties = loader.properties(&file, &selection?, &reference.path, &module)?;
    Some((module, properties))
}
