//! Reads the end of a log file and splits it into entries.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use jiff::civil::DateTime;

use crate::{Error, Result};

/// The start of an entry, where `0` matches any digit.
const HEADER_PATTERN: &[u8] = b"0000-00-00 00:00:00.000 [";
const TIME_LENGTH: usize = HEADER_PATTERN.len() - 2;

/// A timestamped line and its continuation lines. The text is not redacted.
#[derive(Clone, Copy)]
pub struct LogEntry<'a>(&'a str);

/// The end of a log file. Not `Debug`, because a log may contain secrets.
pub struct LogTail {
    text: String,
    pub is_truncated: bool,
}

impl LogTail {
    /// Reads at most the last `max_size` bytes of `path`, which must be a regular file.
    pub fn read(path: &Path, max_size: u64) -> Result<Self> {
        let read_tail = || {
            let mut file = File::open(path)?;
            let size = file.metadata()?.len();
            let start = file.seek(SeekFrom::Start(size.saturating_sub(max_size)))?;
            let mut bytes = Vec::with_capacity((size - start) as usize);
            file.take(size - start).read_to_end(&mut bytes)?;
            let text = String::from_utf8(bytes)
                .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
            // In a file with line feeds, a carriage return is part of a line ending or of a progress bar.
            let text = if text.contains('\n') { text } else { text.replace('\r', "\n") };
            Ok(Self { text, is_truncated: start > 0 })
        };
        read_tail().map_err(|cause| Error::io("read", path, &cause))
    }

    /// Iterates from the last entry to the first. Omits the text before the first timestamp, which may start
    /// in the middle of a secret.
    pub fn iter_entries_reversed(&self) -> impl Iterator<Item = LogEntry<'_>> + Clone {
        iter_entries_reversed(self.as_str())
    }

    pub fn as_str(&self) -> &str {
        self.text.trim_start_matches('\u{feff}')
    }
}

pub fn iter_entries_reversed(text: &str) -> impl Iterator<Item = LogEntry<'_>> + Clone {
    let line_starts = memchr::memrchr_iter(b'\n', text.as_bytes()).map(|offset| offset + 1).chain([0]);
    line_starts
        .filter(|start| has_header(&text.as_bytes()[*start..]))
        .scan(text.len(), |end, start| Some(LogEntry(text[start..std::mem::replace(end, start)].trim_end())))
}

fn has_header(line: &[u8]) -> bool {
    let is_match =
        |(expected, byte): (&u8, &u8)| byte == expected || *expected == b'0' && byte.is_ascii_digit();
    line.len() >= HEADER_PATTERN.len() && HEADER_PATTERN.iter().zip(line).all(is_match)
}

impl<'a> LogEntry<'a> {
    pub fn as_str(self) -> &'a str {
        self.0
    }

    /// Returns the local time, or `None` if the digits are not a date.
    pub fn get_time(self) -> Option<DateTime> {
        self.0[..TIME_LENGTH].parse().ok()
    }

    /// Returns the text after the time and the level.
    pub fn get_message(self) -> &'a str {
        self.0.split_once(']').map_or("", |(_, message)| message.trim_start())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_entries_at_any_line_ending() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for ending in ["\n", "\r\n", "\r"] {
            let lines = ["a", "b"].map(|it| format!("2026-12-01 10:00:00.000 [info] {it}{ending}"));
            std::fs::write(&file, lines.concat()).unwrap();
            let tail = LogTail::read(file.path(), 1024).unwrap();
            assert_eq!(Vec::from_iter(tail.iter_entries_reversed().map(LogEntry::get_message)), ["b", "a"]);
        }
    }
}
