//! Turns the comments of an entry into guidance for one of its values.

use crate::config::Server;
use crate::jsonc::{Pointer, Span, apply_splices};
use crate::secrets::redact::BULLETS;
use crate::secrets::scan::find_secrets_in_comments;
use crate::{Redacted, Workspace};

pub const MAX_GUIDANCE_LENGTH: usize = 600;

/// Returns the comments of the entry and of its field at `pointer`, without those of its other values.
pub fn read_guidance(workspace: &Workspace, server: &Server, pointer: &Pointer) -> Redacted {
    let (document, entry) = (server.document, server.get_entry());
    let entry_span = server.get_span_with_comments();
    let all_comments = document.find_comments_in(&entry_span);
    if all_comments.is_empty() {
        return Redacted::default();
    }
    let member =
        pointer.split_last().and_then(|(parent, key)| document.get(&parent)?.as_object()?.get_member(&key));
    let field_span = member
        .map(|it| it.key_span.start..it.value.span.end)
        .or_else(|| Some(document.get(pointer)?.span.clone()));
    let field_span = field_span.map_or(0..0, |span| document.extend_to_comments(&span));
    let is_relevant = |comment: &&Span| {
        field_span.contains(&comment.start)
            || !entry.members().any(|it| it.value.span.contains(&comment.start))
    };
    let secrets = find_secrets_in_comments(document, &entry_span, &workspace.user.secret_overrides);
    let texts = all_comments.iter().filter(is_relevant).take(MAX_GUIDANCE_LENGTH).map(|comment| {
        let overlapping = secrets.iter().filter(|it| it.start < comment.end && comment.start < it.end);
        let masks = overlapping.map(|it| {
            (it.start.saturating_sub(comment.start)..it.end.min(comment.end) - comment.start, BULLETS)
        });
        strip_comment_markers(&apply_splices(document.get_source(comment), masks.collect()))
    });
    Redacted::from_text(&texts.collect::<Vec<_>>().join("\n")).truncate_chars(MAX_GUIDANCE_LENGTH)
}

fn strip_comment_markers(comment: &str) -> String {
    let body = comment.strip_circumfix("/*", "*/").unwrap_or_else(|| comment.trim_start_matches('/'));
    let lines = body.lines().map(|line| line.trim().trim_start_matches('*').trim_start());
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}
