//! The record file format: one JSON line for the header, then one for the body.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use aho_corasick::AhoCorasick;
use serde::{Deserialize, Deserializer, Serialize};

use super::encryption::Ciphertext;
use super::relocation::{Relocation, StoredServerId, to_stored_relocations};
use crate::filesystem::{FileChange, FileContents, TextEncoding, get_file_stamp, native_paths};
use crate::jsonc::escape_json_string;
use crate::secrets::store::{PendingSecret, SecretValues};
use crate::secrets::{ExposeSecret, SecretId, StoredSecret, scan};

/// The title prefix of a restore record. In records from older releases, only this prefix identifies a
/// restore.
pub const RESTORE_PREFIX: &str = "Restore to before \"";

#[derive(Clone, Serialize, Deserialize)]
pub struct RecordHeader {
    pub title: String,
    /// An RFC 3339 timestamp.
    pub time: String,
    #[serde(with = "native_paths")]
    pub paths: Vec<PathBuf>,
    /// The files that reference the replaced secret, or the provided values.
    #[serde(default, skip_serializing_if = "Vec::is_empty", with = "native_paths")]
    pub users: Vec<PathBuf>,
    /// For a change across projects, the one directory from which it was made: the open project, or else the
    /// home directory.
    #[serde(default, skip_serializing_if = "Vec::is_empty", with = "native_paths")]
    pub(super) origin: Vec<PathBuf>,
    /// The id of the record that this undo reverted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undoes: Option<u64>,
    /// The ids of the records that this restore reverted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub restores: Vec<u64>,
    /// The first file's size and modification time before the change. Crash recovery uses them to detect
    /// whether the file was written.
    stamp: Option<(u64, SystemTime)>,
}

#[derive(Serialize, Deserialize)]
pub struct RecordBody {
    /// One element per path in `RecordHeader::paths`.
    files: Vec<FileVersions>,
    #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "deserialize_replacements")]
    pub replaced: Vec<SecretReplacement>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) relocations: Vec<Relocation<StoredServerId>>,
    /// The ciphertexts of the secrets in `files` that have no other stored copy.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub encrypted: BTreeMap<SecretId, Ciphertext>,
    /// The env file variables that became unused through this change. A server entry references only the env
    /// file, not individual variables.
    #[serde(default, skip_serializing_if = "Vec::is_empty", rename = "unusedLines")]
    pub unused_lines: Vec<StoredSecret>,
    /// The values that a set-up provided. They are in no config file.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub provided: Vec<ProvidedValue>,
    /// The provided values that this undo or restore removed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<ProvidedValue>,
}

/// A value that was missing before a change.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ProvidedValue {
    /// `key` identifies the project in `SecretIndex::bindings`.
    Binding {
        key: String,
        name: String,
        secret: SecretId,
    },
    Variable {
        name: String,
        secret: SecretId,
    },
    /// The value of a reference that a file already had.
    Reference {
        secret: SecretId,
        was_indexed: bool,
        /// The copy that the removal of the value stored.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        backup: Option<SecretId>,
    },
    /// `hash` covers `salt` and the text of the new file.
    EnvFile {
        path: PathBuf,
        salt: SecretId,
        hash: String,
    },
}

/// The replacement of the value of `secret`. The old value is stored under the id `previous`.
#[derive(Clone, Serialize, Deserialize)]
pub struct SecretReplacement {
    pub secret: SecretId,
    pub previous: SecretId,
}

/// Accepts an array, or the single object that release 1 wrote.
fn deserialize_replacements<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<SecretReplacement>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Replacements {
        Many(Vec<SecretReplacement>),
        One(SecretReplacement),
    }
    Ok(match Replacements::deserialize(input)? {
        Replacements::Many(all) => all,
        Replacements::One(only) => vec![only],
    })
}

/// Both versions of a file. Their common leading and trailing lines are stored once.
#[derive(Serialize, Deserialize)]
struct FileVersions {
    start: Vec<TextSegment>,
    before: Option<(Vec<TextSegment>, TextEncoding)>,
    after: Option<(Vec<TextSegment>, TextEncoding)>,
    end: Vec<TextSegment>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
enum TextSegment {
    Text(String),
    /// A secret that was replaced with its id. If `escaped` is true, the text contained the JSON-escaped
    /// value.
    Secret {
        secret: SecretId,
        escaped: bool,
    },
}

/// Replaces secret values in record text with their ids.
pub struct SecretScrubber {
    searcher: AhoCorasick,
    segments: Vec<TextSegment>,
    ciphertexts: BTreeMap<SecretId, Ciphertext>,
}

impl RecordHeader {
    /// `reverted` is the id of the record that an undo reverts, or the earliest that a restore reverts.
    pub fn new(title: &str, files: &[FileChange], users: Vec<PathBuf>, reverted: Option<u64>) -> Self {
        let paths: Vec<_> = files.iter().map(|file| file.path.clone()).collect();
        let time = format!("{:.0}", jiff::Timestamp::now());
        let is_restore = title.starts_with(RESTORE_PREFIX);
        let (undoes, restores) =
            if is_restore { (None, Vec::from_iter(reverted)) } else { (reverted, Vec::new()) };
        Self {
            title: title.into(),
            time,
            stamp: paths.first().and_then(|path| get_file_stamp(path).ok()),
            paths,
            users,
            origin: Vec::new(),
            undoes,
            restores,
        }
    }

    /// Returns the earliest record id that a restore reverted, or 0 for a record from an older release, which
    /// stored only the title.
    pub(super) fn get_restored_id(&self) -> Option<u64> {
        self.restores.first().copied().or(self.title.starts_with(RESTORE_PREFIX).then_some(0))
    }

    /// Returns the first word of the title, or of the innermost title that an undo or a restore quotes.
    pub(super) fn get_original_verb(&self) -> Option<&str> {
        let mut title = self.title.as_str();
        while let Some(quoted) = title.strip_prefix("Undo \"").or(title.strip_prefix(RESTORE_PREFIX)) {
            title = quoted;
        }
        title.split(' ').next()
    }

    pub(super) fn is_applied(&self) -> bool {
        self.paths.first().is_none_or(|path| get_file_stamp(path).ok() != self.stamp)
    }

    /// Returns the modification time that `path` had before the change. Only the first file has one.
    pub fn get_previous_modified_time(&self, path: &Path) -> Option<SystemTime> {
        self.stamp.filter(|_| self.paths.first().is_some_and(|it| it == path)).map(|(_, time)| time)
    }

    pub fn format_local_time(&self) -> String {
        let local =
            self.time.parse().map(|time| jiff::ZonedDateTime::new(time, jiff::tz::TimeZone::system()));
        local.map_or_else(|_| self.time.clone(), |local| local.strftime("%F %R").to_string())
    }
}

impl RecordBody {
    pub fn new(files: &[FileChange], replaced: Vec<SecretReplacement>, relocations: Vec<Relocation>) -> Self {
        Self {
            files: files.iter().map(FileVersions::from_change).collect(),
            replaced,
            relocations: to_stored_relocations(relocations, files),
            encrypted: BTreeMap::new(),
            unused_lines: Vec::new(),
            provided: Vec::new(),
            removed: Vec::new(),
        }
    }

    pub fn has_provided_values(&self) -> bool {
        !self.provided.is_empty() || !self.removed.is_empty()
    }

    /// Reconstructs the file changes. A secret missing from `values` is rendered as its reference.
    pub fn reconstruct_files(&self, header: &RecordHeader, values: &SecretValues) -> Vec<FileChange> {
        let change = |(file, path): (&FileVersions, &PathBuf)| {
            let version = |middle: &Option<(Vec<TextSegment>, TextEncoding)>| {
                let (middle, encoding) = middle.as_ref()?;
                let text = file
                    .start
                    .iter()
                    .chain(middle)
                    .chain(&file.end)
                    .map(|segment| segment.render_text(values))
                    .collect();
                Some(FileContents { text, encoding: *encoding })
            };
            FileChange { path: path.clone(), before: version(&file.before), after: version(&file.after) }
        };
        self.files.iter().zip(&header.paths).map(change).collect()
    }

    /// Returns the ids of the secrets needed to undo this change.
    pub fn collect_secret_ids(&self) -> BTreeSet<SecretId> {
        let ids = self.files.iter().flat_map(FileVersions::list_secrets);
        ids.chain(self.replaced.iter().map(|it| &it.previous)).cloned().collect()
    }

    /// Returns, for each header path, the secrets that the file contained before or after the change.
    pub(super) fn list_secrets_by_file(&self) -> impl Iterator<Item = BTreeSet<SecretId>> {
        self.files.iter().map(|file| file.list_secrets().cloned().collect())
    }

    /// Replaces the values that `scrubber` matches with their ids. Returns whether any matched.
    pub fn scrub_secrets(&mut self, scrubber: &SecretScrubber) -> bool {
        let mut found = false;
        for FileVersions { start, before, after, end } in &mut self.files {
            for segments in [start, end].into_iter().chain(before.iter_mut().chain(after).map(|it| &mut it.0))
            {
                let count = segments.len();
                *segments = segments.drain(..).flat_map(|segment| scrubber.split_segment(segment)).collect();
                found |= segments.len() != count;
            }
        }
        if found {
            let ciphertexts = self.collect_secret_ids().into_iter().filter_map(|id| {
                let ciphertext = scrubber.ciphertexts.get(&id)?.clone();
                Some((id, ciphertext))
            });
            self.encrypted.extend(ciphertexts);
        }
        found
    }
}

impl FileVersions {
    fn list_secrets(&self) -> impl Iterator<Item = &SecretId> {
        let middles = self.before.iter().chain(&self.after).flat_map(|it| &it.0);
        let segments = self.start.iter().chain(&self.end).chain(middles);
        segments.filter_map(|segment| {
            if let TextSegment::Secret { secret, .. } = segment { Some(secret) } else { None }
        })
    }

    fn from_change(file: &FileChange) -> Self {
        let [before, after] = file.get_before_and_after_text();
        // Compares whole lines, so that no secret is split across segments.
        let count_common_bytes = |lines: &mut dyn Iterator<Item = (&str, &str)>| {
            lines.take_while(|(a, b)| a == b).map(|it| it.0.len()).sum()
        };
        let start: usize =
            count_common_bytes(&mut before.split_inclusive('\n').zip(after.split_inclusive('\n')));
        let [before_rest, after_rest] = [before, after].map(|text| text[start..].split_inclusive('\n').rev());
        let end: usize = count_common_bytes(&mut before_rest.zip(after_rest));
        let segments = |text: &str| vec![TextSegment::Text(text.into())];
        let middle = |it: &FileContents| (segments(&it.text[start..it.text.len() - end]), it.encoding);
        Self {
            start: segments(&before[..start]),
            before: file.before.as_ref().map(middle),
            after: file.after.as_ref().map(middle),
            end: segments(&before[before.len() - end..]),
        }
    }
}

impl TextSegment {
    fn render_text(&self, values: &SecretValues) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Secret { secret, escaped } => match values.get(secret).map(ExposeSecret::expose_secret) {
                Some(value) if *escaped => escape_json_string(value),
                Some(value) => value.into(),
                None => secret.to_reference(),
            },
        }
    }
}

impl SecretScrubber {
    pub fn new(pending_secrets: &[PendingSecret], known: &SecretValues) -> Option<Self> {
        let (mut needles, mut segments) = (Vec::new(), Vec::new());
        let new_values = pending_secrets.iter().map(|it| (&it.secret.id, &it.value, it.source_text.as_ref()));
        for (id, value, written) in new_values.chain(known.iter().map(|(id, value)| (id, value, None))) {
            let value = value.expose_secret();
            let written = written.map(|it| (it.expose_secret().to_owned(), true));
            for (needle, escaped) in
                [(escape_json_string(value), true), (value.into(), false)].into_iter().chain(written)
            {
                needles.push(needle);
                segments.push(TextSegment::Secret { secret: id.clone(), escaped });
            }
        }
        Some(Self { searcher: scan::build_searcher(needles)?, segments, ciphertexts: BTreeMap::new() })
    }

    /// Sets the `ciphertexts` of secrets that have no stored copy. Each ciphertext is added to the records
    /// that contained the plaintext.
    pub(super) fn with_ciphertexts(self, ciphertexts: BTreeMap<SecretId, Ciphertext>) -> Self {
        Self { ciphertexts, ..self }
    }

    fn split_segment(&self, segment: TextSegment) -> Vec<TextSegment> {
        let TextSegment::Text(text) = &segment else { return vec![segment] };
        let (mut segments, mut offset) = (Vec::new(), 0);
        for found in self.searcher.find_iter(text) {
            segments.extend([
                TextSegment::Text(text[offset..found.start()].into()),
                self.segments[found.pattern()].clone(),
            ]);
            offset = found.end();
        }
        segments.push(TextSegment::Text(text[offset..].into()));
        segments
    }
}
