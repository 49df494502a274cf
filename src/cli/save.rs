//! Writes a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use refine_lang::Diagnostic;

use super::guard::cannot_write;
use super::leftovers::Temporary;
use super::target::Target;

/// New contents, beside the file that they are for. Dropping this leaves that file as it was.
#[must_use]
pub struct PendingFile {
    name: PathBuf,
    /// With the path to move it to. A stream has had its contents already.
    pending: Option<(Temporary, PathBuf)>,
}

impl PendingFile {
    pub fn new(
        name: &Path,
        target: &Target,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Self, Diagnostic> {
        let fill = |file: &File| {
            let mut out = io::BufWriter::new(file);
            write(&mut out).and_then(|()| out.flush())
        };
        let pending = match target {
            Target::File(path) => beside(path, fill).map(|it| Some((it, path.clone()))),
            Target::Stream(path) => {
                File::options().write(true).open(path).and_then(|it| fill(&it)).map(|()| None)
            }
            Target::Descriptor(number) => {
                duplicate(*number).and_then(|it| fill(&it)).map(|()| None)
            }
        };
        let pending = match pending {
            // As for any result, a reader that has left changes no verdict.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => None,
            pending => pending.map_err(|error| failed(name, &error))?,
        };
        Ok(Self { name: name.to_owned(), pending })
    }

    pub fn commit(self) -> Result<(), Diagnostic> {
        let Some((draft, path)) = self.pending else { return Ok(()) };
        fs::rename(draft.path(), path).map_err(|error| failed(&self.name, &error))
    }
}

fn failed(name: &Path, error: &io::Error) -> Diagnostic {
    cannot_write(name, error).help("name a file that you may write to, on a disk with room")
}

/// A new file in the folder of `path`, with its permissions if it exists.
fn beside(path: &Path, fill: impl FnOnce(&File) -> io::Result<()>) -> io::Result<Temporary> {
    let (file, draft) = Temporary::new_in(path.parent().ok_or(io::ErrorKind::IsADirectory)?)?;
    if let Ok(old) = fs::metadata(path) {
        #[cfg(unix)]
        keep_owner(&file, &old);
        file.set_permissions(old.permissions())?;
    }
    fill(&file)?;
    // Else a crash could leave an empty file in the place of the user's.
    file.sync_all()?;
    Ok(draft)
}

/// Only root may give a file away; others may still be able to keep its group.
#[cfg(unix)]
fn keep_owner(draft: &File, old: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let keep = |owner| fchown(draft, owner, Some(old.gid()));
    keep(Some(old.uid())).or_else(|_| keep(None)).ok();
}

#[cfg(unix)]
fn duplicate(number: i32) -> io::Result<File> {
    // SAFETY: `Target::of` found it open, and the descriptors that we inherit are never closed.
    let descriptor = unsafe { std::os::fd::BorrowedFd::borrow_raw(number) };
    descriptor.try_clone_to_owned().map(File::from)
}

#[cfg(not(unix))]
fn duplicate(_: i32) -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}
