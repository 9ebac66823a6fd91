//! The resolved process or endpoint that Cursor's desktop app uses for an entry.

use std::collections::BTreeMap;
use std::path::PathBuf;

/// Contains plaintext secrets, so it implements neither `Debug` nor `Serialize`.
#[derive(Clone, PartialEq)]
pub enum LaunchConfig {
    Stdio(StdioLaunch),
    Remote(RemoteLaunch),
}

impl LaunchConfig {
    /// Returns `None` for a remote server.
    pub fn get_program(&self) -> Option<&str> {
        if let Self::Stdio(launch) = self { Some(&launch.program) } else { None }
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct StdioLaunch {
    /// A path, or a name to look up on the server's PATH.
    pub program: String,
    pub args: Vec<String>,
    /// Variables from `envFile` and `env`, added to Cursor's environment.
    pub env: BTreeMap<String, String>,
    pub working_directory: PathBuf,
}

#[derive(Clone, PartialEq)]
pub struct RemoteLaunch {
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub auth: Option<BTreeMap<String, String>>,
}
