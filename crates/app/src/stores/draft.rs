use std::sync::Arc;

use mcpdesk_core::Result;

use super::arc_cell::ArcCell;
use crate::draft::{Draft, DraftError};

/// Holds the open draft. Each edit is applied to a clone, which is stored only after the edit has succeeded.
#[derive(Default)]
pub struct DraftStore(ArcCell<DraftSlot>);

#[derive(Default)]
pub struct DraftSlot {
    pub draft: Option<Draft>,
    /// Incremented when `draft` is replaced rather than edited.
    generation: u64,
}

impl DraftStore {
    pub fn load(&self) -> Arc<DraftSlot> {
        self.0.load()
    }

    /// Stores the draft that `open` returns. `open` receives the last revision, and may be called repeatedly.
    pub fn open_draft<R>(&self, mut open: impl FnMut(u32) -> Result<(Draft, R)>) -> Result<R> {
        self.0.try_update(|slot| {
            let (draft, result) = open(slot.draft.as_ref().map_or(0, Draft::get_revision))?;
            Ok((slot.create_next_generation(Some(draft)), result))
        })
    }

    /// Applies `edit` to the draft. If a concurrent edit finishes first, retries `edit` on the updated draft.
    /// Fails if the draft was replaced, because `edit` would then apply to another entry or file.
    pub fn edit_draft<R>(&self, mut edit: impl FnMut(&mut Draft) -> Result<R>) -> Result<R> {
        let mut expected_generation = None;
        self.0.try_update(|slot| {
            let mut draft = slot.draft.clone().ok_or(DraftError::NotOpen)?;
            if *expected_generation.get_or_insert(slot.generation) != slot.generation {
                return Err(DraftError::Replaced.into());
            }
            let had_suspended_draft = draft.has_suspended_draft();
            let result = edit(&mut draft)?;
            let generation = slot.generation + u64::from(draft.has_suspended_draft() != had_suspended_draft);
            Ok((DraftSlot { draft: Some(draft), generation }, result))
        })
    }

    /// Does nothing if the draft was edited or replaced after `expected` was loaded.
    pub fn replace_if_unchanged(&self, expected: &Arc<DraftSlot>, draft: Option<Draft>) {
        self.0.compare_and_swap(expected, expected.create_next_generation(draft));
    }

    pub fn close_draft(&self) {
        self.0.update(|slot| (slot.create_next_generation(None), ()));
    }
}

impl DraftSlot {
    fn create_next_generation(&self, draft: Option<Draft>) -> Self {
        Self { draft, generation: self.generation + 1 }
    }
}
