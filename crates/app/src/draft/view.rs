use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use serde::Serialize;
use ts_rs::TS;

use super::disk_state::{DiskState, FieldConflict};
use super::field_annotations::{FieldAnnotation, build_field_annotations};
use super::form::{self, ServerForm};
use super::model::{Draft, DraftTarget};
use super::packages::{PackageField, list_package_fields};
use super::utf16::Utf16Index;
use crate::fix_view::{FixKind, FixView};
use mcpdesk_core::jsonc::{Document, Node, ParseError, Pointer, Span};
use mcpdesk_core::ops::SideEffect;
use mcpdesk_core::ops::lint::{self, Finding, FindingId, FixAction, RuleId, Severity};
use mcpdesk_core::secrets::{MaskedText, find_references, launcher};
use mcpdesk_core::{ErrorView, Redacted, SuggestedAction, Workspace, cursor, presentation, repair};

#[derive(Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct DraftView {
    pub target: DraftTarget,
    pub name: Redacted,
    pub location: Redacted,
    /// Incremented when the backend, rather than user input, changes the text or the form.
    pub revision: u32,
    pub text: Redacted,
    /// `None` if the draft targets a whole file or `text` is not a JSON object.
    pub form: Option<ServerForm<Redacted>>,
    pub annotations: Vec<FieldAnnotation>,
    pub packages: Vec<PackageField>,
    pub findings: Vec<DraftFinding>,
    pub change_count: usize,
    pub new_secret_count: usize,
    pub side_effects: Vec<SideEffect>,
    /// The error that prevents saving, if any.
    pub save_error: Option<ErrorView>,
    pub conflicts: Option<Vec<FieldConflict>>,
    pub is_deleted: bool,
    /// Whether `save_error` is a syntax error in the config file on disk. `DraftEdit::Suspend` opens that
    /// file for repair.
    pub is_file_repairable: bool,
    pub has_suspended_draft: bool,
    pub callback_urls: Vec<Redacted>,
}

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
pub struct DraftFinding {
    pub id: FindingId,
    pub rule: RuleId,
    pub severity: Severity,
    pub message: Redacted,
    pub action: Option<SuggestedAction>,
    /// The finding's JSON pointer, relative to the entry with any launcher unwrapped, or to the document root
    /// if the draft targets a whole file.
    pub pointer: Pointer,
    /// `from` and `to` are the finding's start and end offsets in the draft's text, in UTF-16 code units.
    pub from: usize,
    pub to: usize,
    pub fix: Option<FixView>,
}

impl Draft {
    pub fn build_view(&mut self, workspace: &Workspace, options: &lint::LintOptions) -> DraftView {
        let [base, file] = self.build_partial_files();
        let snapshot = workspace.with_file(file.clone());
        let masked = self.text.as_ref().map(Document::parse);
        let key = self.entry_location.as_ref().map(|(key, _)| key.clone());
        let unmasked = key.as_ref().and_then(|key| snapshot.get_server(key).ok()).filter(|_| masked.is_ok());
        let unwrapped = key.as_ref().and_then(|_| masked.as_ref().map(unwrap_object_entry).transpose());
        let form = unwrapped.as_ref().map(|unwrapped| {
            let mut form = self.build_form(unwrapped.as_ref());
            form.update_texts(ServerForm::list_values_mut, |value| self.mask_references(value));
            Redacted::from_masked_fields(form, ServerForm::map_text)
        });
        let masked_references = unwrapped.and_then(|unwrapped| {
            Document::parse(&*self.mask_references(unwrapped.map(|it| it.to_string()))).ok()
        });
        let annotations =
            (masked_references.as_ref().and_then(Document::root).zip(unmasked)).map(|(masked, unmasked)| {
                build_field_annotations(
                    &snapshot,
                    self.get_file_id(),
                    masked,
                    unmasked.get_entry(),
                    !options.portable,
                )
            });

        let is_changed = self.is_changed();
        let new_secrets =
            if is_changed { self.find_new_secrets(&snapshot, key.as_ref()) } else { BTreeSet::new() };
        let planned = is_changed.then(|| self.predict_side_effects(workspace, base, file));
        let (side_effects, save_error) = match planned {
            Some(Ok(side_effects)) => (side_effects, None),
            Some(Err(error)) => (Vec::new(), Some(error.into())),
            None => (Vec::new(), None),
        };
        let saved = if let DraftTarget::Server { server } = &self.target {
            workspace.get_server(server).ok()
        } else {
            None
        };
        let path = Redacted::from_message(workspace.format_short_path(&self.base.path));
        DraftView {
            target: self.target.clone(),
            name: Redacted::from_id(&self.name),
            location: saved
                .map_or(path.clone(), |server| path + ":" + Redacted::from_number(server.get_line_number())),
            revision: self.revision,
            text: self.text.clone().into(),
            form,
            annotations: annotations.unwrap_or_default(),
            packages: list_package_fields(masked.as_ref()),
            findings: self.build_finding_views(&snapshot, options, &masked, &new_secrets),
            change_count: match saved.zip(unmasked) {
                _ if !is_changed => 0,
                Some((old, new)) => (count_changed_fields(old.get_entry(), new.get_entry())
                    + usize::from(old.get_name() != self.name))
                .max(1),
                None => 1,
            },
            new_secret_count: new_secrets.len(),
            side_effects,
            save_error,
            conflicts: if let DiskState::Conflict(fields) = &self.disk_state {
                Some(fields.clone())
            } else {
                None
            },
            is_deleted: self.disk_state == DiskState::EntryRemoved,
            is_file_repairable: self.is_file_repairable(workspace),
            has_suspended_draft: self.suspended.is_some(),
            callback_urls: vec![cursor::DESKTOP_CALLBACK.into(), cursor::WEB_CALLBACK.into()],
        }
    }

    /// Masks the secret references in `text`. Clones the shared mask table only if `text` contains one.
    fn mask_references(&mut self, text: MaskedText) -> MaskedText {
        if find_references(&text).next().is_none() {
            return text;
        }
        Arc::make_mut(&mut self.masks).mask_references(&text)
    }

    fn build_finding_views(
        &self,
        snapshot: &Workspace,
        options: &lint::LintOptions,
        masked: &Result<Document, ParseError>,
        new_secrets: &BTreeSet<usize>,
    ) -> Vec<DraftFinding> {
        let entry = self.entry_location.as_ref().map(|(key, _)| key.get_pointer()).unwrap_or_default();
        if let (Err(parse_error), Some(_)) = (masked, &self.entry_location) {
            return vec![self.build_syntax_finding(parse_error)];
        }
        // Report no findings for a new, empty form.
        if matches!(self.target, DraftTarget::New { .. }) && form::is_blank_entry(&self.text) {
            return Vec::new();
        }
        let unmasked = snapshot.get_file(self.get_file_id()).ok().and_then(|file| file.as_document());
        let utf16 = Utf16Index::new(&self.text);
        let to_view = |(id, mut finding): (FindingId, Finding)| {
            let is_secret = finding.fix.as_ref().is_some_and(|fix| fix.action == FixAction::MoveSecret);
            if is_secret && new_secrets.range(finding.span.clone()).next().is_some() {
                finding.severity = Severity::Hint;
                finding.message = "This value is a secret. Saving stores it outside the config file.".into();
            }
            let mut relative_pointer = finding.pointer.strip_prefix(&entry).unwrap_or_default();
            if masked.as_ref().is_ok_and(|masked| masked.get(&relative_pointer).is_none()) {
                relative_pointer = relative_pointer.map_segments(|key| self.masks.get_masked_key(key));
            }
            let span = match masked {
                Ok(masked) => find_underline_span(
                    masked,
                    &relative_pointer,
                    &finding,
                    unmasked.and_then(|unmasked| unmasked.get(&finding.pointer)),
                ),
                Err(parse_error) => self.find_error_span(parse_error),
            };
            let root =
                masked.as_ref().ok().and_then(Document::root).filter(|_| self.entry_location.is_some());
            DraftFinding {
                id,
                rule: finding.rule,
                severity: finding.severity,
                message: finding.message,
                action: finding.action,
                pointer: root.map_or(relative_pointer.clone(), |root| {
                    launcher::to_inner_pointer(root, &relative_pointer)
                }),
                from: utf16.to_utf16_offset(span.start),
                to: utf16.to_utf16_offset(span.end),
                fix: finding.fix.as_ref().map(FixView::from_fix),
            }
        };
        // `masked_file_text` contains the entry under its original name or `PLACEHOLDER_KEY`.
        let is_renamed = self.entry_location.as_ref().is_some_and(|(key, _)| key.name != self.name);
        lint::assign_finding_ids(self.get_file_id(), self.collect_findings(snapshot, options))
            .filter(|(_, finding)| !(is_renamed && finding.rule == RuleId::ServerName))
            .map(to_view)
            .collect()
    }

    fn build_syntax_finding(&self, parse_error: &ParseError) -> DraftFinding {
        let (span, utf16) = (self.find_error_span(parse_error), Utf16Index::new(&self.text));
        let repair = repair::repair_json(&self.text)
            .filter(|it| it.text.contains(cursor::SERVERS) == self.text.contains(cursor::SERVERS));
        let title = repair.and_then(|repair| Some(Redacted::from_message(&repair.steps.first()?.action)));
        DraftFinding {
            id: FindingId::new(self.get_file_id(), RuleId::Syntax, &Pointer::default(), 1),
            rule: RuleId::Syntax,
            action: None,
            severity: Severity::Error,
            message: repair::diagnose_syntax_error(&self.text).map_or_else(
                || Redacted::from_message(parse_error),
                |step| Redacted::from_message(step.cause),
            ),
            pointer: Pointer::default(),
            from: utf16.to_utf16_offset(span.start),
            to: utf16.to_utf16_offset(span.end),
            fix: title.map(|title| FixView { title, kind: FixKind::Review }),
        }
    }

    fn find_error_span(&self, parse_error: &ParseError) -> Span {
        let start = repair::diagnose_syntax_error(&self.text).map_or(parse_error.offset, |step| step.offset);
        start..self.text.ceil_char_boundary(start + 1)
    }
}

/// Returns the entry with any launcher unwrapped, or `None` unless `parsed` is a JSON object.
fn unwrap_object_entry(parsed: &Result<Document, ParseError>) -> Option<serde_json::Value> {
    parsed.as_ref().ok()?.root().filter(|root| root.as_object().is_some()).map(launcher::unwrap_launcher)
}

/// Returns the span of `finding` in `masked`. Uses `pointer`, because `finding.span` refers to the unmasked
/// text.
fn find_underline_span(
    masked: &Document,
    pointer: &Pointer,
    finding: &Finding,
    unmasked: Option<&Node>,
) -> Span {
    let Some(node) = masked.get(pointer) else { return 0..0 };
    let member =
        pointer.split_last().and_then(|(parent, key)| masked.get(&parent)?.as_object()?.get_member(&key));
    let is_container = node.as_object().is_some() || node.as_array().is_some();
    match member {
        Some(member)
            if is_container || unmasked.is_some_and(|unmasked| finding.span.start < unmasked.span.start) =>
        {
            member.key_span.clone()
        }
        None if is_container => node.span.start..node.span.start + 1,
        _ => node.span.clone(),
    }
}

fn count_changed_fields(old: &Node, new: &Node) -> usize {
    let [old, new] = [old, new].map(|entry| {
        presentation::flatten_fields(&launcher::unwrap_launcher(entry)).into_iter().collect::<HashSet<_>>()
    });
    old.symmetric_difference(&new).map(|(field, _)| field).collect::<HashSet<_>>().len()
}
