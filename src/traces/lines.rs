//! The lines of a stream, in bounded memory.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use encoding_rs_io::DecodeReaderBytes;

/// A report of `refine check --json` is one line, with a whole run in it.
const LONGEST_LINE: usize = 256 << 20;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Line {
    /// Counted from 1, blank lines included.
    pub number: usize,
    pub text: String,
}

/// Decodes UTF-8, or whatever a byte-order mark says. A line ends in LF, CRLF or CR.
pub struct Lines<R> {
    reader: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    bytes: Vec<u8>,
    after_return: bool,
    line: Line,
}

impl<R: Read> Lines<R> {
    pub fn new(reader: R) -> Self {
        let reader = BufReader::with_capacity(1 << 16, DecodeReaderBytes::new(reader));
        Self { reader, bytes: Vec::new(), after_return: false, line: Line::default() }
    }

    /// The line that was read last.
    pub fn line(&self) -> &Line {
        &self.line
    }

    /// Moves to the next line that is not blank, if there is one. It waits for nothing beyond that.
    pub fn advance(&mut self) -> io::Result<bool> {
        while self.read_line()? {
            self.line.number += 1;
            self.line.text.clear();
            self.line.text.push_str(&String::from_utf8_lossy(&self.bytes));
            if !self.line.text.trim().is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The current line and all that follow, as one.
    pub fn join_the_rest(&mut self) -> io::Result<String> {
        let mut text = self.line.text.clone();
        while self.advance()? {
            text.push_str(&self.line.text);
            within_limit(text.len())?;
        }
        Ok(text)
    }

    /// Whether more than blanks have arrived after the current line.
    pub fn has_more_at_hand(&self) -> bool {
        !self.reader.buffer().trim_ascii().is_empty()
    }

    fn read_line(&mut self) -> io::Result<bool> {
        self.bytes.clear();
        loop {
            let chunk = match self.reader.fill_buf() {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                chunk => chunk?,
            };
            let Some(&first) = chunk.first() else { return Ok(!self.bytes.is_empty()) };
            if std::mem::take(&mut self.after_return) && first == b'\n' {
                self.reader.consume(1);
                continue;
            }
            let end = chunk.iter().position(|&byte| byte == b'\n' || byte == b'\r');
            let taken = end.unwrap_or(chunk.len());
            self.bytes.extend_from_slice(&chunk[..taken]);
            self.after_return = chunk.get(taken) == Some(&b'\r');
            self.reader.consume(taken + usize::from(end.is_some()));
            within_limit(self.bytes.len())?;
            if end.is_some() {
                return Ok(true);
            }
        }
    }
}

fn within_limit(bytes: usize) -> io::Result<()> {
    if bytes <= LONGEST_LINE {
        return Ok(());
    }
    let message = format!("a line is longer than {} MiB", LONGEST_LINE >> 20);
    Err(io::Error::new(ErrorKind::FileTooLarge, message))
}
