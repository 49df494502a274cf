//! Writes a file whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use refine_lang::Diagnostic;

/// Replaces the file at `path`, or the one that it links to, and keeps its permissions.
pub fn save(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    save_with(path, |out| out.write_all(bytes))
}

/// The same for contents that are written piece by piece.
pub fn save_with(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Diagnostic> {
    let fill = |file: &fs::File| {
        let mut out = io::BufWriter::new(file);
        write(&mut out).and_then(|()| out.flush())
    };
    replace(path, fill).map_err(|error| {
        let message = format!("cannot write `{}`: {}", path.display(), error.kind());
        Diagnostic::error("cli::output", message)
            .help("name a file in a folder that exists and that you may write to")
    })
}

fn replace(path: &Path, fill: impl FnOnce(&fs::File) -> io::Result<()>) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A pipe or a device, such as `/dev/stdout`, cannot be swapped for another.
        return fill(&fs::File::create(path)?);
    }
    let path = if old.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    // Unlike a temporary file's, these permissions are the user's usual ones.
    let draft = tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name))?;
    if let Some(old) = old {
        #[cfg(unix)]
        keep_owner(draft.as_file(), &old);
        draft.as_file().set_permissions(old.permissions())?;
    }
    fill(draft.as_file())?;
    // Else a crash could leave an empty file in the place of the user's.
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

/// Only root may give a file away; others may still be able to keep its group.
#[cfg(unix)]
fn keep_owner(draft: &fs::File, old: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let keep = |owner| fchown(draft, owner, Some(old.gid()));
    keep(Some(old.uid())).or_else(|_| keep(None)).ok();
}
