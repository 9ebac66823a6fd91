//! Integration with the user's desktop: Cursor, the file manager, and the command line's link on macOS.

mod cli_link;
mod error;
mod open_file;

pub use cli_link::{CliLinkState, get_cli_link_state, install_cli_link};
pub use open_file::{open_in_cursor, reveal_file};
