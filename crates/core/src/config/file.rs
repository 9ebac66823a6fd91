use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::ConfigError;
use super::policy_file::{get_policy_path, read_policy};
use crate::filesystem::git::GitStatus;
use crate::filesystem::{FileContents, FileError, TextEncoding};
use crate::jsonc::{Document, LineIndex, ParseError, ParseErrorKind};
use crate::secrets::redact::{RedactedSpan, RedactionSource};
use crate::secrets::scan::DetectionCache;
use crate::{Error, FileId, Project, Redacted, Result, Scope};

/// One `mcp.json`, which may be missing, invalid or unreadable.
#[derive(Clone)]
pub struct ConfigFile {
    pub id: FileId,
    pub path: PathBuf,
    /// The project against which paths and variables resolve. For the global file, this is the open project.
    pub project: Option<Project>,
    pub content: FileContent,
    exists: bool,
    is_accessible: bool,
    lines: LineIndex,
    detections: Arc<DetectionCache>,
    git_status: Arc<OnceLock<GitStatus>>,
    policy_file: Arc<OnceLock<Option<Box<ConfigFile>>>>,
}

#[derive(Clone)]
pub enum FileContent {
    /// A valid document. A missing or empty file also has this variant.
    Parsed(Arc<Document>),
    /// Text that Cursor cannot load because of a syntax error or UTF-16 encoding.
    Invalid(FileContents, ParseError),
    Unreadable(Error),
}

impl ConfigFile {
    pub fn load(scope: Scope, path: PathBuf, project: Option<Project>) -> Self {
        let read = FileContents::read(&path);
        Self::new(FileId::new(scope, &path), path, project, read, Arc::default())
    }

    pub fn load_project(project: Project) -> Self {
        Self::load(Scope::Project, project.get_config_path(), Some(project))
    }

    /// Returns the file of `project` as unreadable, without accessing its directory, which may block.
    pub fn from_project_error(project: Project, error: Error) -> Self {
        let path = project.get_config_path();
        let git_status = Arc::new(GitStatus::Unknown.into());
        let file = Self::new(FileId::new(Scope::Project, &path), path, Some(project), Err(error), git_status);
        Self { is_accessible: false, ..file }
    }

    pub(super) fn from_project_timeout(project: Project) -> Self {
        let error = FileError::TimedOut { path: project.get_config_path() };
        Self::from_project_error(project, error.into())
    }

    /// Rereads the file. Reuses the parse and scan results if the contents are unchanged, but always resets
    /// the cached git status and policy. An inaccessible file is not read.
    pub fn reload(&self) -> Self {
        if !self.is_accessible {
            return self.clone();
        }
        match FileContents::read(&self.path) {
            read if read == self.get_contents() => {
                Self { git_status: Arc::default(), policy_file: Arc::default(), ..self.clone() }
            }
            read => Self::new(self.id, self.path.clone(), self.project.clone(), read, Arc::default()),
        }
    }

    /// Returns a copy with `contents`, where `None` represents a missing file.
    pub fn with_contents(&self, contents: Option<FileContents>) -> Self {
        let file = Self::new(
            self.id,
            self.path.clone(),
            self.project.clone(),
            Ok(contents),
            self.git_status.clone(),
        );
        Self { policy_file: self.policy_file.clone(), ..file }
    }

    /// Returns a copy whose paths and variables resolve against `project`.
    pub(super) fn with_project(&self, project: Option<Project>) -> Self {
        Self { project, ..self.clone() }
    }

    pub fn with_document(&self, document: Document) -> Self {
        Self { content: FileContent::Parsed(document.into()), exists: true, ..self.with_contents(None) }
    }

    pub(super) fn mask_spans(&self, redacted_spans: &[RedactedSpan]) -> Self {
        let encoding =
            if let FileContent::Invalid(it, _) = &self.content { it.encoding } else { TextEncoding::Utf8 };
        self.with_contents(Some(FileContents {
            text: Redacted::from_document(self.get_scan_source(), redacted_spans).into_string(),
            encoding,
        }))
    }

    fn new(
        id: FileId,
        path: PathBuf,
        project: Option<Project>,
        read: Result<Option<FileContents>>,
        git_status: Arc<OnceLock<GitStatus>>,
    ) -> Self {
        let exists = !matches!(read, Ok(None));
        let content = match read.map(Option::unwrap_or_default) {
            Ok(FileContents { text, encoding: TextEncoding::Utf8 }) => {
                match Document::parse_or_return_text(text) {
                    Ok(document) => FileContent::Parsed(document.into()),
                    Err((text, parse_error)) => FileContent::Invalid(text.into(), parse_error),
                }
            }
            Ok(contents) => {
                FileContent::Invalid(contents, ParseError { offset: 0, kind: ParseErrorKind::Utf16 })
            }
            Err(error) => FileContent::Unreadable(error),
        };
        Self {
            id,
            path,
            project,
            content,
            exists,
            is_accessible: true,
            lines: LineIndex::default(),
            detections: Arc::default(),
            git_status,
            policy_file: Arc::default(),
        }
    }

    pub fn get_scope(&self) -> Scope {
        self.id.get_scope()
    }

    pub fn exists(&self) -> bool {
        self.exists
    }

    /// `false` if the project's directory timed out or could not be opened. Any access to it may then block.
    pub fn is_accessible(&self) -> bool {
        self.is_accessible
    }

    /// Returns an empty string if the file is unreadable.
    pub fn get_text(&self) -> &str {
        match &self.content {
            FileContent::Parsed(document) => document.text(),
            FileContent::Invalid(contents, _) => &contents.text,
            FileContent::Unreadable(_) => "",
        }
    }

    pub fn get_contents(&self) -> Result<Option<FileContents>> {
        match &self.content {
            FileContent::Parsed(document) => Ok(self.exists.then(|| document.text().to_owned().into())),
            FileContent::Invalid(contents, _) => Ok(Some(contents.clone())),
            FileContent::Unreadable(error) => Err(error.clone()),
        }
    }

    pub fn as_document(&self) -> Option<&Document> {
        if let FileContent::Parsed(document) = &self.content { Some(document) } else { None }
    }

    /// Returns the input for secret detection and masking.
    pub fn get_scan_source(&self) -> RedactionSource<'_> {
        self.as_document().map_or(RedactionSource::Text(self.get_text()), |it| {
            RedactionSource::Scanned(it, &self.detections)
        })
    }

    /// Returns the parsed document, or an error with the path, position and cause.
    pub fn require_document(&self) -> Result<&Document> {
        match &self.content {
            FileContent::Parsed(document) => Ok(document),
            FileContent::Unreadable(error) => Err(error.clone()),
            FileContent::Invalid(_, parse_error) => {
                let (line, column) = self.get_position(parse_error.offset);
                Err(ConfigError::InvalidFile {
                    path: self.path.clone(),
                    line,
                    column,
                    cause: parse_error.clone(),
                }
                .into())
            }
        }
    }

    pub fn get_line_number(&self, offset: usize) -> usize {
        self.lines.get_line_number(self.get_text(), offset)
    }

    pub fn get_position(&self, offset: usize) -> (usize, usize) {
        self.lines.get_line_and_column(self.get_text(), offset)
    }

    /// Returns the policy beside a project's `.cursor/mcp.json`, which is in no workspace. Reads it on the first
    /// call and caches it.
    pub fn get_policy_file(&self) -> Option<&Self> {
        let load = || {
            let is_project_file = self.get_scope() == Scope::Project && self.project.is_some();
            let path = get_policy_path(&self.path).filter(|_| is_project_file && self.is_accessible)?;
            let read = read_policy(&path).transpose()?.map(Some);
            let id = FileId::new(Scope::Project, &path);
            Some(Box::new(Self::new(id, path, self.project.clone(), read, Arc::default())))
        };
        self.policy_file.get_or_init(load).as_deref()
    }

    /// Reads the status on the first call and caches it.
    pub fn get_git_status(&self) -> GitStatus {
        *self.git_status.get_or_init(|| GitStatus::from_path(&self.path))
    }
}
