//! The typed view of one entry. Only this module determines an entry's transport.

use super::ServerField;
use super::launcher_entry::{self, HEADER_VARIABLE_PREFIX, LauncherArgs, RUN_COMMAND, URL_VARIABLE};
use super::program::is_path_variable;
use crate::jsonc::{Member, Node, NodeKind, Span};

/// The unresolved fields of an entry, with their spans. A field may have any JSON type, and the entry need
/// not be an object. For an entry that is not part of a file, pass `Node::from(&value)`.
#[derive(Clone, Copy)]
pub struct ServerConfig<'a> {
    pub node: &'a Node,
    pub command: Option<&'a Member>,
    pub args: Option<&'a Member>,
    pub env: Option<&'a Member>,
    pub env_file: Option<&'a Member>,
    pub url: Option<&'a Member>,
    pub headers: Option<&'a Member>,
    pub auth: Option<&'a Member>,
    /// The `type` field, which does not affect `transport`.
    pub declared_type: Option<&'a Member>,
    /// `Local` for every launcher entry, because Cursor spawns the launcher.
    pub transport: Transport,
}

/// A blank field counts as absent, and `command` takes precedence over `url`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Transport {
    Local,
    Remote,
    Undetermined,
}

/// The server that the launcher wraps, or the entry itself if it has no launcher. Contains only the fields
/// that its transport uses.
#[derive(Default)]
pub struct InnerServer<'a> {
    /// `None` unless the field is a non-blank string.
    pub command: Option<(&'a Node, &'a str)>,
    pub args: &'a [Node],
    /// `None` unless the field is a non-blank string.
    pub url: Option<(&'a Node, &'a str)>,
    pub headers: Vec<HeaderField<'a>>,
}

pub struct HeaderField<'a> {
    pub name: &'a str,
    pub value: &'a str,
    /// The value node or, in a launcher entry, the `name: value` string.
    pub node: &'a Node,
    pub name_span: &'a Span,
}

/// The nodes of a launcher entry that contain the wrapped command or URL.
pub enum LauncherTarget<'a> {
    Command(&'a Node, &'a [Node]),
    /// The URL and its headers, each in the `Name: value` format that `split_header` parses.
    Url(&'a Node, Vec<&'a Node>),
}

impl<'a> ServerConfig<'a> {
    /// Creates a view of the entry `node` without allocating.
    pub fn new(node: &'a Node) -> Self {
        // Reads the fields in a single pass. For a duplicate key, the last occurrence takes precedence.
        let mut members = [None; ServerField::ALL.len()];
        for member in node.as_object().map_or(&[][..], |object| object.all_members()) {
            if let Some(field) = ServerField::from_key(&member.key) {
                members[field as usize] = Some(member);
            }
        }
        let find_member = |field: ServerField| members[field as usize];
        let is_set = |member: Option<&Member>| member.is_some_and(|member| !is_blank_value(&member.value));
        let (command, url) = (find_member(ServerField::Command), find_member(ServerField::Url));
        Self {
            node,
            command,
            args: find_member(ServerField::Args),
            env: find_member(ServerField::Env),
            env_file: find_member(ServerField::EnvFile),
            url,
            headers: find_member(ServerField::Headers),
            auth: find_member(ServerField::Auth),
            declared_type: find_member(ServerField::Type),
            transport: match (is_set(command), is_set(url)) {
                (true, _) => Transport::Local,
                (false, true) => Transport::Remote,
                (false, false) => Transport::Undetermined,
            },
        }
    }

    pub fn is_local(&self) -> bool {
        self.transport == Transport::Local
    }

    pub fn is_remote(&self) -> bool {
        self.transport == Transport::Remote
    }

    /// Like `transport`, but an incomplete entry such as `{"url": ""}` has the transport of its blank field.
    pub fn get_intended_transport(&self) -> Transport {
        match self.transport {
            Transport::Undetermined if self.command.is_some() => Transport::Local,
            Transport::Undetermined if self.url.is_some() => Transport::Remote,
            transport => transport,
        }
    }

    pub fn get_value(&self, field: ServerField) -> Option<&'a Node> {
        let member = match field {
            ServerField::Command => self.command,
            ServerField::Args => self.args,
            ServerField::Env => self.env,
            ServerField::EnvFile => self.env_file,
            ServerField::Url => self.url,
            ServerField::Headers => self.headers,
            ServerField::Auth => self.auth,
            ServerField::Type => self.declared_type,
        };
        member.map(|member| &member.value)
    }

    /// Returns `None` unless `field` is a non-blank string.
    pub fn get_text(&self, field: ServerField) -> Option<&'a str> {
        self.get_value(field).and_then(as_non_blank_string).map(|(_, text)| text)
    }

    /// Empty unless `args` is an array.
    pub fn get_args(&self) -> &'a [Node] {
        self.args.map_or(&[], |args| args.value.items())
    }

    /// Empty unless `field` is an object.
    pub fn iter_members(&self, field: ServerField) -> impl Iterator<Item = &'a Member> + use<'a> {
        self.get_value(field).into_iter().flat_map(Node::members)
    }

    pub fn iter_unknown_fields(&self) -> impl Iterator<Item = &'a Member> + use<'a> {
        self.node.members().filter(|member| ServerField::from_key(&member.key).is_none())
    }

    pub fn get_env_value(&self, name: &str) -> Option<&'a Node> {
        self.env?.value.get(name)
    }

    /// Returns the PATH value in `env`.
    pub fn get_path_variable(&self) -> Option<&'a str> {
        self.iter_members(ServerField::Env).filter(|it| is_path_variable(&it.key)).last()?.value.as_str()
    }

    /// Whether the entry runs `mcpdesk run`, even if the remaining arguments are invalid.
    pub fn is_launcher(&self) -> bool {
        self.get_args().first().and_then(Node::as_str) == Some(RUN_COMMAND)
            && self.get_text(ServerField::Command).is_some_and(launcher_entry::is_launcher)
    }

    /// Whether the entry runs the launcher as a relay to a URL.
    pub fn is_relay(&self) -> bool {
        matches!(self.get_launcher_target(), Some(LauncherTarget::Url(..)))
    }

    /// Returns `None` unless this is a launcher entry with valid arguments.
    pub fn get_launcher_target(&self) -> Option<LauncherTarget<'a>> {
        if !self.is_launcher() {
            return None;
        }
        Some(match launcher_entry::parse_args(self.get_args(), Node::as_str)? {
            LauncherArgs::Command { program, args } => LauncherTarget::Command(program, args),
            LauncherArgs::Remote { .. } => {
                let headers = self
                    .iter_members(ServerField::Env)
                    .filter(|it| it.key.starts_with(HEADER_VARIABLE_PREFIX));
                LauncherTarget::Url(self.get_env_value(URL_VARIABLE)?, headers.map(|it| &it.value).collect())
            }
        })
    }

    pub fn get_inner_server(&self) -> InnerServer<'a> {
        let (mut command, mut url, mut server) = (None, None, InnerServer::default());
        match self.get_launcher_target() {
            Some(LauncherTarget::Command(program, args)) => (command, server.args) = (Some(program), args),
            Some(LauncherTarget::Url(node, lines)) => {
                url = Some(node);
                server.headers = lines.into_iter().filter_map(HeaderField::from_line).collect();
            }
            None if self.is_launcher() => {}
            None if self.is_remote() => {
                url = self.get_value(ServerField::Url);
                server.headers =
                    self.iter_members(ServerField::Headers).filter_map(HeaderField::from_member).collect();
            }
            None => (command, server.args) = (self.get_value(ServerField::Command), self.get_args()),
        }
        InnerServer {
            command: command.and_then(as_non_blank_string),
            url: url.and_then(as_non_blank_string),
            ..server
        }
    }
}

impl<'a> HeaderField<'a> {
    fn from_member(member: &'a Member) -> Option<Self> {
        let Member { key, key_span, value: node } = member;
        Some(Self { name: key, value: node.as_text()?, node, name_span: key_span })
    }

    fn from_line(node: &'a Node) -> Option<Self> {
        let (name, value) = launcher_entry::split_header(node.as_str()?)?;
        Some(Self { name, value, node, name_span: &node.span })
    }
}

/// Whether `node` is null, a whitespace-only string, or an empty array or object.
pub fn is_blank_value(node: &Node) -> bool {
    match &node.kind {
        NodeKind::Null => true,
        NodeKind::String(text) => text.chars().all(char::is_whitespace),
        NodeKind::Array(items) => items.is_empty(),
        NodeKind::Object(object) => object.all_members().is_empty(),
        NodeKind::Bool(_) | NodeKind::Number(_) => false,
    }
}

fn as_non_blank_string(node: &Node) -> Option<(&Node, &str)> {
    Some((node, node.as_str().filter(|_| !is_blank_value(node))?))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use serde_json::json;

    use super::Transport::{Local, Remote, Undetermined};
    use super::*;
    use crate::cursor::{LaunchConfig, LaunchResolver};
    use crate::jsonc::Document;
    use crate::secrets::launcher::{unwrap_entry, wrap_entry};
    use crate::{Directories, Scope};

    const URL: &str = "https://a.invalid/mcp";

    #[test]
    fn transport_ignores_blank_fields_and_matches_the_launch() {
        let resolver = LaunchResolver {
            directories: &Directories::from_home("home".as_ref()),
            project: None,
            scope: Scope::Global,
            environment: &std::iter::empty::<(String, String)>().collect(),
            exported: &BTreeMap::new(),
        };
        for (entry, transport, intended_transport, launch_transport) in [
            (json!({"command": "srv"}), Local, Local, Some(Local)),
            (json!({"command": "srv", "url": URL, "type": "http"}), Local, Local, Some(Local)),
            (json!({"command": ["srv"], "url": URL}), Local, Local, None),
            (json!({"url": URL, "type": "stdio"}), Remote, Remote, Some(Remote)),
            (json!({"command": "", "url": URL}), Remote, Remote, Some(Remote)),
            (json!({"command": " ", "url": URL}), Remote, Remote, Some(Remote)),
            (json!({"command": null, "url": URL}), Remote, Remote, Some(Remote)),
            (json!({"command": "", "url": ""}), Undetermined, Local, None),
            (json!({"url": ""}), Undetermined, Remote, None),
            (json!("srv"), Undetermined, Undetermined, None),
        ] {
            let node = Node::from(&entry);
            let config = ServerConfig::new(&node);
            assert_eq!(
                (config.transport, config.get_intended_transport()),
                (transport, intended_transport),
                "{entry}"
            );
            let launch = resolver.resolve_launch(&node).ok();
            let actual = launch.map(|it| if matches!(it, LaunchConfig::Remote(_)) { Remote } else { Local });
            assert_eq!(actual, launch_transport, "{entry}");
        }
    }

    #[test]
    fn keeps_spans_of_wrongly_typed_and_unknown_fields() {
        let document = Document::parse(r#"{"args": [], "command": 1, "args": "a", "cwd": "."}"#).unwrap();
        let config = ServerConfig::new(document.root().unwrap());
        assert_eq!(document.get_source(&config.args.unwrap().value.span), r#""a""#);
        assert!(config.get_args().is_empty() && config.get_text(ServerField::Command).is_none());
        assert!(config.iter_unknown_fields().map(|it| it.key.as_str()).eq(["cwd"]));
    }

    #[test]
    fn inner_server_is_the_same_with_and_without_the_launcher() {
        let describe_inner_server = |node: &Node| {
            let InnerServer { command, args, url, headers } = ServerConfig::new(node).get_inner_server();
            let args: Vec<_> = args.iter().map(Node::to_value).collect();
            let headers: Vec<_> = headers.iter().map(|it| (it.name, it.value)).collect();
            json!([command.map(|it| it.1), args, url.map(|it| it.1), headers])
        };
        for (entry, expected) in [
            (json!({"command": "srv", "args": ["a"]}), json!(["srv", ["a"], null, []])),
            (json!({"url": URL, "headers": {"A": "b"}}), json!([null, [], URL, [["A", "b"]]])),
            (json!({"url": URL, "command": ""}), json!([null, [], URL, []])),
        ] {
            let wrapped = wrap_entry(&entry, "/opt/mcpdesk".as_ref());
            for entry in [&entry, &wrapped, &unwrap_entry(&wrapped).unwrap()] {
                assert_eq!(describe_inner_server(&entry.into()), expected, "{entry}");
            }
        }
    }
}
