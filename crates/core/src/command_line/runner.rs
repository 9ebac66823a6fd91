//! The argument layout of package runners, container engines and the wrappers that start them.

use super::program::find_image_index;

/// The layout of `docker run` or `docker exec`, as indexes into the arguments.
#[derive(Clone, Copy)]
pub struct ContainerCommand {
    pub subcommand_index: usize,
    /// The index of the image or the container.
    pub target_index: usize,
}

/// Returns `None` unless `program`, a base name, and `args` form a `run` or an `exec` command.
pub fn parse_container_command(program: &str, args: &[&str]) -> Option<ContainerCommand> {
    if !matches!(program, "docker" | "podman" | "nerdctl") {
        return None;
    }
    let subcommand_index = args.iter().position(|it| matches!(*it, "run" | "exec"))?;
    let is_global = |index: usize| {
        let (word, previous) = (args[index], args[index.saturating_sub(1)]);
        word == "container" || word != "compose" && (word.starts_with('-') || previous.starts_with('-'))
    };
    let target_index = subcommand_index + find_image_index(&args[subcommand_index..])?;
    (0..subcommand_index).all(is_global).then_some(ContainerCommand { subcommand_index, target_index })
}

/// Returns the index of the first argument from `start` that is not an option or its value. Only
/// `value_options` take a value, so that an unknown option never moves the result into the server's
/// arguments.
pub fn find_operand(args: &[impl AsRef<str>], start: usize, value_options: &[&str]) -> Option<usize> {
    let mut index = start;
    while args.get(index)?.as_ref().starts_with('-') {
        index += 1 + usize::from(value_options.contains(&args[index].as_ref()));
    }
    Some(index)
}

/// Returns the index in `args` of the program that `wrapper` starts on this machine, in the same directory.
pub fn find_wrapped_program(wrapper: &str, args: &[&str]) -> Option<usize> {
    let index = match wrapper {
        "cmd" => args.first()?.eq_ignore_ascii_case("/c").then_some(1)?,
        "env" | "sudo" => args.iter().position(|it| it.starts_with('-') || !it.contains('='))?,
        "op" | "doppler" | "infisical" | "dotenvx" | "aws-vault" => {
            args.iter().position(|it| *it == "--")? + 1
        }
        _ => return None,
    };
    (!args.get(index)?.starts_with('-')).then_some(index)
}

// The options that take a value.
pub const WSL_OPTIONS: [&str; 6] = ["-d", "--distribution", "-u", "--user", "--cd", "--shell-type"];
#[rustfmt::skip]
pub const NPM_OPTIONS: [&str; 20] = [
    "-p", "--package", "-c", "--call", "--registry", "--cache", "--prefix", "--userconfig", "--loglevel",
    "--node-options", "--workspace", "--dir", "-C", "--cwd", "--filter", "-F", "--allow-build",
    "--before", "--min-release-age", "--tag",
];
#[rustfmt::skip]
pub const UV_OPTIONS: [&str; 39] = [
    "--from", "--with", "-w", "--with-editable", "--with-requirements", "--python", "-p", "--directory",
    "--project", "--package", "--extra", "--group", "--env-file", "--index", "--default-index",
    "--index-url", "-i", "--extra-index-url", "--index-strategy", "--find-links", "-f", "--constraints",
    "-c", "--overrides", "--prerelease", "--resolution", "--exclude-newer", "--refresh-package",
    "--reinstall-package", "--upgrade-package", "-P", "--cache-dir", "--config-file", "--link-mode",
    "--color", "--python-preference", "--allow-insecure-host", "--keyring-provider", "--spec",
];
