//! The origin of a change to the config files, for error messages.

use std::fmt;
use std::path::PathBuf;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum ChangeCause {
    Record {
        id: u64,
        title: String,
        /// The short path of the record's project. `None` for a project of the workspace.
        other_project: Option<PathBuf>,
    },
    ExternalEdit,
}

impl fmt::Display for ChangeCause {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Record { id, title, other_project: None } => write!(formatter, "change {id} ({title})"),
            Self::Record { id, title, other_project: Some(root) } => {
                write!(formatter, "change {id} ({title}) in {}", root.display())
            }
            Self::ExternalEdit => formatter.write_str("an edit made elsewhere"),
        }
    }
}
