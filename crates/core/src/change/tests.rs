//! Property test: for any formatting, an edit changes only its target, and undo restores the original bytes.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
use crate::Directories;
use crate::jsonc::{Document, Pointer};

/// Serializes JSON with the whitespace, commas and comments that `choices` selects.
struct RandomFormatter {
    choices: std::vec::IntoIter<u8>,
    eol: &'static str,
    unit: &'static str,
    comments: usize,
}

impl RandomFormatter {
    fn choose_option<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.choices.next().unwrap_or(0) as usize % options.len()]
    }

    fn generate_comment(&mut self, line_may_end: bool) -> String {
        self.comments += 1;
        match self.choose_option(&[0, 0, 0, 0, 1, 2]) {
            1 => format!(" /* c{}, \"}}\" */", self.comments),
            2 if line_may_end => format!(" // c{}, ]", self.comments),
            _ => String::new(),
        }
    }

    fn format_value(&mut self, value: &Value, depth: usize) -> String {
        let (items, [open, close]): (Vec<_>, _) = match value {
            Value::Object(members) => {
                (members.iter().map(|(key, value)| (Some(key), value)).collect(), ['{', '}'])
            }
            Value::Array(items) => (items.iter().map(|value| (None, value)).collect(), ['[', ']']),
            _ => return value.to_string(),
        };
        let (is_multiline, trailing, comma_first) = (
            self.choose_option(&[true, true, false]),
            self.choose_option(&[false, false, false, true]),
            self.choose_option(&[0, 0, 0, 0, 0, 1]) == 1,
        );
        let (eol, unit, space) = (self.eol, self.unit, self.choose_option(&["", " "]));
        let format_separator =
            |depth: usize| if is_multiline { format!("{eol}{}", unit.repeat(depth)) } else { space.into() };
        let mut text = format!("{open}{}", self.generate_comment(is_multiline));
        for (index, (key, item)) in items.iter().enumerate() {
            if is_multiline && self.choose_option(&[0, 0, 0, 1]) == 1 {
                text += &(format_separator(depth + 1) + self.generate_comment(true).trim_start());
            }
            text += &format_separator(depth + 1);
            text += if comma_first && index > 0 { "," } else { "" };
            text += &key
                .map(|key| format!("{}{}", json!(key), self.choose_option(&[": ", ": ", ":", " : "])))
                .unwrap_or_default();
            text += &(self.format_value(item, depth + 1) + &self.generate_comment(false));
            text += if !comma_first && (index + 1 < items.len() || trailing) { "," } else { "" };
            text += &self.generate_comment(is_multiline);
        }
        format!("{text}{}{close}", format_separator(depth))
    }
}

#[derive(Debug, Clone)]
enum EditStep {
    Add(Value),
    Set(&'static str, Value),
    Unset(&'static str),
    Rename,
    Remove,
    Disable,
}

fn generate_entry() -> impl Strategy<Value = Value> {
    let word = "[a-c é\"\\\\/,}]{0,4}";
    (
        word,
        prop::option::of(prop::collection::vec(word, 0..3)),
        prop::option::of(prop::collection::btree_map("[A-C]", word, 0..3)),
    )
        .prop_map(|(command, args, env)| {
            let mut entry = json!({"command": command, "args": args, "env": env});
            entry.as_object_mut().unwrap().retain(|_, value| !value.is_null());
            entry
        })
}

fn generate_step() -> impl Strategy<Value = EditStep> {
    let field = || prop::sample::select(&["command", "args", "args.0", "env", "env.A", "env.B"][..]);
    prop_oneof![
        generate_entry().prop_map(EditStep::Add),
        (field(), generate_entry()).prop_map(|(field, from)| match field {
            "args" | "env" => EditStep::Set(field, from.get(field).cloned().unwrap_or(json!("text"))),
            _ => EditStep::Set(field, from["command"].clone()),
        }),
        field().prop_map(EditStep::Unset),
        Just(EditStep::Rename),
        Just(EditStep::Remove),
        Just(EditStep::Disable),
    ]
}

/// Applies `step` to the JSON value `file`. Returns `None` if its target does not exist.
fn apply_step_to_model(mut file: Value, name: &str, step: &EditStep) -> Option<Value> {
    let servers = file["mcpServers"].as_object_mut()?;
    match step {
        EditStep::Add(entry) => drop(servers.insert("new".into(), entry.clone())),
        EditStep::Set("args.0", value) => {
            match servers[name]["args"].as_array_mut().and_then(|args| args.first_mut()) {
                Some(first) => *first = value.clone(),
                None => servers[name]["args"] = json!([value]),
            }
        }
        EditStep::Set(field, value) => {
            *field.split('.').fold(&mut servers[name], |at, key| &mut at[key]) = value.clone()
        }
        EditStep::Unset("args.0") => {
            drop(servers[name]["args"].as_array_mut().filter(|args| !args.is_empty())?.remove(0))
        }
        EditStep::Unset(field) => match field.split_once('.') {
            Some((table, key)) => drop(servers[name][table].as_object_mut()?.remove(key)?),
            None => drop(servers[name].as_object_mut()?.remove(*field)?),
        },
        EditStep::Remove => drop(servers.remove(name)),
        EditStep::Rename => drop(servers.remove(name).map(|entry| servers.insert("new".into(), entry))),
        EditStep::Disable => file["disabledMcpServers"] = json!({name: servers.remove(name)}),
    }
    Some(file)
}

fn plan_step(workspace: &Workspace, name: &str, step: &EditStep) -> crate::Result<Change> {
    let server = workspace.resolve_server_name(name, None, true)?;
    match step {
        EditStep::Add(entry) => add_server(workspace, workspace.files[0].id, "new", entry.clone()),
        EditStep::Set(field, value) => {
            set_field(workspace, &server, &parse_field_pointer(field)?, value.clone())
        }
        EditStep::Unset(field) => unset_field(workspace, &server, &parse_field_pointer(field)?),
        EditStep::Rename => rename_server(workspace, &server, "new"),
        EditStep::Remove => remove_servers(workspace, &[server]),
        EditStep::Disable => set_servers_enabled(workspace, &[server], false, false),
    }
}

fn is_subsequence(short: &str, long: &str) -> bool {
    let mut long = long.chars();
    short.chars().all(|expected| long.any(|character| character == expected))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn edit_changes_only_target_and_undo_restores_bytes(
        entries in prop::collection::vec(generate_entry(), 1..4),
        target_index in any::<prop::sample::Index>(),
        step in generate_step(),
        choices in prop::collection::vec(any::<u8>(), 0..200),
        (eol, unit, bom) in (prop::sample::select(&["\n", "\r\n"][..]), prop::sample::select(&["  ", "    ", "\t"][..]), any::<bool>()),
    ) {
        let name = format!("s/{}", target_index.index(entries.len()));
        let servers: Value = entries.into_iter().enumerate().map(|(index, entry)| (format!("s/{index}"), entry)).collect();
        let value = json!({"mcpServers": servers, "unknown": [1.5, null]});
        let Some(expected) = apply_step_to_model(value.clone(), &name, &step) else { return Ok(()) };
        let written = RandomFormatter { choices: choices.into_iter(), eol, unit, comments: 0 }.format_value(&value, 0);
        let before = Document::parse(format!("{}{written}{eol}", if bom { "\u{feff}" } else { "" })).unwrap();

        let home = tempfile::tempdir().unwrap();
        let load = || Workspace::load(crate::UserContext::load(Directories::from_home(home.path()), Default::default()), None);
        let path = Directories::from_home(home.path()).get_global_config_path();
        std::fs::create_dir(path.parent().unwrap()).unwrap();
        std::fs::write(&path, before.text()).unwrap();
        let change = plan_step(&load(), &name, &step).unwrap();
        commit_change(&load(), &change).unwrap();
        let after = Document::parse(std::fs::read_to_string(&path).unwrap()).unwrap();
        let context = format!("\n{}\n{}", before.text(), after.text());
        prop_assert_eq!(after.root().unwrap().to_value(), expected, "{}", context);

        let entry = Pointer::from_segments(["mcpServers", &name]);
        let target = match &step {
            EditStep::Set(field, _) | EditStep::Unset(field) => before.get(&entry.concat(&parse_field_pointer(field).unwrap())).map(|it| it.span.clone()),
            EditStep::Remove => before.get(&entry).map(|it| it.span.clone()),
            _ => None,
        };
        let comments = |document: &Document| document.comments().iter().map(|it| document.get_source(it).to_owned()).collect::<Vec<_>>();
        let (old, new) = (comments(&before), comments(&after));
        // Removing an item also removes its leading and trailing comments.
        let removed = match &step {
            EditStep::Remove => Some(entry.clone()),
            EditStep::Unset(field) => Some(entry.concat(&parse_field_pointer(field).unwrap())),
            _ => None,
        };
        let extent = removed.zip(target.clone()).map(|(pointer, value)| {
            let (parent, key) = pointer.split_last().unwrap();
            let member = before.get(&parent).and_then(|it| it.as_object()?.get_member(&key));
            before.extend_to_comments(&(member.map_or(value.start, |it| it.key_span.start)..value.end))
        });
        let inside = extent.as_ref().or(target.as_ref()).map_or(&[][..], |span| before.find_comments_in(span));
        prop_assert!(new.iter().all(|comment| old.contains(comment)), "output has a comment that is not in the input: {}", context);
        prop_assert!(before.comments().iter().filter(|it| !inside.contains(it)).all(|it| new.iter().any(|kept| kept == before.get_source(it))), "a comment outside the target was removed: {}", context);
        for other in before.get(&Pointer::from_segments(["mcpServers"])).unwrap().members().filter(|member| member.key != name) {
            prop_assert!(after.text().contains(before.get_source(&(other.key_span.start..other.value.span.end))), "an entry other than the target changed: {}", context);
        }
        match (&step, target) {
            (EditStep::Add(_) | EditStep::Set(..), None) => prop_assert!(is_subsequence(before.text(), after.text()), "{}", context),
            (EditStep::Remove | EditStep::Unset(_), _) => prop_assert!(is_subsequence(after.text(), before.text()), "{}", context),
            (EditStep::Set(..), Some(target)) => {
                prop_assert!(after.text().starts_with(&before.text()[..target.start]) && after.text().ends_with(&before.text()[target.end..]), "{}", context);
            }
            _ => {}
        }
        prop_assert_eq!(after.text().matches(eol).count(), after.text().matches('\n').count(), "output has mixed line endings: {}", context);
        prop_assert_eq!(after.text().starts_with('\u{feff}'), bom);

        if !change.is_empty() {
            commit_change(&load(), &undo_latest(&load(), crate::history::HistoryScope::Workspace).unwrap()).unwrap();
        }
        prop_assert_eq!(std::fs::read_to_string(&path).unwrap(), before.text());
    }
}
