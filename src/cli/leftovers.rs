//! What must not outlive the process: temporary files, and a program under test.
//!
//! Destructors are not enough, since the process exits without work that does not stop in time.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::descendants::Descendants;

struct Leftovers {
    files: Vec<PathBuf>,
    program: Option<Descendants>,
}

/// Each is made while this is locked, so that none escapes [`clear_for_exit`].
static LEFTOVERS: Mutex<Leftovers> = Mutex::new(Leftovers { files: Vec::new(), program: None });

fn leftovers() -> MutexGuard<'static, Leftovers> {
    LEFTOVERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes them all. From then on, a thread that would make another waits for the exit.
pub fn clear_for_exit() {
    let mut leftovers = leftovers();
    leftovers.files.iter().for_each(|file| drop(fs::remove_file(file)));
    leftovers.program.take().inspect(|it| it.end());
    std::mem::forget(leftovers);
}

/// A file that is removed when this is dropped, unless it has been renamed.
pub struct Temporary(PathBuf);

impl Temporary {
    pub fn new_in(folder: &Path) -> io::Result<(File, Self)> {
        let mut leftovers = leftovers();
        // Unlike those of `tempfile`'s own files, these permissions are the user's usual ones.
        let made = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
        let (file, path) = made.keep()?;
        leftovers.files.push(path.clone());
        Ok((file, Self(path)))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let mut leftovers = leftovers();
        fs::remove_file(&self.0).ok();
        leftovers.files.retain(|file| *file != self.0);
    }
}

pub fn start_program(command: &mut Command) -> io::Result<Child> {
    let mut leftovers = leftovers();
    leftovers.program.get_or_insert_with(Descendants::from_now_on);
    command.spawn()
}

/// Ends it with all that it has started.
pub fn end_program() {
    let mut leftovers = leftovers();
    leftovers.program.take().inspect(|it| it.end());
}
