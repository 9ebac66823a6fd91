//! Parses servers from text, from a file, or from the config files of other clients.

use std::path::Path;

use super::clients::{self, ClientDescriptor, ClientFile, find_client_files};
use super::error::{ImportError, ImportResult};
use super::parsed_import::ParsedImport;
use super::{extract_text, limits, locate_servers, parse};
use crate::filesystem::{self, IMPORT_LIMIT};
use crate::{ErrorCode, Project, Result};

const MAX_REASON_COUNT: usize = 3;

/// Parses `text` in any supported format. Returns [`ErrorCode::NotFound`] if `text` contains no server, in
/// which case the caller may use `text` as a registry query.
pub fn parse_import(text: &str) -> Result<ParsedImport> {
    filesystem::check_size_limit(Path::new("The text"), text.len() as u64, IMPORT_LIMIT)?;
    Ok(parse_import_with_client(text, None)?)
}

/// Parses the file at `path`: a client's config file, or any text that [`parse_import`] accepts.
pub fn read_file(path: &Path, home: &Path) -> Result<ParsedImport> {
    let mut parsed =
        parse_import_with_client(&parse::read_text(path)?, clients::detect_client_by_path(path))?;
    let disabled_names = clients::read_disabled_names(path);
    let project_directory = clients::find_project_directory(path, home);
    for server in &mut parsed.servers {
        server.enabled &= !disabled_names.contains(&server.name.to_lowercase());
        if let Some(directory) = &project_directory {
            parsed.expansion_size += server.set_project_directory(directory);
        }
    }
    if parsed.is_oversized() { Err(ImportError::ServersTooLarge.into()) } else { Ok(parsed) }
}

/// Parses every client config file. Omits files without servers, and returns an error for each unreadable one.
pub fn read_client_files(home: &Path, project: Option<&Project>) -> Vec<(ClientFile, Result<ParsedImport>)> {
    let files = find_client_files(home, project.map(|it| it.root.as_path())).into_iter();
    let result = files.map(|file| (file.clone(), read_file(&file.path, home)));
    result
        .filter(|(_, result)| !matches!(result, Err(error) if error.code() == ErrorCode::NotFound))
        .collect()
}

fn parse_import_with_client(text: &str, client: Option<&ClientDescriptor>) -> ImportResult<ParsedImport> {
    let text = text.trim_start_matches('\u{feff}');
    // Normalizes CR-only line endings, which would otherwise parse as a single line.
    let lines = (text.len() <= limits::TEXT_LIMIT && !text.contains('\n')).then(|| text.replace('\r', "\n"));
    let text = lines.as_deref().unwrap_or(text);
    let parsed = match parse::parse_document(text)? {
        Some(value) => locate_servers::extract_servers(&value, client),
        None => extract_text::extract_servers(text, client)?,
    };
    if parsed.is_oversized() {
        return Err(ImportError::ServersTooLarge);
    }
    if text.len() > limits::TEXT_LIMIT && limits::exceeds_secrets_limit(&parsed.servers) {
        return Err(ImportError::SecretsTooLarge);
    }
    if parsed.servers.is_empty() {
        return Err(ImportError::NoServerFound {
            reasons: parsed.notes.into_iter().take(MAX_REASON_COUNT).collect(),
        });
    }
    Ok(parsed)
}
