//! The edits that perform a diagnosis's remedy.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::endpoint::SiblingEndpoint;
use crate::command_line::program::{get_base_name, is_docker};
use crate::config::Server;
use crate::cursor::{ServerField, launcher_entry};
use crate::jsonc::{Edit, Node};
use crate::{Diagnostic, ErrorCode, Redacted, Remediation};

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct DiagnosisFix {
    pub title: Redacted,
    pub edit: EntryFix,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[ts(export)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum EntryFix {
    ChangeEndpoint { endpoint: SiblingEndpoint },
    ConfirmNpxInstall,
    EnablePythonUtf8,
    PinPythonSdk,
}

#[derive(Debug, thiserror::Error)]
#[error("The fix does not apply to the entry as it is now.")]
pub struct InapplicableFixError;

impl From<EntryFix> for DiagnosisFix {
    fn from(edit: EntryFix) -> Self {
        Self { title: edit.get_title().into(), edit }
    }
}

impl EntryFix {
    pub fn get_title(self) -> &'static str {
        match self {
            Self::ChangeEndpoint { .. } => "Use the URL that answers",
            Self::ConfirmNpxInstall => "Add `-y`",
            Self::EnablePythonUtf8 => "Set `PYTHONUTF8`",
            Self::PinPythonSdk => "Add `--with mcp<2`",
        }
    }

    /// Fails if the entry of `server` does not have the expected form, or already has the fix.
    pub fn create_edits(self, server: &Server) -> Result<Vec<Edit>, InapplicableFixError> {
        self.create_edit(server).map(|edit| vec![edit]).ok_or(InapplicableFixError)
    }

    fn create_edit(self, server: &Server) -> Option<Edit> {
        let (config, pointer) = (server.get_config(), server.get_pointer());
        let (inner, env_pointer) = (config.get_inner_server(), pointer.join(ServerField::Env.as_str()));
        let program = inner.command.map(|(_, command)| get_base_name(command)).unwrap_or_default();
        let prepend_args = |new_args: &[&str]| {
            let mut args: Vec<_> = config.get_args().iter().map(Node::to_value).collect();
            let start = args.len() - inner.args.len();
            args.splice(start..start, new_args.iter().copied().map(Value::from));
            let is_present = inner.args.iter().any(|it| it.as_str() == new_args.last().copied());
            (!is_present).then(|| Edit::Set(pointer.join(ServerField::Args.as_str()), args.into()))
        };
        match self {
            Self::ChangeEndpoint { endpoint } => {
                let url_pointer = match config.is_relay() {
                    true => env_pointer.join(launcher_entry::URL_VARIABLE),
                    false => pointer.join(ServerField::Url.as_str()),
                };
                let (_, url) = inner.url.filter(|(_, url)| endpoint.keeps_tenant_segments(url))?;
                Some(Edit::Set(url_pointer, endpoint.rewrite_url(url)?.into()))
            }
            Self::ConfirmNpxInstall if program == "npx" => prepend_args(&["-y"]),
            Self::PinPythonSdk if program == "uvx" => prepend_args(&["--with", "mcp<2"]),
            Self::EnablePythonUtf8
                if inner.command.is_some()
                    && !is_docker(&program)
                    && !matches!(program.as_str(), "wsl" | "ssh")
                    && config.get_env_value("PYTHONUTF8").is_none() =>
            {
                Some(Edit::Set(env_pointer.join("PYTHONUTF8"), "1".into()))
            }
            _ => None,
        }
    }
}

impl Diagnostic for InapplicableFixError {
    fn code(&self) -> ErrorCode {
        ErrorCode::Conflict
    }

    fn remediation(&self) -> Remediation {
        Remediation::new("Test the server again.")
    }
}
