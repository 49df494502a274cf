//! What the name of an output leads to, once its links are followed.

use std::fs::{self, FileType};
use std::io::{self, ErrorKind};
use std::path::{self, Path, PathBuf};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// A regular file, or a name that is still free. The path has no links.
    File(PathBuf),
    /// A pipe or a character device, which is written to and never replaced.
    Stream(PathBuf),
    /// An open descriptor, as `/dev/stdout` names one. To open its file anew, or to replace it,
    /// would lose what a shell's `>>` means to keep.
    Descriptor(i32),
}

impl Target {
    pub const STDOUT: Self = Self::Descriptor(1);

    pub fn of(name: &Path) -> io::Result<Self> {
        let is_folder = || io::Error::other("this is a folder; name a file in it");
        if name.to_string_lossy().ends_with(path::is_separator) {
            return Err(is_folder());
        }
        let descriptors = fs::canonicalize("/dev/fd").ok();
        let mut path = path::absolute(name)?;
        for _ in 0..MOST_LINKS {
            let (folder, last) = path.parent().zip(path.file_name()).ok_or_else(is_folder)?;
            if !folder.is_dir() {
                return Err(io::Error::other("its folder does not exist"));
            }
            let folder = fs::canonicalize(folder)?;
            let (number, here) = (last.to_string_lossy().parse(), folder.join(last));
            let kind = match fs::symlink_metadata(&here) {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::File(here)),
                found => found?.file_type(),
            };
            match number {
                Ok(number) if Some(&folder) == descriptors.as_ref() => {
                    return Ok(Self::Descriptor(number));
                }
                _ if kind.is_symlink() => path = folder.join(fs::read_link(&here)?),
                _ if kind.is_file() => return Ok(Self::File(here)),
                _ if kind.is_dir() => return Err(is_folder()),
                _ if is_stream(kind) => return Ok(Self::Stream(here)),
                _ => return Err(io::Error::other("it is a disk or a socket")),
            }
        }
        Err(io::Error::other("its links lead in a circle"))
    }
}

#[cfg(unix)]
fn is_stream(kind: FileType) -> bool {
    use std::os::unix::fs::FileTypeExt;
    kind.is_fifo() || kind.is_char_device()
}

#[cfg(not(unix))]
fn is_stream(_: FileType) -> bool {
    true
}
