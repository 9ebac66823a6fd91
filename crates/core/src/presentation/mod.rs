//! Formats entries and change titles for both the GUI and the CLI.

mod compare;
mod drift;
mod equivalence;
mod past_tense;
mod resolved;
mod summary;
mod value;

pub use compare::{FieldComparison, FieldPair, ServerComparison, compare_scopes, pair_fields};
pub use drift::{FieldDifference, ServerCopies, ServerVersion, list_server_copies};
pub use equivalence::{compare_entries, find_differing_fields};
pub use past_tense::format_past_tense;
pub use resolved::resolve_masked_value;
pub(crate) use summary::format_entry_summary;
pub use summary::format_server_summary;
pub use value::{flatten_fields, format_value};
