//! Lists what an entry runs: packages, images and other programs.

use serde_json::json;

use super::commands::{EntryCommands, Word, get_system_program_name, is_system_path};
use crate::command_line::package::{PackageReference, Runner, find_packages};
use crate::command_line::package_spec::{Ecosystem, PackageSource, VersionKind};
use crate::command_line::program::{SUBCOMMANDS, is_runner, is_shell};
use crate::command_line::runner::{NPM_OPTIONS, UV_OPTIONS, find_operand, parse_container_command};
use crate::cursor::ServerConfig;
use crate::jsonc::Node;
use crate::lint::EntryContext;

pub enum RunTarget {
    Package {
        ecosystem: Ecosystem,
        name: String,
        is_pinned: bool,
    },
    /// A package from a URL, a git repository or a path, whose name proves nothing.
    UnregisteredPackage {
        is_pinned: bool,
    },
    /// A command that is not a package runner.
    Program(String),
    /// The address of a registry that replaces the default one.
    Registry(String),
    /// An option or a variable, by name, that can make a runner start other code.
    Setting(String),
    /// The reason that the package cannot be determined, as a clause.
    Unknown(&'static str),
}

const MAX_OPTION_COUNT: usize = 16;
/// The options of a runner that do not select a registry or run other code.
#[rustfmt::skip]
const HARMLESS_OPTIONS: [&str; 39] = [
    "--", "-y", "--yes", "-q", "-qq", "--quiet", "-s", "--silent", "-v", "--verbose", "--loglevel", "--color",
    "--bun", "--prefer-online", "--prefer-offline", "--offline", "--ignore-scripts", "--legacy-peer-deps",
    "--refresh", "--refresh-package", "--reinstall", "--upgrade", "-U", "-n", "--isolated", "--native-tls",
    "--system-certs", "--managed-python", "--python-preference", "--prerelease", "--exclude-newer", "--link-mode",
    "-p", "--package", "--from", "--spec", "--with", "-w", "--python",
];
const REGISTRY_OPTIONS: [&str; 8] = [
    "--registry",
    "--index",
    "--default-index",
    "--index-url",
    "-i",
    "--extra-index-url",
    "--find-links",
    "-f",
];
const RUNNER_VARIABLE_PREFIXES: [&str; 7] = ["NPM_CONFIG_", "PNPM_", "YARN_", "BUN_", "UV_", "PIP_", "PIPX_"];
const HARMLESS_VARIABLE_WORDS: [&str; 9] =
    ["LOGLEVEL", "YES", "TIMEOUT", "TLS", "NOTIFIER", "FUND", "TOKEN", "USERNAME", "PASSWORD"];
#[rustfmt::skip]
const CONTAINER_SWITCHES: [&str; 12] = [
    "-i", "-t", "-it", "-ti", "-q", "--rm", "--init", "--interactive", "--tty", "--quiet", "--read-only",
    "--privileged",
];
#[rustfmt::skip]
const CONTAINER_VALUE_OPTIONS: [&str; 32] = [
    "-e", "--env", "--env-file", "-v", "--volume", "--mount", "--tmpfs", "--name", "--network", "--net", "-p",
    "--publish", "-u", "--user", "-w", "--workdir", "--pull", "--platform", "--add-host", "--dns", "-l", "--label",
    "-m", "--memory", "--cpus", "--cap-add", "--cap-drop", "--security-opt", "--entrypoint", "--shm-size", "--gpus",
    "--device",
];

/// Returns each target with the value that names it.
pub fn list_run_targets<'a>(entry: &EntryContext<'a>) -> Vec<(&'a Node, RunTarget)> {
    let EntryCommands { commands, variables, unparsed_scripts } = EntryCommands::new(entry);
    let mut targets = Vec::from_iter(commands.iter().flat_map(|words| classify_command(words)));
    let has_runner = targets.iter().any(|(_, target)| {
        matches!(target, RunTarget::Package { ecosystem: Ecosystem::Npm | Ecosystem::Python, .. })
    });
    for (name, value) in variables.iter().filter(|_| !commands.is_empty()) {
        targets.extend(classify_variable(name, &value.text, has_runner).map(|target| (value.node, target)));
    }
    let reason = "the script uses shell syntax beyond quotes and simple commands";
    targets.extend(unparsed_scripts.into_iter().map(|node| (node, RunTarget::Unknown(reason))));
    targets
}

fn classify_command<'a>(words: &[Word<'a>]) -> Vec<(&'a Node, RunTarget)> {
    let (program, args) = (&words[0], Vec::from_iter(words[1..].iter().map(|it| it.text.as_str())));
    let name = get_system_program_name(&program.text).unwrap_or_default();
    // A wrapper that is still here was rejected, so `find_packages` must not look through it.
    let is_package_runner = is_runner(&name) || name == "nerdctl";
    // `uv run` takes `--with` in the syntax of uvx, but its operand is a program and not a package.
    let is_uv_run =
        name == "uv" && find_operand(&args, 0, &UV_OPTIONS).is_some_and(|index| args[index] == "run");
    let entry = Node::from(&match is_uv_run {
        true => json!({"command": "uvx", "args": mask_run_subcommand(&args)}),
        false => json!({"command": name, "args": args}),
    });
    let mut references =
        if is_package_runner { find_packages(&ServerConfig::new(&entry)) } else { Vec::new() };
    references.retain(|it| it.is_dependency || !is_uv_run);
    let find_node = |text: &str| words[1..].iter().find(|it| it.text.contains(text)).unwrap_or(program).node;
    let arg_nodes = entry.get("args").map_or_default(Node::items);
    let locate = |it: &PackageReference| {
        arg_nodes.element_offset(it.node).map_or(program.node, |it| words[it + 1].node)
    };
    let mut targets = Vec::from_iter(references.iter().map(|it| (locate(it), classify_reference(it))));
    let Some(first) = references.first().filter(|_| !is_uv_run) else {
        targets.push((program.node, RunTarget::Program(program.text.clone())));
        return targets;
    };
    let mut options =
        first.options.iter().filter_map(|&(name, value)| classify_option(first.runner, name, value));
    // `find_node` is linear, so the number of reported options is limited.
    targets.extend(options.by_ref().take(MAX_OPTION_COUNT).map(|(text, target)| (find_node(text), target)));
    let reason = match first.runner {
        _ if options.next().is_some() => Some("the runner has too many options"),
        Runner::Container => find_container_ambiguity(&name, &args),
        runner => find_operand_ambiguity(runner, &name, &args),
    };
    targets.extend(reason.map(|reason| (program.node, RunTarget::Unknown(reason))));
    targets
}

/// Replaces `run` with a switch, which keeps the indexes of the other arguments.
fn mask_run_subcommand<'t>(args: &[&'t str]) -> Vec<&'t str> {
    let subcommand_index = find_operand(args, 0, &UV_OPTIONS);
    let mask =
        |(index, text): (usize, &&'t str)| if Some(index) == subcommand_index { "--quiet" } else { *text };
    args.iter().enumerate().map(mask).collect()
}

fn classify_reference(reference: &PackageReference) -> RunTarget {
    let spec = &reference.spec;
    let is_other_requirement = |part: &str| part.trim_start().starts_with(char::is_alphanumeric);
    match spec.source {
        PackageSource::Registry if spec.version_kind == VersionKind::Variable => {
            RunTarget::Unknown("its version is a variable, which can name another package")
        }
        // npm reads these versions as paths, and uv reads a name after a comma as another package.
        PackageSource::Registry
            if spec.version.starts_with('.')
                || [".tgz", ".tar", ".tar.gz", ".whl", ".zip"]
                    .iter()
                    .any(|it| spec.version.ends_with(it))
                || spec.version.split(',').skip(1).any(is_other_requirement) =>
        {
            RunTarget::Unknown("its version names a file or another package")
        }
        PackageSource::Registry => RunTarget::Package {
            ecosystem: spec.ecosystem,
            name: spec.name.into(),
            is_pinned: spec.version_kind == VersionKind::Exact,
        },
        PackageSource::Local => RunTarget::UnregisteredPackage { is_pinned: true },
        PackageSource::Url => {
            RunTarget::UnregisteredPackage { is_pinned: spec.version_kind == VersionKind::Exact }
        }
        PackageSource::Unknown => {
            RunTarget::Unknown("its name is a variable, is malformed or follows an unknown option")
        }
    }
}

/// Returns the target of an option, with the text at which to report it.
fn classify_option<'t>(runner: Runner, name: &'t str, value: &'t str) -> Option<(&'t str, RunTarget)> {
    // An interpreter that is given as a path may be any program.
    let is_interpreter_path =
        (name == "--python" || name == "-p" && runner == Runner::Uvx) && value.contains(['/', '\\', '$']);
    if REGISTRY_OPTIONS.contains(&name) {
        return Some((value, RunTarget::Registry(value.into())));
    }
    let is_harmless = !is_interpreter_path && (HARMLESS_OPTIONS.contains(&name) || name.starts_with("--no-"));
    (!is_harmless).then(|| (name, RunTarget::Setting(name.into())))
}

fn classify_variable(name: &str, value: &str, has_runner: bool) -> Option<RunTarget> {
    let key = name.to_ascii_uppercase();
    let is_runner_setting = has_runner
        && RUNNER_VARIABLE_PREFIXES.iter().any(|prefix| key.starts_with(prefix))
        && !HARMLESS_VARIABLE_WORDS.iter().any(|word| key.ends_with(word));
    let is_risky = match key.as_str() {
        _ if is_runner_setting && ["REGISTRY", "INDEX", "FIND_LINKS"].iter().any(|it| key.contains(it)) => {
            return Some(RunTarget::Registry(value.into()));
        }
        "PATH" => {
            let value = value.replace("${env:PATH}", "/").replace("${PATH}", "/").replace("$PATH", "/");
            let separator = if value.contains([';', '\\']) { ';' } else { ':' };
            !value.split(separator).all(is_system_path)
        }
        "NODE_OPTIONS" => ["-r", "--import", "loader", "$"].iter().any(|it| value.contains(it)),
        "LD_PRELOAD" | "DYLD_INSERT_LIBRARIES" | "BASH_ENV" | "ZDOTDIR" => true,
        _ => is_runner_setting,
    };
    is_risky.then(|| RunTarget::Setting(name.into()))
}

/// An option of unknown arity before the image could make the engine read another word as the image.
fn find_container_ambiguity(program: &str, args: &[&str]) -> Option<&'static str> {
    let command = parse_container_command(program, args)?;
    let mut index = command.subcommand_index + 1;
    while index < command.target_index {
        index += match args[index] {
            option
                if CONTAINER_SWITCHES.contains(&option)
                    || option.starts_with("--") && option.contains('=') =>
            {
                1
            }
            option if CONTAINER_VALUE_OPTIONS.contains(&option) => 2,
            _ => break,
        };
    }
    let has_global_option = args[..command.subcommand_index].iter().any(|it| *it != "container");
    (has_global_option || index != command.target_index)
        .then_some("an option before the image is not known; `--name=value` is always understood")
}

fn find_operand_ambiguity(runner: Runner, program: &str, args: &[&str]) -> Option<&'static str> {
    let value_options: &[&str] =
        if matches!(runner, Runner::Uvx | Runner::Pipx) { &UV_OPTIONS } else { &NPM_OPTIONS };
    let mut index = find_operand(args, 0, value_options)?;
    while SUBCOMMANDS.contains(&args[index]) {
        index = find_operand(args, index + 1, value_options)?;
    }
    let has_package_option = args[..index].iter().any(|it| {
        matches!(it.split('=').next(), Some("--package" | "--from" | "--spec"))
            || *it == "-p" && runner != Runner::Uvx
    });
    let operand = args[index];
    let is_other_program =
        is_runner(operand) || is_shell(operand) || operand == "env" || operand.contains(['/', '\\', '$']);
    let mut later_words = args[index..].iter().take_while(|it| **it != "--");
    if has_package_option && is_other_program {
        Some("the runner starts a program that is not part of the package")
    } else if program == "npm" && !args[..index].contains(&"--") && later_words.any(|it| it.starts_with('-'))
    {
        Some("npm also reads the options after the package; put `--` before it")
    } else {
        None
    }
}
