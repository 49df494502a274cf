//! Which file of a crate takes what from which, read off the text. Test modules are left out.
//!
//! A file goes by the path of its module, such as `mdd::space`. That of `lib.rs` is empty.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

const TYPES: [&str; 4] = ["struct", "enum", "trait", "type"];
const OTHER_ITEMS: [&str; 4] = ["fn", "const", "static", "mod"];

pub struct Crate(BTreeMap<String, File>);

#[derive(Default)]
struct File {
    /// The modules that it declares, and that have files of their own.
    children: Vec<String>,
    items: BTreeSet<String>,
    visible_types: Vec<String>,
    /// What each name that a `use` brings in stands for.
    aliases: BTreeMap<String, Vec<String>>,
    /// The paths in its code and its imports. A re-export is none, unless its code uses that.
    paths: Vec<Vec<String>>,
}

impl Crate {
    pub fn read(folder: &Path) -> Self {
        Self::new(&|module| {
            let stem =
                folder.join(if module.is_empty() { "lib" } else { module }.replace("::", "/"));
            (fs::read_to_string(stem.with_extension("rs")))
                .or_else(|_| fs::read_to_string(stem.join("mod.rs")))
                .unwrap_or_else(|error| panic!("{}: {error}", stem.display()))
        })
    }

    pub fn new(text_of: &dyn Fn(&str) -> String) -> Self {
        let (mut files, mut pending) = (BTreeMap::new(), vec![String::new()]);
        while let Some(module) = pending.pop() {
            let file = File::new(&without_tests(&tokens(&text_of(&module))));
            pending.extend(file.children.iter().map(|name| child(&module, name)));
            files.insert(module, file);
        }
        Self(files)
    }

    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The types of a file that are not private to it.
    pub fn visible_types(&self, file: &str) -> impl Iterator<Item = &str> {
        self.0[file].visible_types.iter().map(String::as_str)
    }

    /// The other files that define something that this one names, each with those names.
    pub fn imports(&self, file: &str) -> BTreeMap<&str, BTreeSet<String>> {
        let mut imports: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
        for (home, name) in self.0[file].paths.iter().filter_map(|path| self.resolve(file, path)) {
            imports.entry(home).or_default().insert(name);
        }
        imports.remove(file);
        imports
    }

    /// The file that defines the item at `path`, with the item. None for a module or another crate.
    fn resolve(&self, module: &str, path: &[String]) -> Option<(&str, String)> {
        let ((module, file), (first, rest)) = (self.0.get_key_value(module)?, path.split_first()?);
        let is_item = file.items.contains(first);
        match first.as_str() {
            "crate" => self.resolve("", rest),
            "self" => self.resolve(module, rest),
            "super" => self.resolve(module.rsplit_once("::").map_or("", |it| it.0), rest),
            _ if file.children.contains(first) && !rest.is_empty() => {
                self.resolve(&child(module, first), rest)
            }
            _ if is_item || first == "*" => Some((module, first.clone())),
            _ => {
                // In `use std::fmt::{self}` or `use name::name` a name does not stand for itself.
                let target = file.aliases.get(first).filter(|target| {
                    target[0] != *first || rest.is_empty() && file.children.contains(first)
                })?;
                self.resolve(module, &[target, rest].concat())
            }
        }
    }
}

impl File {
    fn new(tokens: &[&str]) -> Self {
        let (mut file, mut depth, mut is_public) = (Self::default(), 0, false);
        let (mut rest, mut bare_names) = (tokens, BTreeSet::new());
        while let [token, after @ ..] = rest {
            let from = std::mem::replace(&mut rest, after);
            match (*token, after) {
                ("pub", _) => is_public = true,
                ("{" | "}" | ";", _) => {
                    depth += i32::from(*token == "{") - i32::from(*token == "}");
                    is_public = false;
                }
                ("use", [next, ..]) if *next != "<" => rest = file.use_tree(after, &[], is_public),
                ("mod", [name, ";", ..]) => {
                    file.children.push((*name).to_owned());
                    rest = &after[1..];
                }
                (kind, [name, ..]) if depth == 0 && TYPES.contains(&kind) => {
                    file.items.insert((*name).to_owned());
                    file.visible_types.extend(is_public.then(|| (*name).to_owned()));
                }
                (kind, [name, ..]) if depth == 0 && OTHER_ITEMS.contains(&kind) => {
                    file.items.insert((*name).to_owned());
                }
                (_, ["::", ..]) if token.starts_with(is_in_word) => {
                    let path;
                    (path, rest) = split_path(from);
                    file.paths.push(path);
                }
                (name, _) => drop(bare_names.insert(name)),
            }
        }
        let used = file.aliases.iter().filter(|(name, _)| bare_names.contains(name.as_str()));
        file.paths.extend(used.map(|(_, path)| path.clone()));
        file
    }

    /// Takes in one tree of a `use`, and gives the tokens after it.
    fn use_tree<'a>(
        &mut self,
        tokens: &'a [&'a str],
        prefix: &[String],
        is_public: bool,
    ) -> &'a [&'a str] {
        let (own, mut rest) = split_path(tokens);
        let mut path = [prefix, &own].concat();
        if rest[0] == "{" {
            while rest[0] != "}" {
                rest = if rest[1] == "}" {
                    &rest[1..]
                } else {
                    self.use_tree(&rest[1..], &path, is_public)
                };
            }
            return &rest[1..];
        }
        path.pop_if(|last| last == "self");
        let mut name = path[path.len() - 1].clone();
        if let ["as", alias, after @ ..] = rest {
            (name, rest) = ((*alias).to_owned(), after);
        }
        self.paths.extend((!is_public).then(|| path.clone()));
        self.aliases.insert(name, path);
        rest
    }
}

fn child(module: &str, name: &str) -> String {
    if module.is_empty() { name.to_owned() } else { format!("{module}::{name}") }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The names of the path that the tokens start with, and what follows it.
fn split_path<'a>(mut tokens: &'a [&'a str]) -> (Vec<String>, &'a [&'a str]) {
    let mut path = Vec::new();
    while let [name, rest @ ..] = tokens
        && (name.starts_with(is_in_word) || *name == "*")
    {
        path.push((*name).to_owned());
        let ["::", rest @ ..] = rest else { return (path, rest) };
        tokens = rest;
    }
    (path, tokens)
}

/// Words, `::` and single signs, without comments and literal text.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let through =
            |end: &str, from: usize| text[from..].find(end).map(|at| from + at + end.len());
        let rest = &text[first.len_utf8()..];
        let hashes = &rest[..rest.len() - rest.trim_start_matches('#').len()];
        let skipped = match first {
            '/' if rest.starts_with('/') => through("\n", 0).or(Some(text.len())),
            'r' if rest[hashes.len()..].starts_with('"') => {
                through(&format!("\"{hashes}"), hashes.len() + 2)
            }
            '"' => {
                let mut is_escaped = false;
                let is_end = |c| {
                    !std::mem::replace(&mut is_escaped, false) && {
                        is_escaped = c == '\\';
                        c == '"'
                    }
                };
                rest.find(is_end).map(|at| at + 2)
            }
            '\'' if rest.starts_with('\\') => through("'", 3),
            '\'' if rest.chars().nth(1) == Some('\'') => through("'", 1),
            _ => first.is_whitespace().then_some(first.len_utf8()),
        };
        let length = match first {
            ':' if rest.starts_with(':') => 2,
            _ if is_in_word(first) => text.find(|c| !is_in_word(c)).unwrap_or(text.len()),
            _ => first.len_utf8(),
        };
        tokens.extend(skipped.is_none().then(|| &text[..length]));
        text = &text[skipped.unwrap_or(length)..];
    }
    tokens
}

/// Drops each item under `#[cfg(test)]` or `#[cfg(all(test, …))]`.
fn without_tests<'a>(mut tokens: &[&'a str]) -> Vec<&'a str> {
    let mut kept = Vec::new();
    while let [token, rest @ ..] = tokens {
        if let ["[", "cfg", "(", "test", ..] | ["[", "cfg", "(", "all", "(", "test", ..] = rest {
            let mut depth = 0;
            let end = rest.iter().position(|token| {
                depth += i32::from(*token == "{") - i32::from(*token == "}");
                depth == 0 && ["}", ";"].contains(token)
            });
            tokens = &rest[end.unwrap() + 1..];
        } else {
            kept.push(*token);
            tokens = rest;
        }
    }
    kept
}
