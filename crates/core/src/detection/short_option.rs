//! Detects passwords passed to database clients with `-p`. The option more often specifies a port, path or
//! package, so detection depends on the other arguments.

use super::heuristics::is_number;
use super::names::is_next_flag;
use crate::command_line::program::is_script;

/// Returns the word index and text of each password in `words`. The password is a suffix of its word.
pub fn find_short_option_passwords<'a>(words: &[&'a str]) -> Vec<(usize, &'a str)> {
    // `python -u` takes no value.
    let has_user = words.iter().enumerate().any(|(index, word)| match *word {
        "-u" | "-U" | "--user" | "--username" => {
            words.get(index + 1).is_some_and(|next| !next.starts_with('-') && !is_script(next))
        }
        _ => word.starts_with("--user=") || word.strip_prefix("-u").is_some_and(|user| !user.contains('=')),
    });
    let find_password = |(index, word): (usize, &&'a str)| match word.strip_prefix("-p")? {
        "" => {
            words.get(index + 1).filter(|next| has_user && !is_next_flag(next)).map(|next| (index + 1, *next))
        }
        attached => {
            // Go programs use one hyphen for long options: `-port=80`, `-pretty`.
            let (name, value) = attached.split_once('=').unzip();
            let is_option = name.unwrap_or(attached).chars().all(|it| it.is_ascii_lowercase() || it == '-');
            let has_value = value.is_some() || words.get(index + 1).is_some_and(|it| !it.starts_with('-'));
            let follows_user = words[index.saturating_sub(2)..index].iter().any(|it| it.starts_with("-u"));
            let is_known_option = ["ort", "ass", "assword", "ath"].contains(&name.unwrap_or(attached));
            (!is_option || has_user && !is_known_option && (follows_user || !has_value))
                .then_some((index, attached))
        }
    };
    words.iter().enumerate().filter_map(find_password).filter(|(_, it)| !is_port_mapping(it)).collect()
}

/// Matches values such as `5432`, `=5432` and `127.0.0.1:8080:80/tcp`.
fn is_port_mapping(value: &str) -> bool {
    let ports = value.trim_start_matches('=').trim_end_matches("/tcp").trim_end_matches("/udp");
    ports.split([':', '.', '-']).all(|part| part.len() <= 5 && is_number(part))
}
