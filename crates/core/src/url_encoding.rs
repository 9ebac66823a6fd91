//! Percent-encoding for a value that is inserted into a URL.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::cursor::variables::{self, VariableReference};

/// All characters except the unreserved characters of RFC 3986.
const COMPONENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// The characters to escape in a value that forms the whole `user:password` component.
const USERINFO: &AsciiSet = &COMPONENT.remove(b':');
const PATH_SEGMENT: &AsciiSet = &COMPONENT.remove(b':').remove(b'@').remove(b'=').remove(b',');
const PATH: &AsciiSet = &PATH_SEGMENT.remove(b'/');

/// Encodes `value` for insertion between `prefix` and `suffix`.
///
/// `value` is percent-encoded, including `%`, in a URL's user name, password, path, query or fragment. It is
/// unchanged as a host, a port or a whole URL, and outside a URL. Cursor's documented variables in `value`
/// are preserved.
pub fn encode_url_value(prefix: &str, value: &str, suffix: &str) -> String {
    let Some(escaped) = select_escaped_set(prefix, suffix) else { return value.to_owned() };
    let (mut encoded, mut offset) = (String::new(), 0);
    for (span, variable) in variables::scan_variables(value) {
        if matches!(variable, VariableReference::Env(_) | VariableReference::BuiltIn(_)) {
            encoded.extend(utf8_percent_encode(&value[offset..span.start], escaped));
            offset = span.end;
            encoded += &value[span];
        }
    }
    encoded.extend(utf8_percent_encode(&value[offset..], escaped));
    encoded
}

/// Returns the characters to escape between `prefix` and `suffix`, or `None` if that position is not
/// percent-decoded.
fn select_escaped_set(prefix: &str, suffix: &str) -> Option<&'static AsciiSet> {
    // The URL may be one word of a command line or one string of embedded JSON.
    let is_delimiter = |character: char| character.is_whitespace() || matches!(character, '"' | '\'');
    let (prefix, suffix) = (prefix.rsplit(is_delimiter).next()?, suffix.split(is_delimiter).next()?);
    let Some((scheme, rest)) = prefix.split_once("://") else {
        // The scheme and host may come from a variable.
        return (prefix.starts_with("${") && prefix.contains('?')).then_some(COMPONENT);
    };
    if rest.contains(['?', '#']) {
        // Directly after `?` or `&`, the value is a whole `name=value` list and is not encoded.
        (!rest.ends_with(['?', '&'])).then_some(COMPONENT)
    } else if rest.contains(';') && rest.ends_with('=') {
        // JDBC's `;name=value` properties are not percent-decoded.
        None
    } else if rest.is_empty() && suffix.starts_with('@') {
        Some(USERINFO)
    } else if !rest.contains('/') {
        suffix.split(['/', '?', '#']).next()?.contains('@').then_some(COMPONENT)
    } else if rest.starts_with('/') {
        // Without a host this is a file path, which schemes such as `sqlite:///` do not percent-decode.
        scheme.ends_with("file").then_some(PATH)
    } else {
        Some(if suffix.starts_with('/') { PATH_SEGMENT } else { PATH })
    }
}

#[cfg(test)]
mod tests {
    use super::encode_url_value;

    #[test]
    fn encodes_value_per_url_component() {
        for (template, value, expected) in [
            ("pg://ann:^@db/app", "p@ss:/%41 é$", "p%40ss%3A%2F%2541%20%C3%A9%24"),
            ("pg://^:secret@db/app", "ann@corp", "ann%40corp"),
            ("pg://^@db/app", "ann:p@ss", "ann:p%40ss"),
            ("https://host/mcp?^", "a=1&b=2", "a=1&b=2"),
            ("--db=pg://ann:x^y@db", "a#b", "a%23b"),
            ("https://host/mcp?key=^&a=1", "a&b=c+d%", "a%26b%3Dc%2Bd%25"),
            ("https://host/mcp?key=sk-^", "a/b", "a%2Fb"),
            ("${env:BASE}/mcp?key=^", "a&b", "a%26b"),
            ("https://host/s/^/mcp", "a/b?c%", "a%2Fb%3Fc%25"),
            ("https://host/^", "owner/my repo", "owner/my%20repo"),
            ("file:///^", "C:/My Documents", "C:/My%20Documents"),
            ("pg://ann:^@db", "${env:PASSWORD}@", "${env:PASSWORD}%40"),
            ("pg://ann:^@db", "a${b}", "a%24%7Bb%7D"),
            ("https://^/mcp?to=a@b", "host:8080", "host:8080"),
            ("sqlite:///^", "/my data.db", "/my data.db"),
            ("jdbc:sqlserver://db;password=^", "p@ss", "p@ss"),
            ("curl https://host/?a=1 --key ^", "a&b", "a&b"),
            ("Bearer ^", "a/b%", "a/b%"),
            ("^", "https://host/?a=%20", "https://host/?a=%20"),
        ] {
            let (prefix, suffix) = template.split_once('^').unwrap();
            assert_eq!(encode_url_value(prefix, value, suffix), expected, "{template}");
        }
    }
}
