//! Renders a suggested action as a command.

use mcpdesk_core::{ErrorView, Redacted, SuggestedAction};

/// Returns `text` followed by a sentence with the command for `action`.
pub fn append_action(text: &Redacted, action: Option<&SuggestedAction>) -> Redacted {
    let sentences = [text.clone()].into_iter().chain(action.map(format_action));
    Redacted::join(sentences.filter(|sentence| !sentence.is_empty()), " ")
}

/// Formats the message and the remediation of `error` on one line.
pub fn format_error_inline(error: impl Into<ErrorView>) -> Redacted {
    let ErrorView { message, help, action, .. } = error.into();
    message + " " + append_action(&help, action.as_ref())
}

fn format_action(action: &SuggestedAction) -> Redacted {
    use SuggestedAction::*;
    let sentence = match action {
        OpenProject => "To select one, pass --project DIR.",
        ListServers => "`mcpdesk list` shows the names.",
        ShowServer => "`mcpdesk show NAME` lists its fields.",
        ShowFindings => "Run `mcpdesk check` for details.",
        ApplyFixes => "`mcpdesk check --fix=all` applies the fix.",
        RepairFile => "`mcpdesk check` offers a repair.",
        RestoreBeforeChange { id } => {
            return Redacted::from("To restore: `mcpdesk history ")
                + Redacted::from_number(*id)
                + " --restore`.";
        }
        ListSecrets => "Run `mcpdesk secrets list` to list the stored secrets.",
        MoveSecrets => "Run `mcpdesk secrets move`.",
        ReplaceSecret => "Run `mcpdesk secrets replace NAME`.",
        BindSecret { secret } => {
            let name = secret.split(['{', '}']).nth(1).unwrap_or("NAME");
            return Redacted::from("Run `mcpdesk secrets bind ")
                + Redacted::from_name(name)
                + "` in that project.";
        }
        FillInSecret { .. } | FillInVariable { .. } | SetUp => "`mcpdesk setup` asks for what is missing.",
        RepairSecrets => "Run `mcpdesk secrets repair`.",
        ForgetSecret => "Run `mcpdesk secrets forget NAME`.",
        ConfirmVariable => "Run `mcpdesk secrets confirm VARIABLE` or `mcpdesk secrets override VARIABLE`.",
        PinVersions => "Run `mcpdesk pin`.",
        ImportServers => "Run `mcpdesk import SOURCE`.",
        ListClients => "`mcpdesk import --clients` lists the clients that have servers.",
        SearchRegistry => "`mcpdesk search TEXT` lists the names.",
        SetRegistry => "`mcpdesk registry` shows and sets it.",
        OpenLog => "",
    };
    sentence.into()
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::SuggestedAction::*;
    use super::*;

    #[test]
    fn suggested_commands_have_their_required_arguments() {
        for action in [
            ListServers,
            ShowServer,
            ShowFindings,
            ApplyFixes,
            RepairFile,
            RestoreBeforeChange { id: 1 },
            ListSecrets,
            MoveSecrets,
            ReplaceSecret,
            BindSecret { secret: "{KEY}".into() },
            SetUp,
            RepairSecrets,
            ForgetSecret,
            ConfirmVariable,
            PinVersions,
            ImportServers,
            ListClients,
            SearchRegistry,
            SetRegistry,
        ] {
            let sentence = format_action(&action);
            let command = sentence.split('`').nth(1).unwrap();
            assert!(crate::Cli::try_parse_from(command.split(' ')).is_ok(), "{command}");
        }
    }
}
