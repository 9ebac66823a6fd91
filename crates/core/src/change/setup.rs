//! Saves the values of a set-up as one change.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::bindings::{BindingSource, NameUse, plan_binding};
use super::provided_values::{SetupError, hash_env_file};
use super::replacement::{SecretTarget, normalize_value, trim_input};
use super::stored_secrets::{plan_replacements, plan_unindexed_value, plan_variable, validate_secret_value};
use super::{Change, ChangePlan};
use crate::config::{ConfigFile, ServerId};
use crate::cursor::env_file;
use crate::filesystem::git::GitStatus;
use crate::history::ProvidedValue;
use crate::jsonc::{Edit, Pointer};
use crate::secrets::store::{self, SecretValues};
use crate::secrets::{Destination, SecretId, SecretString, launcher_path, reject_mask_characters};
use crate::{FileId, Result, Scope, Workspace, filesystem};

/// What receives an entered value.
#[derive(Debug, Clone)]
pub enum ValueTarget {
    Variable(String),
    /// An unbound name, or a reference without a value on this machine.
    Secret(SecretId),
    /// The variable `key` of a new env file or, for `None`, its whole text.
    EnvFile {
        path: PathBuf,
        key: Option<String>,
    },
}

pub struct SetupValue {
    pub name: String,
    /// The config file that uses the value.
    pub file_id: FileId,
    pub target: ValueTarget,
    pub source: BindingSource,
}

/// Plans `values` as one change, which also sets each file's `launcher_fields` to this installation.
pub fn save_setup(
    workspace: &Workspace,
    values: Vec<SetupValue>,
    launcher_fields: Vec<(FileId, Vec<Pointer>)>,
) -> Result<Change> {
    let mut servers_to_convert = Vec::new();
    let title = match &values[..] {
        [] if launcher_fields.is_empty() => return Err(SetupError::NoValues.into()),
        [] => "Use this installation of mcpdesk".into(),
        [only] => format!("Set up {}", only.name),
        all => format!("Set up {} values", all.len()),
    };
    let mut plan = ChangePlan::new(workspace, title);
    for (file_id, pointers) in launcher_fields {
        let launcher = launcher_path::get_launcher_path(&workspace.user.directories)?;
        let edits =
            pointers.into_iter().map(|it| Edit::Set(it, launcher.to_string_lossy().into_owned().into()));
        plan.edit_file(file_id, edits.collect())?;
        plan.change.secret_transaction.installs_launcher = true;
    }
    let mut env_files = BTreeMap::new();
    for value in values {
        let (name, config_path) = (value.name.clone(), workspace.get_file(value.file_id)?.path.clone());
        plan.change.secret_transaction.provided.config_paths.insert(config_path);
        let servers = plan_value(&mut plan, value, &mut env_files);
        servers_to_convert.extend(servers.map_err(|source| SetupError::InvalidValue { name, source })?);
    }
    servers_to_convert.sort_by(|left, right| (&left.name, left.on).cmp(&(&right.name, right.on)));
    servers_to_convert.dedup();
    plan.replace_references(&servers_to_convert)?;
    for (path, text) in env_files {
        let short_path = workspace.format_short_path(&path);
        plan.add_note(format!("This creates {short_path}, which only you can read."));
        let (salt, provided) = (SecretId::generate_random()?, &mut plan.change.secret_transaction.provided);
        let hash = hash_env_file(&salt, &text);
        provided.values.push(ProvidedValue::EnvFile { path: path.clone(), salt, hash });
        provided.env_files.push((path, text.into()));
    }
    let transaction = &mut plan.change.secret_transaction;
    let bindings = transaction.sources.bindings.iter().filter_map(|it| {
        Some(ProvidedValue::Binding { key: it.key.clone(), name: it.name.clone(), secret: it.id.clone()? })
    });
    transaction.provided.values.extend(bindings);
    plan.build_change()
}

/// Fails unless an env file that `file` names may be created at `path`. A cloned project can name any path, such
/// as a shell profile or a git hook, and can redirect a global entry's path in the project with a symlink.
pub fn validate_env_file_path(workspace: &Workspace, file: &ConfigFile, path: &Path) -> Result<()> {
    let short_path = workspace.format_short_path(path);
    let is_below = |root: &&Path| path.strip_prefix(root).is_ok_and(|it| !it.starts_with(".."));
    let project_root = match file.get_scope() {
        Scope::Project => Some(file.get_root_directory()),
        Scope::Global => file.project.as_ref().map(|project| project.root.as_path()).filter(is_below),
    };
    let is_allowed = match project_root {
        _ if filesystem::is_network_path(path) => false,
        None => true,
        Some(root) => {
            let (root, target) = (filesystem::resolve_symlinks(root)?, filesystem::resolve_symlinks(path)?);
            target.strip_prefix(root).is_ok_and(|it| !it.iter().any(|part| part.eq_ignore_ascii_case(".git")))
        }
    };
    if !is_allowed {
        return Err(SetupError::EnvFileOutsideProject { short_path }.into());
    }
    match workspace.get_git_status(path) {
        GitStatus::Private => Ok(()),
        GitStatus::Unknown => Err(SetupError::UnknownGitStatus { short_path }.into()),
        _ => Err(SetupError::EnvFileNotIgnored { short_path }.into()),
    }
}

/// Returns the result of `plan_unindexed_value`, if it was called. Appends to the text in `env_files`.
fn plan_value(
    plan: &mut ChangePlan,
    SetupValue { name, file_id, target, source }: SetupValue,
    env_files: &mut BTreeMap<PathBuf, String>,
) -> Result<Vec<ServerId>> {
    let workspace = plan.before;
    match target {
        ValueTarget::Secret(id) if id.get_reference_name().is_some() => {
            plan_binding(plan, &NameUse::find_by_id(workspace, &id)?, source)?;
        }
        ValueTarget::Secret(id) => {
            let value = read_source(plan, source, &name)?;
            return plan_reference(plan, id, &value);
        }
        ValueTarget::Variable(variable) => {
            let value = read_source(plan, source, &name)?;
            let secret = plan_variable(plan, &variable, &value)?;
            plan.change.destination_summary.add_name(Destination::Env, variable.clone());
            let provided = ProvidedValue::Variable { name: variable, secret };
            plan.change.secret_transaction.provided.values.push(provided);
        }
        ValueTarget::EnvFile { path, key } => {
            validate_env_file_path(workspace, workspace.get_file(file_id)?, &path)?;
            let value = read_source(plan, source, &name)?;
            env_files.entry(path).or_default().push_str(&format_env_lines(key.as_deref(), &value)?);
        }
    }
    Ok(Vec::new())
}

fn plan_reference(plan: &mut ChangePlan, id: SecretId, input: &SecretString) -> Result<Vec<ServerId>> {
    let value = normalize_value(plan.before, SecretTarget::Stored(&id), input)?;
    validate_secret_value(&value)?;
    let was_indexed = plan.before.user.secret_index.secrets.contains_key(&id);
    let mut servers = Vec::new();
    if was_indexed {
        plan_replacements(plan, &SecretValues::new(), [(id.clone(), value)].into())?;
    } else {
        servers = plan_unindexed_value(plan, &id, value)?;
    }
    // A project's reference is replaced in its file, which the undo reverts.
    if servers.is_empty() {
        let provided = ProvidedValue::Reference { secret: id, was_indexed, backup: None };
        plan.change.secret_transaction.provided.values.push(provided);
    }
    Ok(servers)
}

/// Returns the value of `source`. A stored one is passed on to `name` only after a confirmation.
fn read_source(plan: &mut ChangePlan, source: BindingSource, name: &str) -> Result<SecretString> {
    let id = match source {
        BindingSource::Value(value) => return Ok(value),
        BindingSource::Stored(id) => id,
    };
    let user = &plan.before.user;
    let values = store::read_all_values(&user.keychain, &user.secret_index, [id.clone()].into())?;
    plan.add_note(format!("{name} gets a copy of {}.", user.secret_index.get_secret_name(&id)));
    plan.change.needs_confirmation = true;
    Ok(values[&id].clone())
}

/// Formats `value` as the line of `key` or, without a `key`, validates it as the text of an env file.
fn format_env_lines(key: Option<&str>, value: &SecretString) -> Result<String> {
    let text = trim_input(value);
    reject_mask_characters(text, "")?;
    if let Some(key) = key {
        return Ok(env_file::format_assignment(key, text).ok_or(SetupError::UnrepresentableValue)?);
    }
    let is_valid = |line: &str| {
        let is_assignment =
            || env_file::parse_assignments(line).any(|it| !it.key.contains(char::is_whitespace));
        !line.contains('\0') && (line.is_empty() || line.starts_with('#') || is_assignment())
    };
    match text.lines().position(|line| !is_valid(line.trim())) {
        Some(index) => Err(SetupError::InvalidEnvLine { line_number: index + 1 }.into()),
        None => Ok(format!("{}\n", text.trim())),
    }
}
