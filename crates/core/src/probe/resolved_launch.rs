//! The command or URL of a probe, with the launcher unwrapped.

use std::collections::BTreeSet;
use std::path::PathBuf;

use sha2::{Digest, Sha256};

use super::known_secrets::KnownSecrets;
use crate::config::Server;
use crate::cursor::{LaunchConfig, LaunchResolver};
use crate::jsonc::Node;
use crate::mcp::process::get_search_path;
use crate::secrets::{SecretId, SecretString, launcher, substitution};
use crate::{Result, Workspace};

pub(super) struct ResolvedLaunch {
    /// The command or URL to launch, with stored secret references unresolved.
    pub launch: LaunchConfig,
    /// The ids of the stored secrets that Cursor or the launcher would substitute.
    pub required_secret_ids: BTreeSet<SecretId>,
    pub secrets: Vec<SecretString>,
    /// The resolved program path.
    pub program: Option<PathBuf>,
}

/// A hash of an entry and its resolved values. It is unsalted and covers secrets, so only a salted
/// digest of it is persisted.
#[derive(Clone, Copy, PartialEq)]
pub struct LaunchFingerprint {
    pub(super) entry_hash: [u8; 32],
    /// Covers the bindings, revisions and commands of the stored secrets. An approval outlasts a change to them.
    secrets_hash: [u8; 32],
}

impl ResolvedLaunch {
    pub(super) fn new(
        resolver: &LaunchResolver,
        entry: &Node,
        launch: LaunchConfig,
        known: &KnownSecrets,
    ) -> Self {
        let locate = |launch: &LaunchConfig| {
            let LaunchConfig::Stdio(it) = launch else { return None };
            resolver.locate_program(&it.program, get_search_path(it, resolver.environment.variables()))
        };
        // A missing launcher is not unwrapped, so the probe fails as it would in Cursor.
        let mut program = locate(&launch);
        let inner =
            program.as_ref().map(|_| launcher::resolve_target(launch.clone())).filter(|it| *it != launch);
        let uses_launcher = inner.is_some();
        let mut launch = inner.unwrap_or(launch);
        let mut required_secret_ids = substitution::collect_secret_ids(&mut launch);
        if uses_launcher {
            program = locate(&launch);
        } else {
            // Without the launcher, a reference is passed literally unless it represents an exported
            // variable.
            required_secret_ids.retain(|id| resolver.exported.values().any(|it| it == id));
        }
        Self { secrets: known.collect_launch_secrets(entry, &launch), launch, required_secret_ids, program }
    }
}

impl LaunchFingerprint {
    pub fn from_server(workspace: &Workspace, name: &str, server: &Server) -> Self {
        let launch = workspace.create_resolver(server.get_file_id()).resolve_launch(server.get_entry());
        Self::new(workspace, name, server, &launch)
    }

    pub(crate) fn compute_salted_digest(self, salt: &str) -> String {
        let hasher = Sha256::new().chain_update(salt).chain_update(self.entry_hash);
        hex::encode(hasher.chain_update(self.secrets_hash).finalize())
    }

    pub(super) fn new(
        workspace: &Workspace,
        name: &str,
        server: &Server,
        launch: &Result<LaunchConfig>,
    ) -> Self {
        let resolved = match launch {
            Ok(LaunchConfig::Stdio(it)) => serde_json::json!([it.program, it.args, it.env]),
            Ok(LaunchConfig::Remote(it)) => serde_json::json!([it.url, it.headers, it.auth]),
            Err(error) => error.to_string().into(),
        };
        let text = serde_json::json!([name, server.get_entry().to_value(), resolved]).to_string();
        let (secret_index, mut secrets_hasher) = (&workspace.user.secret_index, Sha256::new());
        for (_, id, _) in workspace.find_secret_uses(server.file, &text) {
            let (revision, command) = (secret_index.revisions.get(&id), secret_index.commands.get(&id));
            let state = (&id, secret_index.secrets.contains_key(&id), revision, command);
            secrets_hasher.update(serde_json::to_vec(&state).unwrap_or_default());
        }
        Self { entry_hash: Sha256::digest(text).into(), secrets_hash: secrets_hasher.finalize().into() }
    }
}
