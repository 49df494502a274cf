//! Which of the properties that have been read a command checks.

use refine_lang::Diagnostic;
use refine_lang::property::{Logic, PropertyFile, Selection};
use rustc_hash::FxHashSet;

use super::command::{ScriptCommand, Verb};
use super::error;
use super::words::Word;

/// The properties that a command names or, without names, all of its kind. One of a later file
/// hides those of its name and kind before it.
pub fn select<'a>(
    files: &'a [PropertyFile],
    command: &ScriptCommand,
) -> Result<Vec<(&'a PropertyFile, Selection)>, Diagnostic> {
    let is_own = |logic: Logic| logic.is_temporal() == (command.verb == Verb::AtlCheck);
    let names = &command.arguments[1..];
    if !names.is_empty() {
        return names.iter().map(|name| named(files, name, is_own)).collect();
    }
    let (mut found, mut hidden) = (Vec::new(), FxHashSet::default());
    for file in files.iter().rev() {
        let selection = file.those(|name, logic| is_own(logic) && !hidden.contains(name));
        hidden.extend(file.names_in(&selection));
        found.extend((!selection.is_empty()).then_some((file, selection)));
    }
    if found.is_empty() {
        let error = error("no property of this kind has been read", command.span);
        return Err(error.help("`read_spec` comes first"));
    }
    found.reverse();
    Ok(found)
}

/// Mocha keeps the names of invariants and of temporal formulas apart, so the command's own kind
/// comes first.
fn named<'a>(
    files: &'a [PropertyFile],
    word: &Word,
    is_own: impl Fn(Logic) -> bool,
) -> Result<(&'a PropertyFile, Selection), Diagnostic> {
    let name = word.text()?;
    for own in [true, false] {
        for file in files.iter().rev() {
            let selection = file.named(name, |logic| is_own(logic) == own);
            let selection = selection.map_err(|error| error.label(word.span, "named here"))?;
            if !selection.is_empty() {
                return Ok((file, selection));
            }
        }
    }
    let known = files.iter().flat_map(PropertyFile::names);
    let error = error(format!("no property `{name}` has been read"), word.span);
    Err(error.suggesting(name, known, "`read_spec` comes first"))
}
