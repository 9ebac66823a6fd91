//! Asks package and container registries for versions, with the settings of each entry's runner.

mod client;
mod error;
mod lookup;
mod npm;
mod npm_files;
mod npm_settings;
mod oci;
mod python;
mod python_settings;
mod runtime;
mod settings;

pub use self::error::VersionError;
pub use self::lookup::{LookupGoal, PackageStatus, VersionState, check_packages};
