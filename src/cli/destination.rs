//! The name of a file to write, checked before any work is done.

use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};

/// A file that is there already must end in one of `extensions`, so that a slip destroys no model.
pub fn parser(extensions: &'static [&'static str]) -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(move |path: PathBuf| {
        check_place(&path)?;
        if path.is_file() && !extensions.iter().any(|it| ends_in(&path, it)) {
            Err(format!("this would overwrite a file that does not end in .{}", extensions[0]))
        } else {
            Ok(path)
        }
    })
}

/// Looks at the folder now, so that a slip shows before a long search and not after it.
pub fn check_place(path: &Path) -> Result<(), &'static str> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    if path.is_dir() {
        Err("this is a folder; name a file in it")
    } else if folder.is_some_and(|folder| !folder.is_dir()) {
        Err("its folder does not exist")
    } else {
        Ok(())
    }
}

pub fn ends_in(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
}
