//! The project's own files, from which the cases are made.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;

use crate::fuzz::mutate;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Model,
    Proof,
    Properties,
    Log,
}

/// A file of the project, with other contents.
#[derive(Clone)]
pub struct Case {
    pub kind: Kind,
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

/// One list for each kind, so that the rare ones get their share.
pub struct Corpus(Vec<Vec<Case>>);

pub fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn files_below(path: PathBuf, files: &mut Vec<PathBuf>) {
    match fs::read_dir(&path) {
        Ok(entries) => entries.for_each(|entry| files_below(entry.unwrap().path(), files)),
        Err(_) => files.push(path),
    }
}

fn sample(path: PathBuf) -> Option<Case> {
    let text = fs::read_to_string(&path).ok()?;
    let kind = match path.extension()?.to_str()? {
        "rm" if text.contains("\nlemma ") => Kind::Proof,
        "rm" => Kind::Model,
        "spec" => Kind::Properties,
        "json" | "jsonl" if path.parent()?.ends_with("fuzz") => Kind::Log,
        _ => return None,
    };
    Some(Case { kind, path, bytes: text.into() })
}

/// The two references have every construct.
fn manual() -> impl Iterator<Item = Case> {
    let pages = [include_str!("../../docs/language.md"), include_str!("../../docs/processes.md")];
    pages.into_iter().flat_map(|page| page.split("```rm\n").skip(1)).map(|rest| Case {
        kind: Kind::Model,
        path: project().join("docs/manual.rm"),
        bytes: rest.split("```").next().unwrap().into(),
    })
}

impl Corpus {
    pub fn gather() -> Self {
        let mut paths = Vec::new();
        for folder in ["examples", "lang/std", "src", "tests"] {
            files_below(project().join(folder), &mut paths);
        }
        paths.sort();
        let mut samples: Vec<Case> = paths.into_iter().filter_map(sample).chain(manual()).collect();
        samples.sort_by_key(|sample| sample.kind as u8);
        Self(samples.chunk_by(|a, b| a.kind == b.kind).map(<[Case]>::to_vec).collect())
    }

    pub fn case(&self, rng: &mut Rng) -> Case {
        // Models get twice their share: they have the most grammar.
        let samples = &self.0[rng.usize(..=self.0.len()) % self.0.len()];
        let [sample, donor] = [(); 2].map(|()| rng.choice(samples).unwrap());
        let [text, donor] = [sample, donor].map(|it| str::from_utf8(&it.bytes).unwrap());
        Case { bytes: mutate::hostile(text, donor, rng), ..sample.clone() }
    }
}
