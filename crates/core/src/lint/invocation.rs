//! The program that an entry runs and its arguments, for the rules that know a runner's options.

use serde_json::Value;

use crate::command_line::program::get_base_name;
use crate::command_line::runner::{self, WSL_OPTIONS, find_wrapped_program};
pub use crate::command_line::runner::{ContainerCommand, NPM_OPTIONS, UV_OPTIONS};
use crate::jsonc::Node;

pub struct Invocation<'a> {
    /// The base name of the program, after any wrapper such as `cmd /c`. `uv tool run` is `uvx`, and the
    /// subcommands that equal npx, such as `pnpm dlx`, are `npx`.
    pub program: String,
    pub nodes: &'a [Node],
    /// The text of each of `nodes`, or an empty string.
    pub args: Vec<&'a str>,
    /// Whether a wrapper such as `op run` may add variables to the program's environment.
    pub has_wrapper: bool,
    /// The entry's arguments, which end with `nodes`.
    all_nodes: &'a [Node],
}

impl<'a> Invocation<'a> {
    pub fn new(program: &str, all_nodes: &'a [Node]) -> Self {
        let mut args: Vec<_> = all_nodes.iter().map(|it| it.as_str().unwrap_or_default()).collect();
        let (mut program, mut start) = (get_base_name(program), 0);
        if let Some(index) = find_wrapped_program(&program, &args) {
            (program, start) = (get_base_name(args[index]), index + 1);
        }
        let has_wrapper = start > 0;
        match (program.as_str(), &args[start..]) {
            ("uv", ["tool", "run", ..]) => (program, start) = ("uvx".into(), start + 2),
            ("pnpm" | "yarn", ["dlx", ..]) | ("bun", ["x", ..]) | ("npm", ["exec", ..]) => {
                (program, start) = ("npx".into(), start + 1);
            }
            _ => {}
        }
        args.drain(..start);
        Self { program, nodes: &all_nodes[start..], args, has_wrapper, all_nodes }
    }

    /// Returns the command that `wsl` runs. Its paths and variables belong to another system.
    pub fn parse_wsl_command(&self) -> Option<Self> {
        if self.program != "wsl" {
            return None;
        }
        let index = self.find_operand(0, &WSL_OPTIONS)?;
        let command = Self::new(self.args[index], &self.nodes[index + 1..]);
        Some(Self { has_wrapper: true, all_nodes: self.all_nodes, ..command })
    }

    /// Returns the index of the subcommand of `docker compose` or `docker-compose`.
    pub fn find_compose_subcommand(&self) -> Option<usize> {
        let start = match (self.program.as_str(), self.args.first()) {
            ("docker" | "podman", Some(&"compose")) => 1,
            ("docker-compose" | "podman-compose", _) => 0,
            _ => return None,
        };
        self.find_operand(start, &COMPOSE_OPTIONS)
    }

    /// Returns `None` for any other command, including `docker compose run`.
    pub fn parse_container_command(&self) -> Option<ContainerCommand> {
        runner::parse_container_command(&self.program, &self.args)
    }

    /// Returns the index and the value of each occurrence of an option in `names` before `end`.
    pub fn iter_option_values(&self, names: &[&str], end: usize) -> impl Iterator<Item = (usize, &'a str)> {
        (0..end).filter_map(|index| match self.args[index].split_once('=') {
            Some((name, value)) => names.contains(&name).then_some((index, value)),
            None if names.contains(&self.args[index]) => Some((index + 1, *self.args.get(index + 1)?)),
            None => None,
        })
    }

    pub fn find_operand(&self, start: usize, value_options: &[&str]) -> Option<usize> {
        runner::find_operand(&self.args, start, value_options)
    }

    /// Like `find_operand`, but skips the subcommand `run`.
    pub fn find_run_operand(&self, value_options: &[&str]) -> Option<usize> {
        let index = self.find_operand(0, value_options)?;
        if self.args[index] == "run" { self.find_operand(index + 1, value_options) } else { Some(index) }
    }

    /// Returns the entry's arguments after `edit` has changed those of this invocation.
    pub fn edit_args(&self, edit: impl FnOnce(&mut Vec<Value>)) -> Vec<Value> {
        let mut args = self.nodes.iter().map(Node::to_value).collect();
        edit(&mut args);
        let wrapper_nodes = &self.all_nodes[..self.all_nodes.len() - self.nodes.len()];
        wrapper_nodes.iter().map(Node::to_value).chain(args).collect()
    }
}

// The options that take a value.
#[rustfmt::skip]
pub const INTERPRETER_OPTIONS: [&str; 16] = [
    "-r", "--require", "--import", "--loader", "--experimental-loader", "--env-file", "--conditions",
    "--preload", "--cwd", "--config", "--tsconfig", "--import-map", "-W", "-X", "-d", "-o",
];
#[rustfmt::skip]
const COMPOSE_OPTIONS: [&str; 9] = [
    "-f", "--file", "-p", "--project-name", "--project-directory", "--env-file", "--profile", "--progress",
    "--ansi",
];
