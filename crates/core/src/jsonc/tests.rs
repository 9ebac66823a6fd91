use serde_json::json;

use super::*;

fn parse_pointer(path: &str) -> Pointer {
    Pointer::from_segments(path.split('.'))
}

#[track_caller]
fn assert_edit(before: &str, edit: Edit, expected: &str) {
    assert_eq!(Document::parse(before).unwrap().apply_edits(vec![edit]).unwrap().text(), expected);
}

#[test]
fn insertion_matches_adjacent_formatting() {
    assert_edit(
        r#"{"a":{"b":1}}"#,
        Edit::Set(parse_pointer("a.c"), json!([1, 2])),
        r#"{"a":{"b":1,"c":[1,2]}}"#,
    );
    assert_edit(
        "{ \"a\": 1 }",
        Edit::Set(parse_pointer("b.c"), json!(2)),
        "{ \"a\": 1, \"b\": { \"c\": 2 } }",
    );
    assert_edit(
        "\u{feff}{\r\n\t\"a\": 1 // one\r\n}",
        Edit::Set(parse_pointer("b"), json!({"c": ["x"]})),
        "\u{feff}{\r\n\t\"a\": 1, // one\r\n\t\"b\": {\r\n\t\t\"c\": [\"x\"]\r\n\t}\r\n}",
    );
    assert_edit(
        "{\n  \"a\": 1,\n}",
        Edit::Set(parse_pointer("b"), json!(2)),
        "{\n  \"a\": 1,\n  \"b\": 2,\n}",
    );
    assert_edit(
        "{\n  \"a\": {\"x\": 1}\n}",
        Edit::Set(parse_pointer("b"), json!({"x": 2})),
        "{\n  \"a\": {\"x\": 1},\n  \"b\": {\"x\": 2}\n}",
    );
}

#[test]
fn set_creates_root_in_empty_document() {
    assert_edit(" \n", Edit::Set(parse_pointer("a.b"), json!(1)), "{\n  \"a\": {\n    \"b\": 1\n  }\n}\n");
    assert_edit("// mine", Edit::Set(parse_pointer("a"), json!(1)), "// mine\n{\n  \"a\": 1\n}\n");
}

#[test]
fn set_preserves_source_of_equal_children() {
    assert_edit(
        "{\"args\": [\n  \"-y\", // quiet\n  \"p\\u0061\"\n]}",
        Edit::Set(parse_pointer("args"), json!(["run", "-y", "pa"])),
        "{\"args\": [\n  \"run\",\n  \"-y\", // quiet\n  \"p\\u0061\"\n]}",
    );
    assert_edit(
        r#"{"e": {"A": /* why */ 1}}"#,
        Edit::Set(parse_pointer("e"), json!({"B": 1})),
        r#"{"e": {"B": /* why */ 1}}"#,
    );
}

#[test]
fn remove_preserves_comments_and_fixes_commas() {
    assert_edit(
        "{\n  \"a\": 1, // one\n  \"b\": 2\n}",
        Edit::Remove(parse_pointer("b")),
        "{\n  \"a\": 1 // one\n}",
    );
    assert_edit(
        "{\n  // old\n  \"a\": 1 // one\n}",
        Edit::Remove(parse_pointer("a")),
        "{\n  // old\n  // one\n}",
    );
    assert_edit("{\n  \"a\": 1\n}", Edit::Remove(parse_pointer("a")), "{}");
    assert_edit("[1, 2, 3]", Edit::Remove(parse_pointer("0")), "[2, 3]");
    assert_edit("[1, 2, 3]", Edit::Remove(parse_pointer("2")), "[1, 2]");
}

#[test]
fn edits_never_expose_shadowed_duplicate_keys() {
    assert_edit(r#"{"a": 1, "a": 2}"#, Edit::Set(parse_pointer("a"), json!(3)), r#"{"a": 1, "a": 3}"#);
    assert_edit(r#"{"a": 1, "b": 0, "a": 2}"#, Edit::Remove(parse_pointer("a")), r#"{"b": 0}"#);
    assert_edit(r#"{"a": 1, "a": 2}"#, Edit::Rename(parse_pointer("a"), "b".into()), r#"{"b": 1, "b": 2}"#);
    assert_edit(r#"{"a": 1, "a": 2}"#, Edit::RemoveShadowed(parse_pointer("a")), r#"{"a": 2}"#);
}

#[test]
fn move_includes_attached_comments() {
    assert_edit(
        "{\n  \"on\": {\n    // why\n    \"a\": 1, // note\n    \"b\": 2\n  }\n}",
        Edit::Move(parse_pointer("on.a"), parse_pointer("off.a")),
        "{\n  \"on\": {\n    \"b\": 2\n  },\n  \"off\": {\n    // why\n    \"a\": 1 // note\n  }\n}",
    );
}

#[test]
fn rejects_syntax_unsupported_by_cursor() {
    for text in
        ["{'a': 1}", "{a: 1}", "{\"a\": 1 \"b\": 2}", "{\"a\":\u{a0}1}", "[\"C:\\Users\"]", "[0x1]", "{} {}"]
    {
        assert!(Document::parse(text).is_err(), "{text}");
    }
    assert!(Document::parse("[".repeat(513)).unwrap_err().exceeds_depth_limit());
}

#[test]
fn maps_decoded_ranges_to_escaped_source_spans() {
    let document = Document::parse(r#""\ud83d\ude00\n\/é-x\u0041""#).unwrap();
    let value = document.root().unwrap().as_str().unwrap();
    let spans = document.map_to_source_spans(document.root().unwrap(), Some(value.len() - 2..value.len()));
    assert_eq!(document.get_source(&spans[0]), r"x\u0041");
}

#[test]
fn excerpt_preserves_bytes_of_unchanged_lines() {
    let text = "{\r\n  \"a\": {\r\n    \"b\": 1,\n \"c\": 2\r\n  }\r\n}";
    let document = Document::parse(text).unwrap();
    let excerpt = Excerpt::from_span(text, document.get(&parse_pointer("a")).unwrap().span.clone());
    assert_eq!(excerpt.to_display_text(), "{\n  \"b\": 1,\n \"c\": 2\n}");
    assert_eq!(excerpt.replace_in_file(&excerpt.to_display_text()), text);
    assert_eq!(excerpt.replace_in_file(&excerpt.to_display_text().replace('1', "7")), text.replace('1', "7"));
}

#[test]
fn excerpt_preserves_trailing_carriage_return() {
    let excerpt = Excerpt::from_text("{\r\n}\r");
    assert_eq!(excerpt.replace_in_file(&excerpt.to_display_text()), "{\r\n}\r");
}

#[test]
fn edit_resolves_index_of_appended_item() {
    let edits = vec![Edit::Set(parse_pointer("-"), json!(1)), Edit::Set(parse_pointer("0"), json!(2))];
    assert_eq!(Document::parse("[]").unwrap().apply_edits(edits).unwrap().text(), "[2]");
}

#[test]
fn merge_removes_object_reformatted_by_other_side() {
    let merged = merge_documents(r#"{"a": {"b": 1}}"#, "{}", r#"{"a": { "b": 1 }}"#, None).unwrap();
    assert_eq!(Document::parse(merged).unwrap().root().unwrap().to_value(), json!({}));
}

#[test]
fn merges_changes_to_different_fields() {
    let base = r#"{"s": {"a": {"x": 1, "y": 1}}}"#;
    let merged = |ours: &str, theirs: &str| merge_documents(base, ours, theirs, None);
    assert_eq!(
        merged(r#"{"s": {"a": {"x": 2, "y": 1}}}"#, r#"{"s": {"a": {"x": 1, /* c */ "y": 3}}}"#).unwrap(),
        r#"{"s": {"a": {"x": 2, /* c */ "y": 3}}}"#
    );
    assert_eq!(
        merged(r#"{"s": {"b": {"x": 1, "y": 1}}}"#, r#"{"s": {"a": {"x": 5, "y": 1}}}"#).unwrap(),
        r#"{"s": {"b": {"x": 5, "y": 1}}}"#
    );
    assert_eq!(merged("", r#"{"s": {"a": {"x": 1, "y": 1}, "b": {}}}"#).unwrap(), r#"{"s": {"b": {}}}"#);
}

#[test]
fn merge_reports_field_conflict_without_preferred_side() {
    let [base, ours, theirs] =
        [(1, 1), (2, 1), (3, 3)].map(|(x, y)| json!({"s": {"a": {"x": x, "y": y}}}).to_string());
    assert_eq!(
        merge_documents(&base, &ours, &theirs, None),
        Err(MergeConflict(vec![parse_pointer("s.a.x")]))
    );
    assert_eq!(
        merge_documents(&base, &ours, &theirs, Some(MergeSide::Ours)).unwrap(),
        r#"{"s":{"a":{"x":2,"y":3}}}"#
    );
    let added = |field: &str| format!(r#"{{"s": {{"a": {{"{field}": 1}}}}}}"#);
    assert_eq!(
        merge_documents("{}", &added("url"), &added("command"), None),
        Err(MergeConflict(vec![parse_pointer("s.a")]))
    );
    assert!(merge_documents(&base, &ours, "{\"s\": ", None).is_err());
}

#[test]
fn merge_rejects_reordered_array() {
    assert!(merge_documents("[1, 2, 3]", "[2, 1, 3]", "[1, 2, 4]", None).is_err());
    assert_eq!(merge_documents("[1, 2, 3]", "[7, 2, 3]", "[1, 2, 4]", None).unwrap(), "[7, 2, 4]");
}

#[test]
fn decodes_lone_surrogate_and_preserves_source() {
    let text = r#"["\ud83d\ud83d\ude00\\ud83d\uDE00x", 1]"#;
    let document = Document::parse(text).unwrap();
    assert_eq!(document.root().unwrap().items()[0].as_str(), Some("\u{fffd}😀\\ud83d\u{fffd}x"));
    let mut value = document.root().unwrap().to_value();
    value[1] = 2.into();
    assert_eq!(
        document.apply_edits(vec![Edit::Set(Pointer::default(), value)]).unwrap().text(),
        text.replace('1', "2")
    );
}
