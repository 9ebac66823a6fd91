//! Checks that edits, applied individually or in a batch, match a `serde_json::Value` model and preserve
//! comments.
#![no_main]

use mcpdesk_core::jsonc::{Document, Edit, Node, Pointer};
use serde_json::{Value, json};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((choices, text)) = bytes.split_first_chunk::<9>() else { return };
    let Some(original) = str::from_utf8(text).ok().and_then(|text| Document::parse(text).ok()) else {
        return;
    };
    let (mut document, mut edits) = (original.clone(), Vec::new());
    for (iteration, choice) in choices.chunks(3).enumerate() {
        let Some(root) = document.root() else { return };
        let mut pointers = Vec::new();
        collect_pointers(root, Pointer::default(), &mut pointers);
        let [pointer, other] =
            [choice[1], choice[2]].map(|index| &pointers[usize::from(index) % pointers.len()]);
        let mut expected = root.to_value();
        let Some(edit) = mutate_model(choice[0], pointer, other, &format!("new {iteration}"), &mut expected)
        else {
            return;
        };
        let edited =
            document.apply_edits(vec![edit.clone()]).unwrap_or_else(|error| panic!("{edit:?}: {error}"));
        assert_eq!(get_root_value(&edited), Some(expected), "{edit:?} produced {:?}", edited.text());
        if matches!(&edit, Edit::Rename(..)) || matches!(&edit, Edit::Set(new, _) if new != pointer) {
            assert_eq!(
                collect_comments(&edited),
                collect_comments(&document),
                "{edit:?} produced {:?}",
                edited.text()
            );
        }
        edits.push(edit);
        document = edited;
    }
    let batch_result =
        original.apply_edits(edits.clone()).unwrap_or_else(|error| panic!("{edits:?}: {error}"));
    assert_eq!(get_root_value(&batch_result), get_root_value(&document), "{edits:?}");
});

/// Mutates the model `root` and returns the equivalent `Edit`.
fn mutate_model(choice: u8, pointer: &Pointer, other: &Pointer, key: &str, root: &mut Value) -> Option<Edit> {
    let new =
        [json!("a\"\n"), json!({"a": [1, {}], "b": null}), json!([])][usize::from(choice / 8 % 3)].clone();
    let target = root.pointer_mut(pointer.as_str())?;
    Some(match (choice % 8, target) {
        (0, Value::Array(items)) => {
            items.push(new.clone());
            Edit::Set(pointer.join(Pointer::END), new)
        }
        (0 | 1, Value::Object(members)) => {
            members.insert(key.into(), new.clone());
            Edit::Set(pointer.join(key), new)
        }
        (0..=2, target) => {
            *target = new.clone();
            Edit::Set(pointer.clone(), new)
        }
        (choice, _) => {
            let (parent, step) = pointer.split_last()?;
            let (removed, is_member) = match root.pointer_mut(parent.as_str())? {
                Value::Array(items) => (items.remove(step.parse().ok()?), false),
                members => (members.as_object_mut()?.remove(&*step)?, true),
            };
            let (edit, target_parent) = match choice {
                5 if is_member => (Edit::Rename(pointer.clone(), key.into()), &parent),
                6 | 7 if is_member => (Edit::Move(pointer.clone(), other.join(key)), other),
                _ => return Some(Edit::Remove(pointer.clone())),
            };
            root.pointer_mut(target_parent.as_str())?.as_object_mut()?.insert(key.into(), removed);
            edit
        }
    })
}

fn collect_pointers(node: &Node, pointer: Pointer, pointers: &mut Vec<Pointer>) {
    node.members().for_each(|member| collect_pointers(&member.value, pointer.join(&member.key), pointers));
    node.items()
        .iter()
        .enumerate()
        .for_each(|(index, item)| collect_pointers(item, pointer.join_index(index), pointers));
    pointers.push(pointer);
}

fn get_root_value(document: &Document) -> Option<Value> {
    document.root().map(Node::to_value)
}

fn collect_comments(document: &Document) -> Vec<&str> {
    document.comments().iter().map(|comment| document.get_source(comment)).collect()
}
