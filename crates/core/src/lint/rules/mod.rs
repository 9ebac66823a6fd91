mod auth;
mod authorization;
mod command_and_url;
mod command_not_found;
mod command_spaces;
mod cwd;
mod disabled_field;
mod docker_option;
mod docker_without_input;
mod download_to_shell;
mod duplicate_key;
mod empty_argument;
mod env_file_line;
mod env_file_missing;
mod env_file_overridden;
mod env_name;
mod env_not_forwarded;
mod field_type;
mod global_comments;
mod header;
mod host_mount;
mod host_not_allowed;
mod http_transport_argument;
mod ignored_field;
mod insecure_tls;
mod interpreter_not_found;
mod invalid_policy;
mod invalid_url;
mod joined_arguments;
mod launcher;
mod misplaced_server;
mod misplaced_setting;
mod misspelt_field;
mod name_in_both_files;
mod not_a_server;
mod not_portable;
mod op_reference;
mod outdated_npx;
mod package_not_allowed;
mod package_spec;
mod path_not_found;
mod placeholder;
mod plain_http;
mod plaintext_secret;
mod privileged_container;
mod root_key;
mod script_not_found;
mod secret_reference;
mod server_name;
mod shared_launcher;
mod shell_syntax;
mod stray_character;
mod syntax;
mod temporary_path;
mod tilde;
mod unconfirmed_variable;
mod undocumented_variable;
mod unpinned_package;
mod unread_file;
mod unreadable_file;
mod unset_variable;
mod url_password;
mod utf_16;
mod value_type;
mod variable_not_exported;
mod variable_syntax;
mod windows_path;
mod wrong_transport;
mod wrong_type;

use std::str::FromStr;

pub use invalid_policy::check_policy_file;

use super::{LintError, Rule, RuleId};
use crate::Redacted;

/// All rules, in the order of `docs/rules.md`. The order does not affect the findings.
pub const RULES: &[Rule] = &[
    unreadable_file::RULE,
    utf_16::RULE,
    syntax::RULE,
    root_key::RULE,
    misplaced_server::RULE,
    duplicate_key::RULE,
    global_comments::RULE,
    unread_file::RULE,
    plaintext_secret::RULE,
    misspelt_field::RULE,
    misplaced_setting::RULE,
    not_a_server::RULE,
    server_name::RULE,
    name_in_both_files::RULE,
    disabled_field::RULE,
    cwd::RULE,
    ignored_field::RULE,
    command_and_url::RULE,
    wrong_type::RULE,
    field_type::RULE,
    wrong_transport::RULE,
    value_type::RULE,
    auth::RULE,
    env_name::RULE,
    windows_path::RULE,
    stray_character::RULE,
    placeholder::RULE,
    env_file_overridden::RULE,
    variable_syntax::RULE,
    unset_variable::RULE,
    undocumented_variable::RULE,
    tilde::RULE,
    env_file_missing::RULE,
    env_file_line::RULE,
    invalid_url::RULE,
    plain_http::RULE,
    header::RULE,
    authorization::RULE,
    url_password::RULE,
    op_reference::RULE,
    shell_syntax::RULE,
    command_spaces::RULE,
    joined_arguments::RULE,
    empty_argument::RULE,
    package_spec::RULE,
    unpinned_package::RULE,
    http_transport_argument::RULE,
    docker_without_input::RULE,
    docker_option::RULE,
    env_not_forwarded::RULE,
    temporary_path::RULE,
    command_not_found::RULE,
    interpreter_not_found::RULE,
    outdated_npx::RULE,
    script_not_found::RULE,
    path_not_found::RULE,
    not_portable::RULE,
    download_to_shell::RULE,
    privileged_container::RULE,
    host_mount::RULE,
    insecure_tls::RULE,
    launcher::RULE,
    shared_launcher::RULE,
    secret_reference::RULE,
    variable_not_exported::RULE,
    unconfirmed_variable::RULE,
    invalid_policy::RULE,
    package_not_allowed::RULE,
    host_not_allowed::RULE,
];

/// Released rules that no longer run. Their ids still parse, so that scripts that skip them keep working.
pub const RETIRED_RULE_IDS: [RuleId; 1] = [RuleId::DesktopOnly];

impl RuleId {
    pub(super) fn from_name(name: &str) -> Option<Self> {
        RULES.iter().map(|rule| rule.id).chain(RETIRED_RULE_IDS).find(|id| id.as_str() == name)
    }
}

impl FromStr for RuleId {
    type Err = LintError;

    fn from_str(name: &str) -> Result<Self, LintError> {
        Self::from_name(name).ok_or_else(|| {
            let known_rules = RULES.iter().map(|rule| rule.id).collect();
            LintError::UnknownRule { name: Redacted::from_text(name), known_rules }
        })
    }
}
