//! The use cases of both front ends, as stateless operations on a `Workspace` snapshot.
//!
//! An operation that edits files returns a [`Change`], which a front end previews and commits as a
//! [`PendingChange`]. A planner that needs no additional logic is re-exported rather than wrapped.

pub mod annotations;
mod check_targets;
mod error;
pub mod history;
pub mod import;
pub mod lint;
pub mod lost_servers;
pub mod other_clients;
mod pending_change;
pub mod probe;
pub mod projects;
pub mod secret_inventory;
pub mod secret_moves;
pub mod secret_sources;
pub mod secrets;
pub mod servers;
pub mod setup;
pub mod status;
#[cfg(test)]
mod tests;
pub mod tools;
pub mod transfer;
pub mod versions;

pub use pending_change::{ConfirmationPolicy, PendingChange};

pub use crate::change::{Change, DiffLine, DiffLineKind, FileDiff, SideEffect, SideEffectKind};
