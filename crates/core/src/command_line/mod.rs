//! Shell-independent command-line parsing and classification of the programs that start servers.

pub mod package;
pub mod package_spec;
pub mod program;
pub mod runner;
pub mod shell;
pub mod variables;
pub mod wrappers;
