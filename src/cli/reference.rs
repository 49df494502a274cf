//! Module references: `FILE` or `FILE:MODULE`.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use clap::builder::{OsStringValueParser, TypedValueParser};
use refine_lang::Loader;
use refine_lang::model::Module;

#[derive(Clone, Debug)]
pub struct Reference {
    pub path: PathBuf,
    module: Option<String>,
}

impl Reference {
    pub fn parser() -> impl TypedValueParser<Value = Self> {
        OsStringValueParser::new().try_map(Self::parse)
    }

    /// The last colon starts a module's name, unless it is part of a file's.
    fn parse(text: OsString) -> Result<Self, &'static str> {
        if text.is_empty() {
            return Err("expected FILE or FILE:MODULE");
        }
        match split_at_last_colon(&text).filter(|_| !Path::new(&text).is_file()) {
            Some((_, "")) => Err("expected the name of a module after the colon"),
            Some((path, name)) if path.is_file() || looks_like_a_module(name) => {
                Ok(Self { path: path.to_owned(), module: Some(name.to_owned()) })
            }
            _ => Ok(Self { path: text.into(), module: None }),
        }
    }

    /// None if the loader has an error to tell.
    pub fn load(&self, loader: &mut Loader) -> Option<Module> {
        loader.module(&self.path, self.module.as_deref())
    }

    /// The same for a module that something is checked against.
    pub fn load_spec(&self, loader: &mut Loader) -> Option<Module> {
        self.load(loader).filter(|spec| loader.require_outputs(spec).is_some())
    }

    /// Loads an option that may be left out, which gives `Some(None)`.
    pub fn load_optional(reference: Option<&Self>, loader: &mut Loader) -> Option<Option<Module>> {
        reference.map_or(Some(None), |reference| reference.load(loader).map(Some))
    }

    pub fn load_optional_spec(spec: Option<&Self>, loader: &mut Loader) -> Option<Option<Module>> {
        spec.map_or(Some(None), |spec| spec.load_spec(loader).map(Some))
    }
}

fn split_at_last_colon(text: &OsStr) -> Option<(&Path, &str)> {
    let bytes = text.as_encoded_bytes();
    let colon = bytes.iter().rposition(|&byte| byte == b':').filter(|&colon| colon > 0)?;
    // SAFETY: the bytes come from an `OsStr`, and are cut just before an ASCII character.
    let path = unsafe { OsStr::from_encoded_bytes_unchecked(&bytes[..colon]) };
    Some((Path::new(path), str::from_utf8(&bytes[colon + 1..]).ok()?))
}

fn looks_like_a_module(name: &str) -> bool {
    let name = name.split_once('(').map_or(name, |(family, _arguments)| family);
    !name.ends_with(".rm") && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c))
}
