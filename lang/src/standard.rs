//! The standard library: the models of `std/`, which are part of the program.

use std::path::{Path, PathBuf};

use crate::diagnostic::suggest;

/// Where the files are said to lie, so that no report takes them for the user's.
const HOME: &str = "<refine>";

#[derive(Clone, Copy, Debug)]
pub struct StandardFile {
    /// As an `import` spells it.
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! files {
    ($($name:literal),*) => {
        [$(StandardFile { name: $name, text: include_str!(concat!("../", $name)) }),*]
    };
}

impl StandardFile {
    pub const ALL: [Self; 4] =
        files!("std/channels.rm", "std/lock.rm", "std/queue.rm", "std/register.rm");

    /// The one that an `import` of this path means, unless the user has a file there.
    pub fn named(written: &Path) -> Option<Self> {
        Self::ALL.into_iter().find(|file| written == Path::new(file.name))
    }

    /// The one whose [`StandardFile::path`] this is.
    pub fn at(path: &Path) -> Option<Self> {
        Self::named(path.strip_prefix(HOME).ok()?)
    }

    /// What diagnostics and reports call it.
    pub fn path(self) -> PathBuf {
        format!("{HOME}/{}", self.name).into()
    }

    /// A hint for an unreadable path that seems to be meant for the library.
    pub(crate) fn hint_for(written: &Path) -> Option<String> {
        let stem = written.file_stem()?.to_str()?;
        let stem_of = |file: &Self| &file.name["std/".len()..file.name.len() - ".rm".len()];
        let is_within = written.starts_with("std");
        let near = suggest(stem, Self::ALL.iter().map(stem_of)).filter(|_| is_within);
        let names = || Self::ALL.map(|file| format!("`{}`", file.name)).join(", ");
        match Self::ALL.iter().find(|file| stem_of(file) == near.unwrap_or(stem)) {
            Some(file) => Some(format!("did you mean `{}`, of the standard library?", file.name)),
            None => is_within.then(|| format!("the standard library has {}", names())),
        }
    }

    /// A hint for an unknown module that the library defines.
    pub(crate) fn hint_for_module(name: &str) -> Option<String> {
        let heading = format!("\nprocess {name}(");
        let file = Self::ALL.into_iter().find(|file| file.text.contains(&heading))?;
        Some(format!("the standard library has it: write `import \"{}\"` above", file.name))
    }
}
