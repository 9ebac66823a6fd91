use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::error::FileError;
use super::{CONFIG_LIMIT, read_file};
use crate::Result;

/// The decoded text of a file, and the encoding needed to reproduce its bytes.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct FileContents {
    pub text: String,
    pub encoding: TextEncoding,
}

/// Cursor reads only UTF-8. PowerShell writes UTF-16, which a lint fix converts to UTF-8 and an undo
/// restores.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TextEncoding {
    #[default]
    Utf8,
    Utf16Le,
    Utf16Be,
}

impl FileContents {
    pub fn read(path: &Path) -> Result<Option<Self>> {
        read_file(path, CONFIG_LIMIT)?.map(|bytes| Self::decode(path, bytes)).transpose()
    }

    pub fn decode(path: &Path, bytes: Vec<u8>) -> Result<Self> {
        let utf16 = |encoding, unit: fn([u8; 2]) -> u16| {
            let (pairs, []) = bytes[2..].as_chunks::<2>() else { return None };
            let text = String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>()).ok()?;
            Some(Self { text, encoding })
        };
        let converted = match bytes[..] {
            [0xff, 0xfe, ..] => utf16(TextEncoding::Utf16Le, u16::from_le_bytes),
            [0xfe, 0xff, ..] => utf16(TextEncoding::Utf16Be, u16::from_be_bytes),
            _ => None,
        };
        converted.map_or_else(|| String::from_utf8(bytes).map(Self::from), Ok).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = memchr::memchr_iter(b'\n', valid).count() + 1;
            FileError::NotUtf8 { path: path.into(), line }.into()
        })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let units = std::iter::once(0xfeff).chain(self.text.encode_utf16());
        match self.encoding {
            TextEncoding::Utf8 => self.text.clone().into_bytes(),
            TextEncoding::Utf16Le => units.flat_map(u16::to_le_bytes).collect(),
            TextEncoding::Utf16Be => units.flat_map(u16::to_be_bytes).collect(),
        }
    }
}

impl From<String> for FileContents {
    fn from(text: String) -> Self {
        Self { text, encoding: TextEncoding::Utf8 }
    }
}

/// The contents of `path` before and after a change. `None` means that the file does not exist.
#[derive(Clone)]
pub struct FileChange {
    pub path: PathBuf,
    pub before: Option<FileContents>,
    pub after: Option<FileContents>,
}

impl FileChange {
    pub fn get_before_and_after_text(&self) -> [&str; 2] {
        [&self.before, &self.after].map(|side| side.as_ref().map_or("", |contents| &contents.text))
    }
}
