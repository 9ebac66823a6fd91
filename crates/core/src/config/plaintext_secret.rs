use std::collections::{BTreeMap, BTreeSet};

use super::{ConfigFile, Server, ServerId, Workspace};
use crate::FileId;
use crate::jsonc::{Pointer, Span};
use crate::secrets::redact;
use crate::secrets::scan::{self, MIN_SUBSTRING_MATCH_LENGTH, PlaintextValue, build_searcher};

/// One plaintext secret in a file.
pub struct PlaintextSecret {
    pub file_id: FileId,
    pub server: Option<ServerId>,
    /// For a secret in a comment, the pointer of the associated entry, or the root pointer if there is none.
    pub pointer: Pointer,
    pub value: String,
    pub label: String,
    pub span: Span,
    /// Whether the secret is in a comment or a shadowed duplicate key, so that no server receives it.
    pub is_inert: bool,
    pub is_number: bool,
}

impl PlaintextSecret {
    /// Returns the splice that substitutes `replacement` for the secret, quoted if the secret is a number.
    pub fn create_replacement(&self, replacement: String) -> (Span, String) {
        (self.span.clone(), if self.is_number { format!("\"{replacement}\"") } else { replacement })
    }

    /// Returns the server that receives this value, or `None` if the secret is inert.
    pub fn get_receiving_server(&self) -> Option<&ServerId> {
        self.server.as_ref().filter(|_| !self.is_inert)
    }

    pub fn get_server_name(&self) -> &str {
        self.server.as_ref().map_or("file", |server| &server.name)
    }

    /// Finds occurrences of `values` in the strings of `file` that do not overlap a secret in `detected`.
    pub fn find_undetected_copies(
        workspace: &Workspace,
        file: &ConfigFile,
        values: &BTreeSet<&str>,
        detected: &[Self],
    ) -> Vec<Self> {
        // Skips short values, because a short password may equal a user name or database name.
        let searcher =
            build_searcher(values.iter().filter(|value| value.len() >= 2 * MIN_SUBSTRING_MATCH_LENGTH));
        let Some(((document, root), searcher)) =
            file.as_document().and_then(|it| Some((it, it.root()?))).zip(searcher)
        else {
            return Vec::new();
        };
        let ends: BTreeMap<_, _> = detected.iter().map(|it| (it.span.start, it.span.end)).collect();
        let is_detected =
            |span: &Span| ends.range(..span.end).next_back().is_some_and(|(_, end)| *end > span.start);
        let mut copies = Vec::new();
        scan::visit_values(root, &mut |trail, node, text, context| {
            let parts: Vec<_> = searcher.find_iter(text).map(|it| it.range()).collect();
            if parts.is_empty()
                || node.as_str().is_none()
                || workspace.user.secret_overrides.is_secret(text) == Some(false)
            {
                return;
            }
            let spans = document.map_to_source_spans(node, parts.iter().cloned());
            for (part, span) in parts.into_iter().zip(spans).filter(|(_, span)| !is_detected(span)) {
                let pointer = trail.to_pointer();
                copies.push(Self {
                    file_id: file.id,
                    server: ServerId::from_pointer(file.id, &pointer),
                    pointer,
                    value: text[part].into(),
                    label: redact::redact_name(scan::get_label(context).unwrap_or("TOKEN")).into(),
                    span,
                    is_inert: trail.shadowed,
                    is_number: false,
                });
            }
        });
        copies
    }

    /// Returns all plaintext secrets in `file`, with inert ones last.
    pub fn find_in_file(workspace: &Workspace, file: &ConfigFile) -> Vec<Self> {
        Self::collect_in_span(
            workspace,
            file,
            file.get_scan_source().find_plaintext(&workspace.user.secret_overrides),
            0..file.get_text().len(),
        )
    }

    pub fn find_in_server(workspace: &Workspace, server: &Server) -> Vec<Self> {
        let mut found = scan::find_plaintext(server.get_entry(), &workspace.user.secret_overrides);
        found.iter_mut().for_each(|it| it.pointer = server.get_pointer().concat(&it.pointer));
        Self::collect_in_span(workspace, server.file, found, server.get_span_with_comments())
    }

    /// Collects the secrets in `values` and in the comments within `extent`.
    fn collect_in_span(
        workspace: &Workspace,
        file: &ConfigFile,
        values: Vec<PlaintextValue>,
        extent: Span,
    ) -> Vec<Self> {
        let Some(document) = file.as_document() else { return Vec::new() };
        let (file_id, mut all) = (file.id, Vec::new());
        for found in values {
            let (is_inert, is_number) = (found.shadowed, found.node.as_str().is_none());
            for (secret_match, span) in found.matches.iter().zip(found.get_source_spans(document)) {
                let (server, value) = (
                    ServerId::from_pointer(file_id, &found.pointer),
                    found.as_text()[secret_match.range.clone()].into(),
                );
                all.push(PlaintextSecret {
                    file_id,
                    server,
                    pointer: found.pointer.clone(),
                    value,
                    label: redact::redact_name(&secret_match.label).into(),
                    span,
                    is_inert,
                    is_number,
                });
            }
        }
        let mut in_comments =
            scan::find_secrets_in_comments(document, &extent, &workspace.user.secret_overrides);
        // A duplicate of a secret without a key name or vendor prefix is detectable only by matching the
        // value.
        let values =
            all.iter().map(|it| it.value.as_str()).filter(|value| value.len() >= MIN_SUBSTRING_MATCH_LENGTH);
        if !document.find_comments_in(&extent).is_empty()
            && let Some(searcher) = build_searcher(values)
        {
            for comment in document.find_comments_in(&extent) {
                let copies = searcher.find_iter(document.get_source(comment));
                in_comments
                    .extend(copies.map(|copy| comment.start + copy.start()..comment.start + copy.end()));
            }
        }
        in_comments.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
        in_comments.dedup_by(|later, earlier| later.start < earlier.end);
        let mut extents: Vec<_> = workspace
            .iter_file_servers(file)
            .filter(|_| !in_comments.is_empty())
            .map(|it| (it.get_span_with_comments(), it))
            .collect();
        extents.sort_by_key(|(extent, _)| extent.start);
        for span in in_comments {
            let enclosing = extents.get(extents.partition_point(|(extent, _)| extent.end <= span.start));
            let server = enclosing
                .filter(|(extent, _)| extent.contains(&span.start))
                .map(|(_, server)| server.get_id());
            let pointer = server.as_ref().map(ServerId::get_pointer).unwrap_or_default();
            let value = document.get_source(&span).into();
            all.push(PlaintextSecret {
                file_id,
                server,
                pointer,
                value,
                label: "COMMENT".into(),
                span,
                is_inert: true,
                is_number: false,
            });
        }
        all.sort_by_key(|candidate| candidate.is_inert);
        all
    }
}
