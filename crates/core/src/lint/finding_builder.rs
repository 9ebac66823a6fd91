use super::{EntryContext, Finding, Fix, FixAction, RuleId, Severity};
use crate::jsonc::{Edit, Pointer, Span};
use crate::{Redacted, SuggestedAction};

/// A `Finding` before redaction. Redaction is deferred, so that findings beyond the retention limit are never
/// scanned for secrets.
pub struct FindingBuilder {
    pub rule: RuleId,
    pub severity: Severity,
    /// May contain names and paths. A config value must be formatted with `CheckContext::quote_redacted`.
    pub message: String,
    pub action: Option<SuggestedAction>,
    pub pointer: Pointer,
    pub span: Span,
    /// The title and the action of the fix.
    pub fix: Option<(String, FixAction)>,
}

impl FindingBuilder {
    pub fn build(self) -> Finding {
        let Self { rule, severity, message, action, pointer, span, fix } = self;
        let fix = fix.map(|(title, action)| Fix { title: Redacted::from_message(title), action });
        Finding { rule, severity, message: Redacted::from_message(message), action, pointer, span, fix }
    }

    pub fn set_fix(&mut self, title: impl Into<String>, action: FixAction) {
        self.fix = Some((title.into(), action));
    }

    pub fn set_unsafe_fix(&mut self, title: impl Into<String>, edits: impl Into<Vec<Edit>>) {
        self.set_fix(title, FixAction::Unsafe(edits.into()));
    }

    /// Sets a fix whose `edits` preserve the launch configuration of `entry`. The fix is safe only for a
    /// stdio entry, because any edit can invalidate a remote entry's OAuth session.
    pub fn set_cleanup_fix(
        &mut self,
        entry: &EntryContext,
        title: impl Into<String>,
        edits: impl Into<Vec<Edit>>,
    ) {
        let create_action = if entry.config.is_local() { FixAction::Safe } else { FixAction::Unsafe };
        self.set_fix(title, create_action(edits.into()));
    }

    /// Sets an unsafe fix that replaces the reported value with `value`.
    pub fn set_replacement_fix(&mut self, title: impl Into<String>, value: impl Into<serde_json::Value>) {
        self.set_unsafe_fix(title, [Edit::Set(self.pointer.clone(), value.into())]);
    }

    /// Sets an unsafe fix that renames the reported member to `key`.
    pub fn set_rename_fix(&mut self, title: impl Into<String>, key: &str) {
        self.set_unsafe_fix(title, [Edit::Rename(self.pointer.clone(), key.into())]);
    }

    pub fn create_removal_edit(&self) -> [Edit; 1] {
        [Edit::Remove(self.pointer.clone())]
    }
}
