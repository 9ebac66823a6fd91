//! The draft's config file with unrelated entries blanked, so that the cost of a keystroke is independent of
//! the entry count. Read-only: saving and fixing use the full file.

use std::sync::Arc;

use mcpdesk_core::config::{ConfigFile, ServerId, get_section_key};
use mcpdesk_core::cursor::ServerField;
use mcpdesk_core::jsonc::{Document, Member, Node, apply_splices};

pub struct PartialFile {
    pub base: Arc<ConfigFile>,
    /// The unmasked file text before and after the entry.
    before: String,
    after: String,
}

impl PartialFile {
    /// `unmasked` is the text of `base_file` with the draft applied, and `key` identifies the edited entry.
    /// Returns `None` if either version does not parse.
    pub fn new(base_file: &ConfigFile, key: &ServerId, unmasked: String) -> Option<Self> {
        let base = base_file.as_document()?;
        let changed = (unmasked != base.text()).then(|| Document::parse(unmasked)).transpose().ok()?;
        let edited = changed.as_ref().unwrap_or(base);
        let [base, edited] = [(base, edited), (edited, base)].map(|(document, other)| {
            let blanks = find_unrelated_entries(document, other, key)
                .map(|member| document.build_removal_splice(member));
            Document::parse(apply_splices(document.text(), blanks.collect())).ok()
        });
        let (base, edited) = base.zip(edited)?;
        let entry = edited.get(&key.get_pointer())?.span.clone();
        Some(Self {
            base: base_file.with_document(base).into(),
            before: edited.text()[..entry.start].into(),
            after: edited.text()[entry.end..].into(),
        })
    }

    pub fn splice_entry(&self, entry: &str) -> String {
        [&self.before, entry, &self.after].concat()
    }
}

/// Returns the entries of `document` that are not named `key.name` and are identical in `other`.
fn find_unrelated_entries<'a>(
    document: &'a Document,
    other: &'a Document,
    key: &'a ServerId,
) -> impl Iterator<Item = &'a Member> {
    [true, false].into_iter().flat_map(move |on| {
        let [own_section, other_section] = [document, other]
            .map(|it| it.root()?.get(get_section_key(on)).filter(|it| is_well_formed_section(it)));
        own_section.into_iter().flat_map(Node::members).filter(move |member| {
            let counterpart = other_section.and_then(|section| section.get(&member.key));
            member.key != key.name
                && counterpart.is_some_and(|counterpart| {
                    other.get_source(&counterpart.span) == document.get_source(&member.value.span)
                })
        })
    })
}

/// Returns `false` if `section` has a duplicate key or a misplaced server field, because those findings
/// depend on the other entries.
fn is_well_formed_section(section: &Node) -> bool {
    section.as_object().is_some_and(|object| object.iter_shadowed_members().next().is_none())
        && [ServerField::Command, ServerField::Url]
            .iter()
            .all(|field| section.get(field.as_str()).and_then(Node::as_str).is_none())
}
