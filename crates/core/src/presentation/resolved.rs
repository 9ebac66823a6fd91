use crate::cursor::variables::VariableReference;
use crate::cursor::{ServerConfig, expand_variables_with, is_expanded_by_server};
use crate::detection::{self, ValueContext};
use crate::jsonc::Node;
use crate::secrets::redact::{self, BULLETS};
use crate::secrets::scan;
use crate::{FileId, Redacted, Workspace};

/// Expands the variables in `text`, a value of `entry`, as Cursor does, and masks secrets. Returns `None` if
/// expansion does not change `text`.
pub fn resolve_masked_value(
    workspace: &Workspace,
    file_id: FileId,
    entry: &Node,
    text: &str,
    context: ValueContext,
) -> Option<Redacted> {
    let resolver = workspace.create_resolver(file_id);
    let config = ServerConfig::new(entry);
    let is_argument = matches!(context, ValueContext::Argument { .. });
    let has_secret_label = scan::get_label(context).is_some_and(detection::is_secret_name);
    let expanded = expand_variables_with(text, |variable| {
        let value = resolver
            .resolve_variable(variable)
            .filter(|_| !(is_argument && is_expanded_by_server(variable, &config)))?;
        Some(match variable {
            VariableReference::Env(name) | VariableReference::Bare { name, .. } if !value.is_empty() => {
                let is_secret = has_secret_label || detection::is_secret_name(name);
                if is_secret {
                    BULLETS.into()
                } else {
                    redact::redact_environment_value(name, &value, &workspace.user.secret_overrides)
                }
            }
            _ => value,
        })
    });
    let expanded = if is_argument || matches!(context, ValueContext::Command) {
        resolver.expand_tilde(expanded)
    } else {
        expanded
    };
    (expanded != text).then(|| Redacted::from_value(&expanded, context, &workspace.user.secret_overrides))
}
