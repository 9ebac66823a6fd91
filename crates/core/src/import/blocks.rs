//! Finds the boundaries of JSON, TOML, YAML and fenced code blocks in text.

use crate::cursor::variables::is_valid_name;

/// Returns the body of the fenced block at the start of `text`, and the remaining text.
pub fn parse_fenced_block(text: &str) -> Option<(String, &str)> {
    let margin = [' ', '\t', '>'];
    let (first, mut rest) = text.split_once('\n').unwrap_or((text, ""));
    let opening = first.trim_start_matches(margin);
    let fence = ["```", "~~~"].into_iter().find(|fence| opening.starts_with(fence))?;
    if let Some((body, _)) = opening[3..].trim_start_matches('`').split_once(fence) {
        return Some((body.trim_start_matches("json").to_owned(), rest));
    }
    let is_quoted = first.trim_start().starts_with('>');
    let mut block = String::new();
    while !rest.is_empty() {
        let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
        rest = after;
        let line = if is_quoted { line.trim_start_matches(margin) } else { line };
        let line = match line.split_at_checked(1) {
            Some(("+", added)) if opening.ends_with("diff") => added,
            Some(("-", _)) if opening.ends_with("diff") => "",
            _ => line,
        };
        let last = line.trim_end().strip_suffix(fence);
        block.extend([last.map_or(line, |line| line.trim_end_matches('`')), "\n"]);
        if last.is_some() {
            break;
        }
    }
    Some((block, rest))
}

/// Returns the offset in `line` at which JSON starts: an object, a member such as `"name": {`, or an object
/// after prose.
pub fn find_json_start(line: &str) -> Option<usize> {
    let code = line.trim_start();
    let is_member = code.split_once(':').is_some_and(|(key, value)| {
        let is_quoted = key.starts_with(['"', '\'', '“']) && key.trim_end().ends_with(['"', '\'', '”']);
        let is_bare = is_valid_name(key) && value.trim_start().starts_with('{');
        is_quoted || is_bare
    });
    let is_list = code.strip_prefix('[').is_some_and(|rest| rest.trim().is_empty() || rest.starts_with('{'));
    if code.starts_with('{') || is_member || is_list {
        return Some(0);
    }
    let start = line.find(": {").or(line.find("`{"))?;
    let before = &line[..start];
    let is_command = before.contains(['\'', '"']) || before.contains(" -");
    (!is_command).then(|| start + line[start..].find('{').unwrap_or_default())
}

/// Returns the byte length of the JSON value or member sequence at the start of `text`. A code fence always
/// terminates the JSON.
pub fn get_json_block_length(text: &str) -> usize {
    let (mut depth, mut length) = (0, 0);
    let is_fragment = !text.trim_start().starts_with(['{', '[']);
    for line in text.split_inclusive('\n') {
        let code = line.trim();
        let continues =
            is_fragment && (code.is_empty() || code.starts_with(['"', '\'', '“', '/', ',', '.', '{']));
        if length > 0 && (code.starts_with("```") || (depth <= 0 && !continues)) {
            break;
        }
        let (mut in_string, mut escaped) = (false, false);
        for (index, c) in line.char_indices() {
            match c {
                _ if std::mem::take(&mut escaped) => {}
                '\\' => escaped = true,
                '"' => in_string = !in_string,
                _ if in_string => {}
                '/' if line[index..].starts_with("//") && !line[..index].ends_with(':') => break,
                '{' | '[' => depth += 1,
                '}' | ']' if depth == 1 && !is_fragment => return length + index + 1,
                // An unmatched bracket closes the fragment's parent, so it is excluded.
                '}' | ']' if depth == 0 => return length + index,
                '}' | ']' => depth -= 1,
                _ => {}
            }
        }
        length += line.len();
    }
    length
}

pub fn get_toml_block_length(text: &str) -> usize {
    let is_toml = |line: &&str| {
        let is_pair = line.split_once('=').is_some_and(|(key, _)| !key.trim().contains(' '));
        is_pair || line.trim().is_empty() || line.starts_with([' ', '\t', '[', ']', '}', '#', '"', '\''])
    };
    let first = text.find('\n').map_or(text.len(), |end| end + 1);
    first + text[first..].split_inclusive('\n').take_while(is_toml).map(str::len).sum::<usize>()
}

/// Returns the byte length of the YAML mapping at the start of `text`, or `None` if it describes no server.
pub fn get_yaml_block_length(text: &str) -> Option<usize> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = text.split_inclusive('\n');
    let first = lines.next()?;
    let key =
        first.trim().strip_suffix(':').filter(|key| key.starts_with(|it: char| it.is_ascii_lowercase()))?;
    let is_inside = |line: &&str| {
        line.trim().is_empty()
            || indent(line) > indent(first)
            || indent(line) == indent(first) && line.trim_start().starts_with("- ")
    };
    let body = is_valid_name(&key.replace('-', "_")).then(|| lines.take_while(is_inside))?;
    let has_target = |line: &str| {
        let key = line.trim_start_matches([' ', '-']).split_once(':').map(|(key, _)| key);
        matches!(key, Some("command" | "cmd" | "url" | "uri"))
    };
    let is_yaml = body.clone().any(has_target) && !body.clone().any(|line| line.trim_end().ends_with('{'));
    is_yaml.then(|| first.len() + body.map(str::len).sum::<usize>())
}
