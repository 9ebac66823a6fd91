//! Checks that all text that the frontend receives has the type `Redacted`, using the TypeScript
//! declarations.

use std::collections::{BTreeMap, BTreeSet};

use mcpdesk_core::{ErrorView, Redacted};
use ts_rs::{Config, TS, TypeVisitor};

use super::{AppEvent, Request};

/// A field or type whose doc comment contains this marker is exempt from the redaction check. The reason
/// follows the marker.
const EXEMPTION_MARKER: &str = "Not redacted: ";

#[test]
fn responses_and_events_contain_no_unredacted_text() {
    let mut types = TypeCollector::default();
    types.visit::<Request>();
    types.visit::<AppEvent>();
    types.visit::<ErrorView>();
    types.fields.get_mut("Request").unwrap().retain(|field| field.name == "response");
    let fields = types.find_unredacted_fields(&["Request", "AppEvent", "ErrorView"]);
    assert!(fields.is_empty(), "expected `Redacted` or a `{EXEMPTION_MARKER}` doc comment on: {fields:#?}");
}

#[test]
#[expect(dead_code, reason = "only the declarations are used")]
fn detects_nested_and_unjustified_strings() {
    #[derive(TS)]
    struct OuterStruct {
        /// Not redacted: an id.
        id: String,
        /// A comment that contains "quotes", a colon: and the word string.
        title: Redacted,
        items: Vec<Option<InnerEnum>>,
        labels: BTreeMap<String, u32>,
        redacted_row: GenericRow<Redacted>,
        default_row: GenericRow,
    }
    #[derive(TS)]
    struct GenericRow<Text = String> {
        value: Text,
    }
    #[derive(TS)]
    enum InnerEnum {
        Tuple(String),
        Named { text: Option<String>, newtype: NewtypeStruct },
    }
    #[derive(TS)]
    struct NewtypeStruct(String);

    let mut types = TypeCollector::default();
    types.visit::<OuterStruct>();
    let fields = Vec::from_iter(types.find_unredacted_fields(&["OuterStruct"]));
    assert_eq!(
        fields,
        [
            "InnerEnum.Tuple",
            "InnerEnum.text",
            "NewtypeStruct.",
            "OuterStruct.default_row",
            "OuterStruct.labels"
        ]
    );
}

/// The fields of each visited type and of its transitive dependencies, by type name.
#[derive(Default)]
struct TypeCollector {
    fields: BTreeMap<String, Vec<TypeField>>,
    /// The Rust names of the visited types. Each instantiation of a generic type is visited separately,
    /// because it has its own dependencies.
    visited: BTreeSet<&'static str>,
}

#[derive(Default)]
struct TypeField {
    /// The field name, or an empty string for the inner value of a newtype.
    name: String,
    is_exempt: bool,
    /// The identifiers in the field's type.
    type_names: Vec<String>,
}

impl TypeVisitor for TypeCollector {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if !self.visited.insert(std::any::type_name::<T>()) {
            return;
        }
        let config = Config::default();
        let is_exempt = T::docs().is_some_and(|docs| docs.contains(EXEMPTION_MARKER));
        if T::output_path().is_some() && T::ident(&config) != "Redacted" && !is_exempt {
            self.fields.insert(T::ident(&config), parse_fields(&T::decl(&config)));
        }
        T::visit_dependencies(self);
        T::visit_generics(self);
    }
}

impl TypeCollector {
    /// Returns `Type.field` for each non-exempt `string` that is reachable from the types `root_names`.
    fn find_unredacted_fields(&self, root_names: &[&str]) -> BTreeSet<String> {
        let (mut pending, mut visited, mut found) = (root_names.to_vec(), BTreeSet::new(), BTreeSet::new());
        while let Some(type_name) = pending.pop() {
            let Some(fields) = self.fields.get(type_name).filter(|_| visited.insert(type_name)) else {
                continue;
            };
            for field in fields.iter().filter(|field| !field.is_exempt) {
                if field.type_names.iter().any(|name| name == "string") {
                    found.insert(format!("{type_name}.{}", field.name));
                }
                pending.extend(field.type_names.iter().map(String::as_str));
            }
        }
        found
    }
}

/// Splits the TypeScript `declaration` at each `name:`, ignoring nesting.
fn parse_fields(declaration: &str) -> Vec<TypeField> {
    // Skips the defaults of type parameters, because each reference to a generic type specifies its type
    // arguments.
    let is_generic = declaration.split_once('=').unwrap().0.contains('<');
    let mut rest = declaration.split_once(if is_generic { "> =" } else { "=" }).unwrap().1;
    let (mut fields, mut is_exempt) = (vec![TypeField::default()], false);
    while let Some(start) = rest.find(|it: char| it.is_alphabetic() || "/\"".contains(it)) {
        rest = &rest[start..];
        let is_literal = rest.starts_with('"');
        let token;
        if rest.starts_with('/') {
            (token, rest) = rest.split_once("*/").unwrap();
            is_exempt = token.contains(EXEMPTION_MARKER);
            continue;
        }
        (token, rest) = if is_literal {
            rest[1..].split_once('"').unwrap()
        } else {
            rest.split_at(rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap())
        };
        if rest.trim_start_matches('?').starts_with(':') {
            let is_exempt = std::mem::take(&mut is_exempt);
            fields.push(TypeField { name: token.into(), is_exempt, type_names: Vec::new() });
        } else if !is_literal {
            fields.last_mut().unwrap().type_names.push(token.into());
        }
    }
    fields
}
