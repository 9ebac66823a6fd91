use super::value::{format_value, mask_references, quote_argument};
use crate::Redacted;
use crate::config::{RedactedEntry, RedactedServer};
use crate::cursor::{LauncherTarget, ServerConfig, ServerField, Transport};
use crate::jsonc::{Node, NodeKind};

/// Returns the command line or URL of `server` as a single line.
pub fn format_server_summary(server: &RedactedServer) -> Redacted {
    format_summary(&server.get_config())
}

pub(crate) fn format_entry_summary(entry: &RedactedEntry) -> Redacted {
    format_summary(&ServerConfig::new(&entry.as_value().into()))
}

fn format_summary(masked: &ServerConfig) -> Redacted {
    let (target, args) = match masked.get_launcher_target() {
        Some(LauncherTarget::Command(program, args)) => (Some(program), args),
        Some(LauncherTarget::Url(url, _)) => (Some(url), &[][..]),
        None if masked.get_intended_transport() == Transport::Remote => {
            (masked.get_value(ServerField::Url), &[][..])
        }
        None => (masked.get_value(ServerField::Command), masked.get_args()),
    };
    let Some(target) = target.filter(|node| !matches!(node.kind, NodeKind::Null)) else {
        return Redacted::default();
    };
    let format_node = |node: &Node| format_value(&node.to_value());
    let words = std::iter::once(format_node(target)).chain(args.iter().map(format_node).map(quote_argument));
    mask_references(&words.collect::<Vec<_>>().join(" "))
}
