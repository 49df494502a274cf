//! Between `file:` URIs and paths.

use std::path::{Path, PathBuf};

use lsp_types::Uri;
use percent_encoding::{
    AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode, percent_encode_byte,
};

const RESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// For a text that is no URI as it stands, the same with what RFC 3986 forbids in a path escaped.
pub fn escaped(text: &str) -> Option<String> {
    text.parse::<Uri>().err()?;
    let mut escaped = String::new();
    for (at, byte) in text.bytes().enumerate() {
        let digits = text.as_bytes().get(at + 1..at + 3);
        let is_escape =
            byte == b'%' && digits.is_some_and(|it| it.iter().all(u8::is_ascii_hexdigit));
        if is_escape || byte.is_ascii_alphanumeric() || b"/:@-._~!$&'()*+,;=".contains(&byte) {
            escaped.push(byte.into());
        } else {
            escaped.push_str(percent_encode_byte(byte));
        }
    }
    Some(escaped)
}

/// A buffer that is no file, such as `untitled:1`, has its URI for a path.
pub fn to_path(uri: &Uri) -> PathBuf {
    if !uri.scheme().is_some_and(|scheme| scheme.eq_lowercase("file")) {
        return uri.as_str().into();
    }
    let host =
        uri.authority().map(|it| it.as_str()).filter(|host| !["", "localhost"].contains(host));
    let share = host.map_or(String::new(), |host| format!("//{host}"));
    native(percent_decode_str(&(share + uri.path().as_str())).collect())
}

#[cfg(unix)]
fn native(bytes: Vec<u8>) -> PathBuf {
    <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes).into()
}

/// In a URI a slash stands before the drive's letter.
#[cfg(not(unix))]
fn native(bytes: Vec<u8>) -> PathBuf {
    let start = usize::from(bytes.get(2) == Some(&b':'));
    String::from_utf8_lossy(&bytes[start..]).into_owned().into()
}

pub fn from_path(path: &Path) -> Option<Uri> {
    let path = std::path::absolute(path).ok()?;
    let mut bytes = path.into_os_string().into_encoded_bytes();
    if cfg!(windows) {
        bytes.iter_mut().filter(|byte| **byte == b'\\').for_each(|byte| *byte = b'/');
    }
    let lead = match bytes[..] {
        [b'/', b'/', ..] => "",
        [b'/', ..] => "//",
        _ => "///",
    };
    format!("file:{lead}{}", percent_encode(&bytes, RESERVED)).parse().ok()
}
