//! End-to-end CLI tests, with a real keyring and real shells in a temporary home directory.

#[cfg(target_os = "linux")]
mod call;
mod check;
#[cfg(target_os = "linux")]
mod check_ci;
mod check_scope;
#[cfg(target_os = "linux")]
mod contract;
#[cfg(target_os = "linux")]
mod diagnosis;
mod editing;
#[cfg(target_os = "linux")]
mod fault_injection;
#[cfg(target_os = "linux")]
mod foreign_references;
mod git;
#[cfg(target_os = "linux")]
mod git_differential;
mod import;
mod import_export;
#[cfg(target_os = "linux")]
mod keepassxc;
#[cfg(target_os = "linux")]
mod keyring;
#[cfg(target_os = "linux")]
mod login_shells;
#[cfg(target_os = "linux")]
mod other_clients;
#[cfg(target_os = "linux")]
mod output;
mod policy;
#[cfg(target_os = "linux")]
mod portable_launcher;
#[cfg(target_os = "linux")]
mod probe;
mod projects;
#[cfg(target_os = "linux")]
mod secret_lifecycle;
#[cfg(target_os = "linux")]
mod secret_migration;
#[cfg(target_os = "linux")]
mod secret_model;
#[cfg(target_os = "linux")]
mod secret_replacement;
#[cfg(target_os = "linux")]
mod secret_rotation;
#[cfg(target_os = "linux")]
mod secret_sources;
#[cfg(target_os = "linux")]
mod secret_variables;
#[cfg(target_os = "linux")]
mod secrets;
#[cfg(target_os = "linux")]
mod setup;
mod several_servers;
#[cfg(target_os = "linux")]
mod status;
mod test_environment;
#[cfg(target_os = "linux")]
mod test_inputs;
#[cfg(target_os = "linux")]
mod tools;
mod transfer;
#[cfg(target_os = "linux")]
mod versions;
#[cfg(windows)]
mod windows;
