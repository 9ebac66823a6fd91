//! A private, size-limited file that accepts only redacted records.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use mcpdesk_core::filesystem::{create_data_directory, create_private_open_options};
use mcpdesk_core::{Error, Redacted, Result};

use crate::lock::lock_ignoring_poison;

pub(super) const FILE_NAME: &str = "mcpdesk.log";
pub(super) const ROTATED_FILE_NAME: &str = "mcpdesk.old.log";
pub(super) const MAX_FILE_SIZE: u64 = 512 * 1024;
const MAX_RECORD_CHARS: usize = 4096;

/// The log file is opened or created for each record, so the user may delete the file at any time.
pub struct LogFile {
    directory: PathBuf,
    rotation_lock: Mutex<()>,
}

impl LogFile {
    pub fn new(directory: PathBuf) -> Arc<Self> {
        Arc::new(Self { directory, rotation_lock: Mutex::default() })
    }

    /// Returns the file's path.
    pub fn create_if_missing(&self) -> Result<PathBuf> {
        self.open_file().map(|_| self.directory.join(FILE_NAME))
    }

    fn append_record(&self, record: &Redacted) -> Result<()> {
        let _guard = lock_ignoring_poison(&self.rotation_lock);
        let path = self.directory.join(FILE_NAME);
        if path.metadata().is_ok_and(|metadata| metadata.len() + record.len() as u64 > MAX_FILE_SIZE) {
            fs::rename(&path, self.directory.join(ROTATED_FILE_NAME))
                .map_err(|cause| Error::io("rotate", &path, &cause))?;
        }
        self.open_file()?.write_all(record.as_bytes()).map_err(|cause| Error::io("write", &path, &cause))
    }

    fn open_file(&self) -> Result<File> {
        create_data_directory(&self.directory)?;
        let path = self.directory.join(FILE_NAME);
        let file = create_private_open_options().create(true).append(true).open(&path);
        file.map_err(|cause| Error::io("create", &path, &cause))
    }
}

/// The subscriber passes each whole record to one `write` call, so no secret is split across calls.
impl Write for &LogFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let record = format_record(&String::from_utf8_lossy(bytes));
        if let Err(error) = self.append_record(&record) {
            write!(io::stderr(), "{}\n{record}", Redacted::from_message(error))?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Replaces control characters with spaces, and indents continuation lines, so that only a record starts at
/// the first column.
fn format_record(text: &str) -> Redacted {
    // Truncate after redacting, because the redactor may not detect a truncated token.
    let record = Redacted::from_diagnostic_text(text.trim_end()).truncate_chars(MAX_RECORD_CHARS);
    let lines = record.iter_lines().map(|line| line.reformat(|it| it.replace(char::is_control, " ").into()));
    Redacted::join([Redacted::join(lines, "\n    "), Redacted::default()], "\n")
}
