use mcpdesk_core::ops::PendingChange;

use super::latest_slot::LatestResultSlot;

/// Only the latest preview can be committed.
pub type PreviewStore = LatestResultSlot<StoredPreview>;

pub struct StoredPreview {
    pub pending_change: PendingChange,
    pub saves_draft: bool,
}
