//! Finds the packages and images that an entry downloads and runs.

use super::package_spec::{Ecosystem, PackageSource, PackageSpec};
use super::program::get_base_name;
use super::runner::{
    NPM_OPTIONS, UV_OPTIONS, WSL_OPTIONS, find_operand, find_wrapped_program, parse_container_command,
};
use super::shell::{is_operator, parse_assignment};
use super::wrappers::{MAX_WRAPPER_DEPTH, count_prefix_words, find_script_range};
use crate::cursor::{ServerConfig, ServerField, split_command};
use crate::jsonc::{Node, Pointer, Span};

#[rustfmt::skip]
const SWITCHES: [&str; 28] = [
    "-y", "--yes", "-q", "-qq", "--quiet", "-s", "--silent", "-v", "--verbose", "--bun", "--prefer-online",
    "--prefer-offline", "--offline", "--ignore-scripts", "--legacy-peer-deps", "--force", "--refresh",
    "--isolated", "--native-tls", "--system-certs", "--managed-python", "--reinstall", "--upgrade", "-U", "-n",
    "--compile-bytecode", "--system-site-packages", "--shell-mode",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Runner {
    /// Also `npm exec`.
    Npx,
    Bunx,
    /// Also `pnpx` and `yarn dlx`.
    PnpmDlx,
    /// Also `uv tool run`.
    Uvx,
    Pipx,
    /// `run` of Docker, Podman or nerdctl.
    Container,
}

#[derive(Clone)]
pub struct PackageReference<'a> {
    pub runner: Runner,
    pub spec: PackageSpec<'a>,
    /// The string that contains the spec: an argument, or a one-string `command`.
    pub node: &'a Node,
    /// The offsets of the spec in the decoded value of `node`.
    pub span: Span,
    /// Whether `--with` adds the package. The server's package may constrain its version.
    pub is_dependency: bool,
    /// The runner's options before its operand, each with its value or an empty string. Empty for an image.
    pub options: Vec<(&'a str, &'a str)>,
    /// The variables that `env` or a shell sets for the runner.
    pub assignments: Vec<(&'a str, &'a str)>,
    is_operand: bool,
}

impl<'a> PackageReference<'a> {
    /// Returns the spec up to its version, including any alias or extras.
    pub fn get_package_text(&self) -> &'a str {
        &self.get_spec_text()[..self.spec.suffix_span.start]
    }

    /// Returns a spec for `package` at `version`, which may be empty, in the syntax of this reference.
    pub fn format_spec(&self, package: &str, version: &str) -> String {
        let (text, span) = (self.get_spec_text(), self.spec.suffix_span.clone());
        let (suffix, markers) = (&text[span.clone()], &text[span.end..]);
        let is_bare_uvx_operand = self.runner == Runner::Uvx && self.is_operand && suffix.is_empty();
        let separator = match self.spec.ecosystem {
            _ if version.is_empty() => "",
            Ecosystem::Npm => "@",
            Ecosystem::Container if version.starts_with("sha256:") => "@",
            Ecosystem::Container => ":",
            Ecosystem::Python if version.starts_with(['<', '>', '~', '!', '=']) => "",
            Ecosystem::Python if version == "latest" || suffix.starts_with('@') => "@",
            Ecosystem::Python if is_bare_uvx_operand && !package.ends_with(']') => "@",
            Ecosystem::Python => "==",
        };
        [package, separator, version, markers].concat()
    }

    /// Returns the pointer of `node` relative to the entry `config`.
    pub fn find_pointer(&self, config: &ServerConfig) -> Pointer {
        match config.get_args().iter().position(|it| std::ptr::eq(it, self.node)) {
            Some(index) => ServerField::Args.to_pointer().join_index(index),
            None => ServerField::Command.to_pointer(),
        }
    }

    fn get_spec_text(&self) -> &'a str {
        &self.node.as_str().unwrap_or_default()[self.span.clone()]
    }
}

/// Returns the references of `config` in source order. Looks through the launcher, `cmd /c`, `sh -c`, `wsl`,
/// `env` and secret managers.
pub fn find_packages<'a>(config: &ServerConfig<'a>) -> Vec<PackageReference<'a>> {
    let server = config.get_inner_server();
    let Some((node, command)) = server.command else { return Vec::new() };
    let words: Vec<_> = if server.args.is_empty() && !config.is_launcher() {
        split_command(command).map(|text| Word { node, text }).collect()
    } else {
        let args = server.args.iter().map(|node| Word { node, text: node.as_str().unwrap_or_default() });
        [Word { node, text: command }].into_iter().chain(args).collect()
    };
    parse_command(&words, Vec::new(), 0)
}

/// Yields the references that are not dependencies, each with its index in the result of `find_packages`.
pub fn iter_server_packages<'a>(
    config: &ServerConfig<'a>,
) -> impl Iterator<Item = (usize, PackageReference<'a>)> + use<'a> {
    find_packages(config).into_iter().enumerate().filter(|(_, reference)| !reference.is_dependency)
}

#[derive(Clone, Copy)]
struct Word<'a> {
    node: &'a Node,
    /// A substring of the value of `node`.
    text: &'a str,
}

impl AsRef<str> for Word<'_> {
    fn as_ref(&self) -> &str {
        self.text
    }
}

fn parse_command<'a>(
    words: &[Word<'a>],
    mut assignments: Vec<(&'a str, &'a str)>,
    depth: usize,
) -> Vec<PackageReference<'a>> {
    let (prefix, words) = words.split_at(count_prefix_words(words));
    assignments.extend(prefix.iter().filter_map(|it| parse_assignment(it.text)));
    let Some((program, words)) = words.split_first().filter(|_| depth < MAX_WRAPPER_DEPTH) else {
        return Vec::new();
    };
    let program = get_base_name(program.text);
    let args: Vec<_> = words.iter().map(|it| it.text).collect();
    if let Some(script) = find_script(&program, words) {
        let commands = script.split(|it| is_operator(it.text) || it.text == ";");
        return commands.flat_map(|words| parse_command(words, assignments.clone(), depth + 1)).collect();
    }
    let wrapped_index = match program.as_str() {
        "wsl" => find_operand(&args, 0, &WSL_OPTIONS),
        _ => find_wrapped_program(&program, &args),
    };
    if let Some(index) = wrapped_index {
        assignments.extend(args[..index].iter().copied().filter_map(parse_assignment));
        return parse_command(&words[index..], assignments, depth + 1);
    }
    let (runner, subcommand): (_, &[&str]) = match program.as_str() {
        "npx" => (Runner::Npx, &[]),
        "npm" if args.first() == Some(&"x") => (Runner::Npx, &["x"]),
        "npm" => (Runner::Npx, &["exec"]),
        "bunx" => (Runner::Bunx, &[]),
        "bun" => (Runner::Bunx, &["x"]),
        "pnpx" => (Runner::PnpmDlx, &[]),
        "pnpm" | "yarn" => (Runner::PnpmDlx, &["dlx"]),
        "uvx" => (Runner::Uvx, &[]),
        "uv" => (Runner::Uvx, &["tool", "run"]),
        "pipx" => (Runner::Pipx, &["run"]),
        _ => {
            let command = parse_container_command(&program, &args);
            let image =
                command.filter(|it| args[it.subcommand_index] == "run").map(|it| words[it.target_index]);
            return image.and_then(|it| create_reference(Runner::Container, it)).into_iter().collect();
        }
    };
    parse_runner_args(runner, subcommand, words, &assignments).unwrap_or_default()
}

/// Returns the words of the script that `program`, if it is a shell, receives in `words`.
fn find_script<'a>(program: &str, words: &[Word<'a>]) -> Option<Vec<Word<'a>>> {
    let script = match &words[find_script_range(program, words)?] {
        [script] => script,
        words => return Some(words.to_vec()),
    };
    let (mut rest, mut words) = (script.text.trim_start(), Vec::new());
    while let Some(first) = rest.chars().next() {
        let (text, remainder) = match first {
            '"' | '\'' => rest[1..].split_once(first)?,
            ';' | '&' | '|' => rest.split_at(1),
            _ => rest.split_at(
                rest.find(|it: char| it.is_whitespace() || ";&|".contains(it)).unwrap_or(rest.len()),
            ),
        };
        words.push(Word { text, ..*script });
        rest = remainder.trim_start();
    }
    Some(words)
}

/// Returns `None` if `words` do not start with `subcommand`, or if the runner downloads nothing.
fn parse_runner_args<'a>(
    runner: Runner,
    mut subcommand: &[&str],
    words: &[Word<'a>],
    assignments: &[(&'a str, &'a str)],
) -> Option<Vec<PackageReference<'a>>> {
    let (value_options, package_options): (&[&str], &[&str]) = match runner {
        Runner::Uvx => (&UV_OPTIONS, &["--from"]),
        Runner::Pipx => (
            &["--spec", "--python", "--index-url", "-i", "--pip-args", "--with", "--backend", "--cooldown"],
            &["--spec"],
        ),
        _ => (&NPM_OPTIONS, &["-p", "--package"]),
    };
    let (mut references, mut options, mut is_ambiguous) = (Vec::new(), Vec::new(), false);
    let mut words = words.iter().copied();
    let operand = loop {
        let Some(word) = words.next() else { break None };
        if !word.text.starts_with('-') {
            let Some((expected, rest)) = subcommand.split_first() else { break Some(word) };
            subcommand = (word.text == *expected).then_some(rest)?;
            is_ambiguous = false;
            continue;
        }
        let (name, value) = match word.text.split_once('=') {
            Some((name, text)) => (name, Some(Word { text, ..word })),
            None if value_options.contains(&word.text) => (word.text, words.next()),
            None if matches!(word.text, "--no" | "--no-install") => return None,
            None => (word.text, None),
        };
        is_ambiguous =
            value.is_none() && !SWITCHES.contains(&name) && !name.starts_with("--no-") && name != "--";
        options.push((name, value.map_or("", |it| it.text)));
        let is_dependency = matches!((runner, name), (Runner::Uvx, "-w") | (_, "--with"));
        if let Some(value) = value.filter(|_| is_dependency || package_options.contains(&name)) {
            let reference = create_reference(runner, value);
            references.extend(reference.map(|it| PackageReference {
                is_dependency,
                is_operand: false,
                ..it
            }));
        }
    };
    // After a package option, the operand names an executable. `uvx python` starts an interpreter.
    if references.iter().all(|it| it.is_dependency)
        && let Some(word) = operand
        && let Some(mut reference) = create_reference(runner, word)
        && (runner != Runner::Uvx || get_base_name(reference.spec.name) != "python")
    {
        if is_ambiguous {
            reference.spec =
                PackageSpec::from_source(reference.spec.ecosystem, PackageSource::Unknown, word.text);
        }
        references.push(reference);
    }
    for reference in &mut references {
        (reference.options, reference.assignments) = (options.clone(), assignments.to_vec());
    }
    subcommand.is_empty().then_some(references)
}

fn create_reference(runner: Runner, word: Word<'_>) -> Option<PackageReference<'_>> {
    let ecosystem = match runner {
        Runner::Npx | Runner::Bunx | Runner::PnpmDlx => Ecosystem::Npm,
        Runner::Uvx | Runner::Pipx => Ecosystem::Python,
        Runner::Container => Ecosystem::Container,
    };
    Some(PackageReference {
        runner,
        spec: PackageSpec::parse(ecosystem, word.text),
        node: word.node,
        span: word.node.as_str()?.substr_range(word.text).filter(|_| !word.text.is_empty())?.into(),
        is_dependency: false,
        options: Vec::new(),
        assignments: Vec::new(),
        is_operand: true,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// Formats each reference as its source, name, version kind and the result of setting version 9.
    fn describe_packages(entry: &Value) -> String {
        let node = Node::from(entry);
        let describe = |it: &PackageReference| match it.spec.source {
            PackageSource::Registry => {
                let mut text = it.node.as_str().unwrap().to_owned();
                text.replace_range(it.span.clone(), &it.format_spec(it.get_package_text(), "9"));
                format!("{} {:?} {text}", it.spec.name, it.spec.version_kind)
            }
            source => format!("{source:?}"),
        };
        find_packages(&ServerConfig::new(&node)).iter().map(describe).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn finds_the_reference_of_each_runner() {
        for (line, expected) in [
            ("npx -y @a/b --port 1", "@a/b Missing @a/b@9"),
            ("npx.cmd a@latest", "a Tag a@9"),
            ("npx --package=a@^1 -p b@1.0.0-rc.1 c", "a Range --package=a@9, b Exact b@9"),
            ("npx x@npm:@a/b@1", "@a/b Range x@npm:@a/b@9"),
            ("npx a@${env:V}", "a Variable a@9"),
            ("npx github:a/b", "Url"),
            ("npx ./a", "Local"),
            ("npx --unknown value a", "Unknown"),
            ("npx --no-install a", ""),
            ("bunx --bun a@1.2", "a Range a@9"),
            ("pnpm --silent dlx a", "a Missing a@9"),
            ("pnpm run a", ""),
            ("uvx a", "a Missing a@9"),
            ("uvx -p 3.12 a[b]", "a Missing a[b]==9"),
            ("uvx --with c --from a[b]>=1,<2 d", "c Missing c==9, a Range a[b]==9"),
            ("uv tool run a@1.0", "a Exact a@9"),
            ("uvx --from git+https://h.invalid/a a", "Url"),
            ("pipx run --spec a==1.* b", "a Range a==9"),
            ("pipx run a", "a Missing a==9"),
            ("docker run -i -e A h.invalid:5000/a/b c", "h.invalid:5000/a/b Missing h.invalid:5000/a/b:9"),
            ("podman run a:1@sha256:00", "a Exact a:9"),
            ("docker exec a", ""),
            ("sudo -E timeout 5 docker run a", "a Missing a:9"),
            ("cmd /d /c npx a", "a Missing a@9"),
            ("/opt/mcpdesk run -- env A=1 uvx a", "a Missing a@9"),
        ] {
            let words: Vec<_> = line.split(' ').collect();
            assert_eq!(
                describe_packages(&json!({"command": words[0], "args": words[1..]})),
                expected,
                "{line}"
            );
        }
    }

    #[test]
    fn replaces_only_the_version_in_a_command_string() {
        for (entry, expected) in [
            (json!({"command": "npx  -y a@1 b"}), "a Range npx  -y a@9 b"),
            (json!({"command": "ash", "args": ["-c", "npx a@1&&b"]}), "a Range npx a@9&&b"),
            (json!({"command": "cmd", "args": ["/c", "npx a b"]}), "a Missing npx a@9 b"),
            (
                json!({"command": "sh", "args": ["-lc", "cd é; A=1 uvx 'a>1'"]}),
                "a Range cd é; A=1 uvx 'a==9'",
            ),
        ] {
            assert_eq!(describe_packages(&entry), expected);
        }
    }
}
