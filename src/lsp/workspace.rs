//! The files as the editor sees them: its buffers first, and then the disk.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::Uri;
use refine_lang::StandardFile;
use refine_lang::sketch::FileKind;
use refine_lang::source::Sources;
use rustc_hash::{FxHashMap, FxHashSet};

use super::document::Document;
use super::uri;

pub type ReadFile = fn(&Path) -> io::Result<Vec<u8>>;

/// Cloning is cheap, and gives a snapshot.
#[derive(Clone)]
pub struct Workspace {
    /// By the text of their URIs, each with the [`identity`] of its file.
    open: FxHashMap<String, (PathBuf, Arc<Document>)>,
    read: ReadFile,
    /// How often the editor has said that the disk has changed.
    pub disk_changes: u64,
}

/// The same for all spellings of a path, even if the file is yet to be saved.
fn identity(path: &Path) -> PathBuf {
    let in_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_folder).unwrap_or_else(|| path.to_owned())
}

impl Workspace {
    pub fn new(read: ReadFile) -> Self {
        Self { open: FxHashMap::default(), read, disk_changes: 0 }
    }

    pub fn put(&mut self, document: Document) {
        self.open.insert(document.uri.to_string(), (identity(&document.path), document.into()));
    }

    pub fn close(&mut self, uri: &Uri) {
        self.open.remove(uri.as_str());
    }

    pub fn get(&self, uri: &Uri) -> Option<&Arc<Document>> {
        self.open.get(uri.as_str()).map(|(_, document)| document)
    }

    pub fn documents(&self) -> impl Iterator<Item = &Arc<Document>> {
        self.open.values().map(|(_, document)| document)
    }

    pub fn buffer(&self, path: &Path) -> Option<&Arc<Document>> {
        self.documents().find(|document| document.path == path).or_else(|| {
            let wanted = identity(path);
            self.open.values().find(|(file, _)| *file == wanted).map(|(_, document)| document)
        })
    }

    /// Reads regular files only: a pipe could block, or be the editor's own stream.
    pub fn saved(&self, path: &Path) -> io::Result<Vec<u8>> {
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("it is no regular file"));
        }
        (self.read)(path)
    }

    pub fn load(&self, path: &Path) -> Option<Arc<Document>> {
        if let Some(buffer) = self.buffer(path) {
            return Some(buffer.clone());
        }
        if let Some(file) = StandardFile::at(path) {
            return Some(Document::standard(file)?.into());
        }
        let mut sources = Sources::default();
        let file = sources.add("", &self.saved(path).ok()?);
        // An editor would take a path with `..` for another file.
        let has_detour = path.components().any(|part| part == std::path::Component::ParentDir);
        let uri = uri::from_path(&if has_detour { identity(path) } else { path.to_owned() })?;
        Some(Document::new(uri, None, sources.text(file).to_string()).into())
    }

    /// The document, and then all those whose names it may use.
    pub fn within_reach(&self, document: &Arc<Document>) -> Vec<Arc<Document>> {
        let mut found = vec![document.clone()];
        let mut seen = FxHashSet::from_iter([identity(&document.path)]);
        let mut done = 0;
        while let Some(next) = found.get(done) {
            let paths = match next.kind() {
                FileKind::Model => {
                    next.outline().imports.iter().map(|it| imported(next, it)).collect()
                }
                FileKind::Properties => models_beside(&next.path),
            };
            let fresh = paths.iter().filter(|path| seen.insert(identity(path)));
            found.extend(fresh.filter_map(|path| self.load(path)));
            done += 1;
        }
        found
    }
}

/// The file that a text in quotes names.
pub fn imported(document: &Document, quoted: &std::ops::Range<usize>) -> PathBuf {
    let written = Path::new(document.slice(quoted).trim_matches('"'));
    let own = document.path.with_file_name(written);
    StandardFile::named(written).filter(|_| !own.exists()).map_or(own, StandardFile::path)
}

/// A property file names no model. It is taken to be about its namesake, or else its neighbours.
fn models_beside(properties: &Path) -> Vec<PathBuf> {
    let namesake = properties.with_extension("rm");
    if namesake.is_file() {
        return vec![namesake];
    }
    let entries = properties.parent().and_then(|folder| folder.read_dir().ok());
    let mut paths: Vec<PathBuf> =
        entries.into_iter().flatten().flatten().map(|it| it.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "rm"));
    paths.sort();
    paths
}
