use std::path::PathBuf;

use crate::commands::registry::RegistryOption;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true))]
pub struct ImportArgs {
    /// A file, an install link, or - to read any supported format from standard input
    #[arg(value_name = "FILE|-|LINK", group = "what")]
    pub(super) source: Option<PathBuf>,
    /// List the other clients on this machine that have servers
    #[arg(long, group = "what")]
    pub(super) clients: bool,
    /// Import the servers of one of those clients
    #[arg(long, value_name = "CLIENT", group = "what")]
    pub(super) from: Option<String>,
    /// Import a server listed by `mcpdesk search`
    #[arg(long, value_name = "NAME", group = "what")]
    pub(super) from_registry: Option<String>,
    /// The package or transport kind of a registry server, such as npm, PyPI, OCI or HTTP [default: the first
    /// listed]
    #[arg(long, value_name = "KIND", requires = "from_registry")]
    pub(super) via: Option<String>,
    /// Import only this server; may be repeated
    #[arg(long, value_name = "NAME")]
    pub(super) only: Vec<String>,
    /// Import a single server under this name
    #[arg(long = "as", value_name = "NAME")]
    pub(super) name: Option<String>,
    /// Set the value of a placeholder or an input
    #[arg(long, value_name = "LABEL=VALUE", allow_hyphen_values = true)]
    pub(super) input: Vec<String>,
    #[command(flatten)]
    pub(super) registry: RegistryOption,
}
