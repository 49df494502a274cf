//! Which module `FILE` or `FILE:MODULE` means.

use std::path::Path;

use super::file::File;
use crate::diagnostic::{Diagnostic, codes};
use crate::syntax::ast::{Definition, Name};

fn listed<'a>(definitions: impl IntoIterator<Item = &'a Definition>) -> String {
    const MOST_SHOWN: usize = 20;
    let shown = |definition: &Definition| {
        let arguments = if definition.parameters.is_empty() { "" } else { "(…)" };
        format!("`{}{arguments}`", definition.name.text)
    };
    let mut names = definitions.into_iter().map(shown);
    let mut list: Vec<String> = names.by_ref().take(MOST_SHOWN).collect();
    list.extend(names.next().map(|_| "…".to_owned()));
    list.join(", ")
}

pub fn choose(file: &File, path: &Path, name: Option<&str>) -> Result<Name, Diagnostic> {
    let shown = path.display();
    let all = || file.definitions.iter().map(|definition| &**definition);
    if let Some(entry) = name.and_then(|name| file.scope.modules.get(name)) {
        return Ok(entry.value.name.clone());
    }
    if file.definitions.is_empty() {
        return Err(Diagnostic::error(codes::WHICH_MODULE, format!("`{shown}` defines no module"))
            .help("write `module Name … endmodule`, or `Name := …`"));
    }
    if let Some(name) = name {
        let message = format!("`{shown}` has no module `{name}`");
        let otherwise = format!("it has {}", listed(all()));
        let error = Diagnostic::error(codes::UNKNOWN_MODULE, message);
        return Err(error.suggesting(name, file.scope.modules.names(), otherwise));
    }
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let alike =
        all().filter(|m| m.parameters.is_empty() && m.name.text.eq_ignore_ascii_case(&stem));
    let mut candidates: Vec<&Definition> = alike.collect();
    if let Some(exact) = candidates.iter().find(|module| *module.name.text == *stem) {
        return Ok(exact.name.clone());
    }
    if candidates.is_empty() {
        candidates = file.roots();
    }
    match candidates[..] {
        [only] => return Ok(only.name.clone()),
        [] => candidates = all().collect(),
        _ => {}
    }
    let first = candidates[0];
    let arguments = if first.parameters.is_empty() { "" } else { "(…)" };
    let message = format!("which module of `{shown}` is meant? It could be {}", listed(candidates));
    Err(Diagnostic::error(codes::WHICH_MODULE, message)
        .help(format!("name one, as in `{shown}:{}{arguments}`", first.name.text)))
}
