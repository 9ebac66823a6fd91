//! Reads the variables of a missing env file from its template, such as `.env.example`.

use std::collections::HashSet;
use std::path::Path;

use super::guidance::MAX_GUIDANCE_LENGTH;
use crate::cursor::{env_file, variables};
use crate::detection::{self, ValueContext};
use crate::secrets::SecretOverrides;
use crate::{Redacted, Result};

const TEMPLATE_SUFFIXES: [&str; 4] = [".example", ".sample", ".template", ".dist"];
const QUOTES: [char; 2] = ['"', '\''];

pub struct TemplateVariable {
    pub key: String,
    /// The comments directly above the variable and after its value.
    pub guidance: Redacted,
    pub default: Option<Redacted>,
}

/// Returns an empty list if the env file at `path` has no template.
pub fn read_template(path: &Path) -> Result<Vec<TemplateVariable>> {
    for suffix in TEMPLATE_SUFFIXES {
        let mut template_path = path.as_os_str().to_owned();
        template_path.push(suffix);
        // A link in a cloned project could copy the values of any file of the user.
        if !Path::new(&template_path).is_symlink()
            && let Some(text) = env_file::read_env_file(template_path.as_ref())?
        {
            return Ok(parse_template(&text));
        }
    }
    Ok(Vec::new())
}

fn parse_template(text: &str) -> Vec<TemplateVariable> {
    let (lines, mut seen_keys) = (Vec::from_iter(text.split('\n')), HashSet::new());
    let assignments = env_file::parse_assignments(text).filter_map(|pair| {
        let key = pair.key.strip_prefix("export ").unwrap_or(pair.key).trim();
        if !variables::is_valid_name(key) || !seen_keys.insert(key) {
            return None;
        }
        let preceding_lines = lines[..pair.line_number - 1].iter().rev();
        let mut comments: Vec<_> =
            preceding_lines.map_while(|line| Some(line.trim().strip_prefix('#')?.trim())).collect();
        comments.reverse();
        let is_quoted = text[..pair.span.start].ends_with(QUOTES);
        let (value, inline_comment) =
            if is_quoted { (pair.value, None) } else { split_inline_comment(pair.value) };
        comments.extend(inline_comment);
        let context = ValueContext::Named(key);
        let default = Redacted::from_value(value, context, &SecretOverrides::default());
        let is_usable = !value.is_empty()
            && default.as_str() == value
            && env_file::format_assignment(key, value).is_some()
            && !detection::is_secret_name(key)
            && detection::find_placeholder(value, context).is_none();
        Some(TemplateVariable {
            key: key.into(),
            guidance: Redacted::from_text(&comments.join("\n")).truncate_chars(MAX_GUIDANCE_LENGTH),
            default: is_usable.then_some(default),
        })
    });
    assignments.collect()
}

/// Returns the unquoted value and its comment. Templates use dotenv syntax, whereas Cursor would pass the
/// comment to the server as part of the value.
fn split_inline_comment(text: &str) -> (&str, Option<&str>) {
    for quote in QUOTES {
        if let Some((value, rest)) = text.strip_prefix(quote).and_then(|it| it.split_once(quote))
            && let Some(comment) = rest.trim_start().strip_prefix('#')
        {
            return (value, Some(comment.trim()));
        }
    }
    let mut offsets = text.match_indices('#').map(|(offset, _)| offset);
    match offsets.find(|&offset| offset == 0 || text[..offset].ends_with(char::is_whitespace)) {
        Some(offset) => (text[..offset].trim_end(), Some(text[offset + 1..].trim())),
        None => (text, None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inline_comment_is_guidance_and_not_part_of_the_default() {
        let text =
            "# Where\nREGION=eu # or us\nTEAM= # Ask Ada\nTITLE=\"a # b\"\nZONE='a # b' # c\nPAGE=a#b\n";
        let variables = parse_template(text);
        let actual =
            variables.iter().map(|it| (it.default.as_ref().map(|it| it.as_str()), it.guidance.as_str()));
        let expected = [
            (Some("eu"), "Where\nor us"),
            (None, "Ask Ada"),
            (Some("a # b"), ""),
            (Some("a # b"), "c"),
            (Some("a#b"), ""),
        ];
        assert_eq!(Vec::from_iter(actual), expected);
    }
}
