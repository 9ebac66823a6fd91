use mcpdesk_core::config::ServerId;
use mcpdesk_core::ops::probe::PendingProbes;

use super::latest_slot::LatestResultSlot;

/// The probes of the updated entries. Those of the saved entries are in `ProbeStore::plans`, under the same id.
pub type UpdateTestStore = LatestResultSlot<(Vec<ServerId>, PendingProbes)>;
