use crate::Redacted;
use crate::import::{ImportedServer, ParsedImport};

/// One server in the registry. Its strings are untrusted and must be rendered as plain text.
#[derive(Clone)]
pub struct RegistryListing {
    /// The qualified registry name, such as `io.github.owner/weather`.
    pub name: Redacted,
    /// The unredacted `name`, for look-ups.
    pub(crate) id: String,
    pub title: Redacted,
    pub description: Redacted,
    pub version: Redacted,
    /// The website or repository URL, if its scheme is http or https.
    pub website: Option<Redacted>,
    pub deprecated: bool,
    /// The packages that Cursor supports, followed by the supported remotes.
    pub install_options: Vec<InstallOption>,
    /// The reason for each skipped package or remote.
    pub notes: Vec<Redacted>,
}

#[derive(Clone)]
pub struct InstallOption {
    /// "npm", "PyPI", "OCI", "NuGet", "HTTP" or "SSE".
    pub kind: &'static str,
    pub server: ImportedServer,
}

impl RegistryListing {
    pub fn to_import(&self, install_option: usize) -> Option<ParsedImport> {
        let servers = vec![self.install_options.get(install_option)?.server.clone()];
        let notes = Vec::from_iter(self.deprecated.then(|| "The registry marks it as deprecated.".into()));
        Some(ParsedImport { servers, notes, ..ParsedImport::new("registry listing") })
    }
}
