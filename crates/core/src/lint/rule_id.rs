//! Rule identifiers and sets of them.

use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Identifies a lint rule. The variant order is only a tiebreaker for findings with equal offset and
/// severity.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
#[ts(export)]
#[serde(rename_all = "kebab-case")]
pub enum RuleId {
    PlaintextSecret,
    UnreadableFile,
    #[serde(rename = "utf-16")]
    Utf16,
    Syntax,
    RootKey,
    MisplacedServer,
    DuplicateKey,
    GlobalComments,
    UnreadFile,
    MisspeltField,
    MisplacedSetting,
    NotAServer,
    ServerName,
    NameInBothFiles,
    DisabledField,
    Cwd,
    IgnoredField,
    CommandAndUrl,
    WrongType,
    FieldType,
    WrongTransport,
    ValueType,
    Auth,
    EnvName,
    WindowsPath,
    StrayCharacter,
    Placeholder,
    EnvFileOverridden,
    VariableSyntax,
    UnsetVariable,
    UndocumentedVariable,
    Tilde,
    EnvFileMissing,
    EnvFileLine,
    InvalidUrl,
    PlainHttp,
    Header,
    Authorization,
    UrlPassword,
    OpReference,
    ShellSyntax,
    CommandSpaces,
    JoinedArguments,
    EmptyArgument,
    PackageSpec,
    UnpinnedPackage,
    HttpTransportArgument,
    DockerWithoutInput,
    DockerOption,
    EnvNotForwarded,
    TemporaryPath,
    CommandNotFound,
    InterpreterNotFound,
    OutdatedNpx,
    ScriptNotFound,
    PathNotFound,
    NotPortable,
    DownloadToShell,
    PrivilegedContainer,
    HostMount,
    InsecureTls,
    Launcher,
    SharedLauncher,
    SecretReference,
    DesktopOnly,
    VariableNotExported,
    UnconfirmedVariable,
    InvalidPolicy,
    PackageNotAllowed,
    HostNotAllowed,
}

impl RuleId {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::PlaintextSecret => "plaintext-secret",
            Self::UnreadableFile => "unreadable-file",
            Self::Utf16 => "utf-16",
            Self::Syntax => "syntax",
            Self::RootKey => "root-key",
            Self::MisplacedServer => "misplaced-server",
            Self::DuplicateKey => "duplicate-key",
            Self::GlobalComments => "global-comments",
            Self::UnreadFile => "unread-file",
            Self::MisspeltField => "misspelt-field",
            Self::MisplacedSetting => "misplaced-setting",
            Self::NotAServer => "not-a-server",
            Self::ServerName => "server-name",
            Self::NameInBothFiles => "name-in-both-files",
            Self::DisabledField => "disabled-field",
            Self::Cwd => "cwd",
            Self::IgnoredField => "ignored-field",
            Self::CommandAndUrl => "command-and-url",
            Self::WrongType => "wrong-type",
            Self::FieldType => "field-type",
            Self::WrongTransport => "wrong-transport",
            Self::ValueType => "value-type",
            Self::Auth => "auth",
            Self::EnvName => "env-name",
            Self::WindowsPath => "windows-path",
            Self::StrayCharacter => "stray-character",
            Self::Placeholder => "placeholder",
            Self::EnvFileOverridden => "env-file-overridden",
            Self::VariableSyntax => "variable-syntax",
            Self::UnsetVariable => "unset-variable",
            Self::UndocumentedVariable => "undocumented-variable",
            Self::Tilde => "tilde",
            Self::EnvFileMissing => "env-file-missing",
            Self::EnvFileLine => "env-file-line",
            Self::InvalidUrl => "invalid-url",
            Self::PlainHttp => "plain-http",
            Self::Header => "header",
            Self::Authorization => "authorization",
            Self::UrlPassword => "url-password",
            Self::OpReference => "op-reference",
            Self::ShellSyntax => "shell-syntax",
            Self::CommandSpaces => "command-spaces",
            Self::JoinedArguments => "joined-arguments",
            Self::EmptyArgument => "empty-argument",
            Self::PackageSpec => "package-spec",
            Self::UnpinnedPackage => "unpinned-package",
            Self::HttpTransportArgument => "http-transport-argument",
            Self::DockerWithoutInput => "docker-without-input",
            Self::DockerOption => "docker-option",
            Self::EnvNotForwarded => "env-not-forwarded",
            Self::TemporaryPath => "temporary-path",
            Self::CommandNotFound => "command-not-found",
            Self::InterpreterNotFound => "interpreter-not-found",
            Self::OutdatedNpx => "outdated-npx",
            Self::ScriptNotFound => "script-not-found",
            Self::PathNotFound => "path-not-found",
            Self::NotPortable => "not-portable",
            Self::DownloadToShell => "download-to-shell",
            Self::PrivilegedContainer => "privileged-container",
            Self::HostMount => "host-mount",
            Self::InsecureTls => "insecure-tls",
            Self::Launcher => "launcher",
            Self::SharedLauncher => "shared-launcher",
            Self::SecretReference => "secret-reference",
            Self::DesktopOnly => "desktop-only",
            Self::VariableNotExported => "variable-not-exported",
            Self::UnconfirmedVariable => "unconfirmed-variable",
            Self::InvalidPolicy => "invalid-policy",
            Self::PackageNotAllowed => "package-not-allowed",
            Self::HostNotAllowed => "host-not-allowed",
        }
    }
}

impl fmt::Display for RuleId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

/// A bit set indexed by `RuleId`.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct RuleSet(u128);

impl RuleSet {
    pub const EMPTY: Self = Self(0);

    pub const fn new(ids: &[RuleId]) -> Self {
        Self::EMPTY.with_rules(ids)
    }

    pub const fn with_rules(self, ids: &[RuleId]) -> Self {
        match ids {
            [] => self,
            [first, rest @ ..] => Self(self.0 | 1 << *first as u32).with_rules(rest),
        }
    }

    pub fn insert(&mut self, id: RuleId) {
        self.0 |= 1 << id as u32;
    }

    pub fn contains(self, id: RuleId) -> bool {
        self.0 & 1 << id as u32 != 0
    }

    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}
