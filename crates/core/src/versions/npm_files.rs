//! Converts the configuration files of npm, pnpm and Bun to layers of `.npmrc` keys.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::settings::{RunnerContext, SettingsLayer, read_settings_file, read_toml_file};
use crate::Result;

/// The minimum age of a release: in minutes for pnpm, and in seconds for Bun.
pub const RELEASE_AGE_KEY: &str = "minimum-release-age";
/// The patterns, separated by spaces, of the packages to which `RELEASE_AGE_KEY` does not apply.
pub const RELEASE_AGE_EXCLUDE_KEY: &str = "minimum-release-age-exclude";

/// An INI parser would also split a key such as `@scope:registry` at its colon.
pub fn read_npmrc(context: &RunnerContext, path: &Path, is_trusted: bool) -> Result<SettingsLayer> {
    let text = read_settings_file(path)?;
    let lines = text.lines().map(str::trim).take_while(|line| !line.starts_with('['));
    let values = lines.filter(|line| !line.starts_with(['#', ';'])).filter_map(|line| {
        let (key, value) = line.split_once('=').map(|(key, value)| (key.trim(), value.trim()))?;
        let value = unquote_value(value, &['#', ';']);
        Some((expand_variables(context, key, is_trusted), expand_variables(context, value, is_trusted)))
    });
    Ok(SettingsLayer::new(values, is_trusted))
}

/// Reads three top-level keys of pnpm's `config.yaml` or `pnpm-workspace.yaml`: two scalars and a list.
pub fn read_pnpm_config(context: &RunnerContext, path: &Path, is_trusted: bool) -> Result<SettingsLayer> {
    let text = read_settings_file(path)?;
    let keys = [
        ("registry", "registry:"),
        (RELEASE_AGE_KEY, "minimumReleaseAge:"),
        (RELEASE_AGE_EXCLUDE_KEY, "minimumReleaseAgeExclude:"),
    ];
    let values = keys.into_iter().filter_map(|(key, prefix)| {
        let mut lines = text.lines().skip_while(|line| !line.starts_with(prefix));
        let first = lines.next()?.strip_prefix(prefix)?;
        let rest = lines.take_while(|line| !line.starts_with(char::is_alphabetic));
        let items =
            std::iter::once(first).chain(rest).flat_map(|line| unquote_value(line, &['#']).split(','));
        let items: Vec<_> = items.map(|it| it.trim_matches([' ', '-', '[', ']', '"', '\''])).collect();
        Some((key, expand_variables(context, items.join(" ").trim(), is_trusted)))
    });
    Ok(SettingsLayer::new(values, is_trusted))
}

/// `path` must be one of the user's files, because variables are expanded.
pub fn read_bunfig(context: &RunnerContext, path: &Path) -> Result<SettingsLayer> {
    let install = &read_toml_file(path)?["install"];
    let scopes = install["scopes"].as_object().into_iter().flatten();
    let scopes = scopes.map(|(scope, it)| (format!("@{}:registry", scope.trim_start_matches('@')), it));
    let expand = |text: &str| match text.strip_prefix('$').filter(|name| !name.starts_with('{')) {
        Some(name) => expand_variables(context, &format!("${{{name}}}"), true),
        None => expand_variables(context, text, true),
    };
    let mut values = Vec::new();
    for (key, registry) in scopes.chain([("registry".into(), &install["registry"])]) {
        let Some(url) = registry.as_str().or(registry["url"].as_str()).map(expand) else { continue };
        let address = url.split_once(':').map_or("", |it| it.1).trim_end_matches('/');
        let get_field = |name: &str| registry[name].as_str().map(expand);
        values.extend(get_field("token").map(|token| (format!("{address}/:_authToken"), token)));
        if let Some((user, password)) = get_field("username").zip(get_field("password")) {
            values.push((format!("{address}/:_auth"), STANDARD.encode(format!("{user}:{password}"))));
        }
        values.push((key, url));
    }
    values.extend(install["minimumReleaseAge"].as_u64().map(|it| (RELEASE_AGE_KEY.into(), it.to_string())));
    let excluded = install["minimumReleaseAgeExcludes"].as_array().into_iter().flatten();
    let excluded: Vec<_> = excluded.filter_map(|it| it.as_str()).collect();
    values.push((RELEASE_AGE_EXCLUDE_KEY.into(), excluded.join(" ")));
    Ok(SettingsLayer::new(values, true))
}

/// Removes the quotes around `value`, or else a comment that starts with one of `comment_markers`.
fn unquote_value<'a>(value: &'a str, comment_markers: &[char]) -> &'a str {
    let unquoted = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
    unquoted.unwrap_or_else(|| value.split(comment_markers).next().unwrap_or_default().trim())
}

/// Expands `${NAME}` and `${NAME?}` if `is_trusted`. An unset `${NAME}` stays, as in npm.
fn expand_variables(context: &RunnerContext, text: &str, is_trusted: bool) -> String {
    let (mut expanded, mut rest) = (String::new(), text);
    while is_trusted
        && let Some((before, after)) = rest.split_once("${")
        && let Some((name, after)) = after.split_once('}')
    {
        let value =
            context.variables.get_trusted(name.trim_end_matches('?')).or(name.ends_with('?').then_some(""));
        expanded += before;
        expanded += &value.map_or_else(|| format!("${{{name}}}"), Into::into);
        rest = after;
    }
    expanded + rest
}
