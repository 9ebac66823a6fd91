//! Finds secrets and unfilled placeholders in strings, first by syntactic structure and then by vendor
//! prefix.
//!
//! Detection runs on every string at every keystroke, so all scans take linear time.

mod credential;
mod heuristics;
mod names;
mod placeholder;
mod placeholder_keywords;
mod prefix;
mod reference;
mod scanner;
mod search;
mod secret_match;
mod short_option;
mod strict;
#[cfg(test)]
mod tests;
mod token_patterns;
mod tokens;
mod url;
mod value_context;
mod words;

pub use names::is_secret_name;
pub use placeholder::find_placeholder;
pub use search::{find_secrets_in_text, find_secrets_in_value};
pub use secret_match::{SecretMatch, sort_and_merge_matches};
pub use short_option::find_short_option_passwords;
pub use strict::find_possible_secrets;
pub use value_context::ValueContext;
