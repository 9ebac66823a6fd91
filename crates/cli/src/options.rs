//! The options that every subcommand accepts.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use mcpdesk_core::{Directories, Error, Project, Result, Scope};

#[derive(Args)]
#[command(next_help_heading = "Shared options")]
pub struct GlobalOptions {
    /// The project directory [default: the nearest ancestor with .cursor or .git]
    #[arg(long, global = true, value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// The config file to use [default: the one with the effective entry; global for new servers]
    #[arg(long, global = true)]
    pub scope: Option<ScopeName>,
    /// Print the changes without writing them
    #[arg(long, global = true)]
    pub dry_run: bool,
    /// Answer yes to every confirmation prompt
    #[arg(long, short, global = true)]
    pub yes: bool,
}

// Not a doc comment, because clap would use it as the description of each subcommand that flattens this.
#[derive(Args)]
pub struct AllProjectsOption {
    /// Cover the global file and every known project
    #[arg(long)]
    pub all: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ScopeName {
    Global,
    Project,
}

impl GlobalOptions {
    pub fn resolve_project(&self, directories: &Directories) -> Result<Option<Project>> {
        match &self.project {
            Some(project_directory) => Project::open(directories, project_directory),
            None => {
                let current_directory =
                    std::env::current_dir().map_err(|cause| Error::io("find", ".".as_ref(), &cause))?;
                Ok(Project::find_enclosing(directories, &current_directory))
            }
        }
    }
}

impl From<ScopeName> for Scope {
    fn from(name: ScopeName) -> Self {
        match name {
            ScopeName::Global => Self::Global,
            ScopeName::Project => Self::Project,
        }
    }
}
