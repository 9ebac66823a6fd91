//! The parsed fields of one entry, as input to the rules. A `mcpdesk run` wrapper is unwrapped.

use std::cell::OnceCell;

use serde_json::Value;

use super::CheckContext;
use super::commands::{Command, Word, parse_commands};
use super::invocation::Invocation;
use crate::command_line::program::is_shell;
use crate::config::Server;
use crate::cursor::{HeaderField, InnerServer, ServerConfig, ServerField, launcher_entry, split_command};
use crate::detection::ValueContext;
use crate::jsonc::{Edit, Member, Node, Pointer, Span, apply_splices};

pub struct EntryContext<'a> {
    pub context: &'a CheckContext<'a>,
    pub server: Server<'a>,
    /// The raw fields, before the launcher is unwrapped.
    pub config: ServerConfig<'a>,
    /// Members whose key is not a Cursor field.
    pub unknown_fields: Vec<&'a Member>,
    pub is_launched: bool,
    /// `command`, `args`, `url` and `headers` describe the wrapped server if `is_launched` is set.
    pub command: Option<(&'a Node, &'a str)>,
    pub args: &'a [Node],
    pub url: Option<(&'a Node, &'a str)>,
    pub headers: Vec<HeaderField<'a>>,
    /// Every string value that Cursor reads from the entry.
    pub string_values: Vec<StringValue<'a>>,
    shell_offset: OnceCell<Option<usize>>,
    invocation: OnceCell<Invocation<'a>>,
    commands: OnceCell<Vec<Command<'a>>>,
}

pub struct StringValue<'a> {
    pub node: &'a Node,
    pub value: &'a str,
    pub role: ValueRole,
    pub context: ValueContext<'a>,
    /// Whether `value` has characters outside those of a simple name, path or URL. False for most strings.
    pub has_special_chars: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ValueRole {
    Command,
    Argument,
    Env,
    EnvFile,
    Url,
    Header,
    Auth,
}

impl<'a> EntryContext<'a> {
    pub fn new(context: &'a CheckContext<'a>, server: Server<'a>) -> Self {
        let config = server.get_config();
        let InnerServer { command, args, url, headers } = config.get_inner_server();
        let mut entry = Self {
            context,
            server,
            config,
            unknown_fields: config.iter_unknown_fields().collect(),
            is_launched: config.is_launcher(),
            command,
            args,
            url,
            headers,
            string_values: Vec::with_capacity(12),
            shell_offset: OnceCell::new(),
            invocation: OnceCell::new(),
            commands: OnceCell::new(),
        };
        entry.collect_string_values();
        entry
    }

    fn collect_string_values(&mut self) {
        let is_remote = self.config.is_remote();
        let mut add = |node: &'a Node, role, context| {
            if let Some(value) = node.as_str() {
                self.string_values.push(StringValue {
                    node,
                    value,
                    role,
                    context,
                    has_special_chars: has_special_chars(value),
                });
            }
        };
        self.command.into_iter().for_each(|(node, _)| add(node, ValueRole::Command, ValueContext::Command));
        self.url.into_iter().for_each(|(node, _)| add(node, ValueRole::Url, ValueContext::Url));
        for header in &self.headers {
            let line = ValueContext::Argument { previous: Some("--header") };
            add(
                header.node,
                ValueRole::Header,
                if self.is_launched { line } else { ValueContext::Named(header.name) },
            );
        }
        let mut previous = None;
        for argument in self.args {
            add(argument, ValueRole::Argument, ValueContext::Argument { previous });
            previous = argument.as_str();
        }
        if is_remote {
            for member in self.config.iter_members(ServerField::Auth) {
                let values = std::iter::once(&member.value).chain(member.value.items());
                values.for_each(|node| add(node, ValueRole::Auth, ValueContext::Named(&member.key)));
            }
        } else {
            let is_launcher_variable =
                |it: &Member| self.url.is_some() && launcher_entry::is_launcher_variable(&it.key);
            self.config
                .iter_members(ServerField::Env)
                .filter(|it| !is_launcher_variable(it))
                .for_each(|it| add(&it.value, ValueRole::Env, ValueContext::Named(&it.key)));
            let env_file = self.config.env_file.into_iter();
            env_file.for_each(|it| add(&it.value, ValueRole::EnvFile, ValueContext::Named(&it.key)));
        }
    }

    pub fn get_name_span(&self) -> &'a Span {
        &self.server.member.key_span
    }

    pub fn get_field_pointer(&self, field: ServerField) -> Pointer {
        self.server.get_pointer().join(field.as_str())
    }

    /// Whether Cursor splits `command` at its spaces.
    pub fn is_command_split(&self) -> bool {
        self.args.is_empty() && !self.is_launched
    }

    /// Returns the program part of `command`.
    pub fn get_program(&self) -> Option<&'a str> {
        let (_, command) = self.command?;
        if self.is_command_split() { split_command(command).next() } else { Some(command) }
    }

    pub fn get_invocation(&self) -> &Invocation<'a> {
        self.invocation.get_or_init(|| Invocation::new(self.get_program().unwrap_or_default(), self.args))
    }

    /// Returns every command that the entry runs, including those in inline scripts.
    pub fn get_commands(&self) -> &[Command<'a>] {
        let parse = |command| parse_commands(command, self.args, self.is_command_split());
        self.commands.get_or_init(|| self.command.map_or_default(parse))
    }

    /// Whether teammates get this entry. May read git's index, so evaluate cheaper conditions first.
    pub fn is_in_shared_project_file(&self) -> bool {
        self.context.is_shared_project_file()
    }

    /// Whether `text` is passed to a shell that the entry spawns, which interprets variables and operators.
    pub fn is_shell_input(&self, text: &StringValue) -> bool {
        let start = self.shell_offset.get_or_init(|| match self.command {
            Some((_, command))
                if is_shell(command) || split_command(command).next().is_some_and(is_shell) =>
            {
                Some(0)
            }
            _ => self.args.iter().find(|it| it.as_str().is_some_and(is_shell)).map(|it| it.span.end),
        });
        let is_word =
            text.role == ValueRole::Argument || text.role == ValueRole::Command && text.value.contains(' ');
        is_word
            && start.is_some_and(|start| {
                start == 0 || text.role == ValueRole::Argument && start <= text.node.span.start
            })
    }

    pub fn get_arg_values(&self) -> Vec<Value> {
        self.args.iter().map(Node::to_value).collect()
    }

    /// Returns an edit that sets the program's arguments to `args`, preserving the launcher's arguments.
    pub fn create_args_edit(&self, args: Vec<Value>) -> Edit {
        let all_args = self.config.get_args();
        let launcher = all_args[..all_args.len() - self.args.len()].iter().map(Node::to_value);
        Edit::Set(self.get_field_pointer(ServerField::Args), launcher.chain(args).collect())
    }

    /// Whether `word` is an entire item of `args`, rather than a part of a script.
    pub fn is_whole_argument(&self, word: &Word) -> bool {
        self.args.element_offset(word.node).is_some() && word.node.as_str() == Some(&*word.text)
    }

    /// Returns edits that remove `words`, which are in source order and may repeat. Returns `None` unless each
    /// is a whole argument, or if Cursor would then split `command` at a space.
    pub fn create_argument_removals(&self, words: &[&Word]) -> Option<Vec<Edit>> {
        let mut nodes = Vec::from_iter(words.iter().rev().map(|word| word.node));
        nodes.dedup_by_key(|node| node.span.start);
        let splits_command = nodes.len() == self.args.len() && self.command?.1.contains(' ');
        (!splits_command && words.iter().all(|word| self.is_whole_argument(word)))
            .then(|| nodes.into_iter().map(|node| Edit::Remove(self.context.get_pointer(node))).collect())
    }

    /// Returns edits that set `command` to the first of `words` and prepend the rest to the arguments.
    pub fn create_command_edits(&self, words: Vec<String>) -> Vec<Edit> {
        let mut words = words.into_iter().map(Value::from).chain(self.get_arg_values());
        let (Some(program), Some((command, _))) = (words.next(), self.command) else { return Vec::new() };
        let args: Vec<_> = words.collect();
        let args_edit = (args.len() > self.args.len()).then(|| self.create_args_edit(args));
        args_edit.into_iter().chain([Edit::Set(self.context.get_pointer(command), program)]).collect()
    }
}

impl StringValue<'_> {
    pub fn apply_replacements(&self, replacements: Vec<(Span, String)>) -> String {
        apply_splices(self.value, replacements)
    }
}

fn has_special_chars(text: &str) -> bool {
    !text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'@'..=b'Z' | b'-'..=b':' | b'_' | b'='))
        || text.contains("env:")
}
