use url::Url;

use crate::command_line::program::{RUNNERS, is_url};
use crate::cursor::ServerField;
use crate::jsonc::Node;
use crate::lint::rule::{Rule, RuleCheck, STRING_RULES};
use crate::lint::rule_id::RuleId;
use crate::lint::suggestions::find_closest_match;
use crate::lint::url::{is_local_url, substitute_dummy_values};
use crate::lint::{EntryContext, FindingReporter};
use crate::secrets::find_references;

pub const RULE: Rule = Rule {
    id: RuleId::InvalidUrl,
    explanation: "`url` is an absolute URL that starts with `http://` or `https://`. Cursor has no \
        WebSocket transport, and a URL in `command` is treated as a program. One that starts with a \
        variable is prefixed with `http://` in some cases (reported).",
    portable: true,
    suppressed_by: STRING_RULES,
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    if let Some((node, _)) = entry.command.filter(|(_, it)| is_url(it) && !it.contains(' ')) {
        let finding = report.add_error(
            &node.span,
            "`command` is a URL, which Cursor tries to run as a program. Move it to `url`.",
        );
        if entry.is_command_split() && entry.config.url.is_none() {
            finding.set_rename_fix("Rename `command` to `url`", ServerField::Url.as_str());
        }
    }
    let Some((node, url)) =
        entry.url.filter(|(node, url)| !is_simple_https_url(url) && !report.is_suppressed(node))
    else {
        return;
    };
    if url.starts_with("${") {
        let resolved = entry.context.resolver.expand_variables(url);
        let is_stored = find_references(&resolved).next().is_some_and(|(span, _)| span.start == 0);
        if entry.context.options.portable || is_stored || is_valid_url(&resolved) {
            report.add_hint(&node.span, "Cursor may add `http://` before a URL that starts with a variable (reported). If it does, write the scheme in the file.");
        } else {
            report.add_warning(&node.span, "After variable expansion, `url` is not a valid http or https URL, so Cursor cannot connect. Correct the variable.");
        }
    } else if !is_valid_url(&substitute_dummy_values(url)) {
        report_invalid_url(entry, node, url.trim(), report);
    }
}

fn report_invalid_url(entry: &EntryContext, node: &Node, url: &str, report: &mut FindingReporter) {
    if url.split_once(' ').is_some_and(|(first, _)| RUNNERS.contains(&first)) {
        let finding = report.add_error(
            &node.span,
            "`url` contains a command line, so Cursor cannot connect. Move it to `command`.",
        );
        if entry.config.command.is_none() {
            finding.set_rename_fix("Rename `url` to `command`", ServerField::Command.as_str());
        }
        return;
    }
    let (scheme, rest) = match url.split_once([':', '/']).filter(|(scheme, rest)| {
        rest.starts_with(['/', '\\'])
            || find_closest_match(scheme, &["https", "http"]).is_some() && scheme.len() > 3
    }) {
        Some((scheme, rest)) => (scheme, rest.trim_start_matches([':', '/', '\\'])),
        None => ("", url),
    };
    let default_scheme = Url::parse(&format!("http://{}", substitute_dummy_values(rest)))
        .ok()
        .map(|it| if is_local_url(&it) { "http" } else { "https" });
    let (cause, suggestion) = match scheme {
        "ws" | "wss" => ("Cursor has no WebSocket transport. Use the server's http or https URL.", None),
        "" if default_scheme.is_some() && !url.starts_with(['/', '.']) => (
            "`url` has no scheme, so Cursor cannot connect. Start it with `https://` or `http://`.",
            default_scheme,
        ),
        _ if rest.starts_with("http://") || rest.starts_with("https://") => {
            return report
                .add_error(&node.span, "`url` has two schemes, so Cursor cannot connect. Remove one.")
                .set_replacement_fix("Remove the first scheme", rest);
        }
        _ => (
            "`url` is not a valid http or https URL, so Cursor cannot connect. Correct it.",
            find_closest_match(scheme, &["https", "http"])
                .and_then(|it| if it == "http" { default_scheme } else { Some(it) }),
        ),
    };
    let finding = report.add_error(&node.span, cause);
    if let Some(scheme) =
        suggestion.filter(|scheme| is_valid_url(&format!("{scheme}://{}", substitute_dummy_values(rest))))
    {
        finding.set_replacement_fix(format!("Start it with `{scheme}://`"), format!("{scheme}://{rest}"));
    }
}

/// Fast path that accepts common HTTPS URLs without parsing them.
fn is_simple_https_url(url: &str) -> bool {
    let Some(rest) = url.strip_prefix("https://") else { return false };
    let host = rest.split('/').next().unwrap_or(rest);
    host.ends_with(|it: char| it.is_ascii_lowercase())
        && host.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'.' || it == b'-')
        && !rest.contains(' ')
}

fn is_valid_url(url: &str) -> bool {
    let before_query = url.trim().split('?').next().unwrap_or_default();
    let has_one_scheme =
        is_url(url.trim()) && !before_query.split_once("://").is_some_and(|(_, rest)| is_url(rest));
    has_one_scheme && !before_query.contains(' ') && Url::parse(url).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    fn format_entry(url: &str) -> String {
        format!(r#"{{"url": "{url}"}}"#)
    }

    #[test]
    fn reports_malformed_urls() {
        let tester = RuleTester::for_entries(&RULE);
        for (raw_value, suggestion) in [
            ("localhost:3000/mcp", "http://localhost:3000/mcp"),
            ("a.dev/mcp", "https://a.dev/mcp"),
            ("htps://a.dev", "https://a.dev"),
            ("https//a.dev", "https://a.dev"),
            ("https:/a.dev", "https://a.dev"),
            ("http://https://a.dev", "https://a.dev"),
        ] {
            tester
                .assert_error(&format_entry(raw_value), "/url")
                .assert_unsafe_fix(&format_entry(suggestion));
        }
        for unfixable in
            ["wss://a.dev", "ftp://a.dev", "https://", "https://a.dev:99999", "/mcp", "https://a b.dev"]
        {
            tester.assert_error(&format_entry(unfixable), "/url").assert_no_fix();
        }
        tester.assert_error(&format_entry("npx a"), "/url").assert_unsafe_fix(r#"{"command": "npx a"}"#);
        tester
            .assert_error(r#"{"command": "https://a.dev"}"#, "/command")
            .assert_unsafe_fix(&format_entry("https://a.dev"));
    }

    #[test]
    fn validates_urls_with_variables() {
        let mut tester = RuleTester::for_entries(&RULE);
        tester.assert_no_findings(&format_entry("http://${env:SET}:${env:SET}/${env:SET}"));
        tester.assert_no_findings(&format_entry("http://[::1]:80${env:SET}"));
        tester.assert_warning(&format_entry("${env:SET}/mcp"), "/url");
        tester.variables.push(("BASE".into(), "https://a.dev".into()));
        tester.assert_hint(&format_entry("${env:BASE}/mcp"), "/url");
    }
}
