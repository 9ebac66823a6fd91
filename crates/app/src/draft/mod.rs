//! The current draft, shared by the form and the JSON editor.
//!
//! A draft is masked JSON text that replaces a span of `masked_file_text`, the masked text of the whole
//! config file. Saving splices it in, unmasks the result and passes it to the planner.

mod apply_form;
mod comments;
mod disk_state;
mod edit;
mod error;
mod field_annotations;
mod form;
mod form_state;
mod from_import;
mod model;
mod packages;
mod partial_file;
mod rebase;
mod relocation;
mod removals;
mod save;
mod snapshot;
mod suspension;
mod transport;
mod utf16;
mod view;

pub use edit::DraftEdit;
pub(crate) use error::DraftError;
#[cfg(test)]
pub(crate) use form::ServerForm;
pub(crate) use model::Draft;
pub use model::DraftTarget;
pub(crate) use save::NewSecretPolicy;
pub use view::DraftView;
