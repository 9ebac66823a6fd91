//! Flattens a tool's input schema to a list of parameters.

use std::collections::HashSet;

use serde_json::Value;

use super::report::ToolParameter;
use crate::mcp::output_redactor::OutputRedactor;

const MAX_DEPTH: usize = 4;
/// Maximum bytes of parameter text per byte of schema. Bounds `$ref` expansion.
const MAX_EXPANSION_FACTOR: usize = 16;

pub fn flatten_parameters(schema: &Value, size: usize, redactor: &OutputRedactor) -> Vec<ToolParameter> {
    let mut visitor = SchemaVisitor {
        root: schema,
        redactor,
        budget: size * MAX_EXPANSION_FACTOR,
        ancestors: Vec::new(),
        flattened: Vec::new(),
    };
    visitor.visit_properties(schema, "");
    visitor.flattened
}

struct SchemaVisitor<'a> {
    root: &'a Value,
    redactor: &'a OutputRedactor,
    budget: usize,
    /// The schemas that enclose the current one. A recursive type is listed once.
    ancestors: Vec<&'a Value>,
    flattened: Vec<ToolParameter>,
}

impl<'a> SchemaVisitor<'a> {
    fn visit_properties(&mut self, schema: &'a Value, path: &str) {
        let schema = self.resolve_reference(schema);
        let recursive = self.ancestors.iter().any(|outer| std::ptr::eq(*outer, schema));
        if recursive || self.ancestors.len() > 2 * MAX_DEPTH || !self.consume_budget(path.len() + 1) {
            return;
        }
        self.ancestors.push(schema);
        let required: HashSet<_> = get_array(schema, "required").iter().filter_map(Value::as_str).collect();
        self.consume_budget(required.len());
        for (key, property) in schema["properties"].as_object().into_iter().flatten() {
            let name = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
            let description =
                property["description"].as_str().or(self.resolve_reference(property)["description"].as_str());
            let (kind, description) = (self.format_type(property, 0), description.unwrap_or_default());
            if !self.consume_budget(name.len() + description.len() + 1) {
                break;
            }
            self.flattened.push(ToolParameter {
                name: self.redactor.redact_known_secrets(&name),
                kind: self.redactor.redact_known_secrets(&kind),
                required: required.contains(key.as_str()),
                description: self.redactor.redact_known_secrets(description),
            });
            self.visit_properties(property, &name);
        }
        if let Some(items) = schema.get("items") {
            self.visit_properties(items, &format!("{path}[]"));
        }
        for variant in iter_variants(schema) {
            if !self.consume_budget(1) {
                break;
            }
            self.visit_properties(variant, path);
        }
        self.ancestors.pop();
    }

    fn format_type(&mut self, schema: &'a Value, depth: usize) -> String {
        let schema = self.resolve_reference(schema);
        if depth > MAX_DEPTH || !self.consume_budget(1) {
            return "any".into();
        }
        let literals = schema.get("const").map_or(get_array(schema, "enum"), std::slice::from_ref);
        let types = schema
            .get("type")
            .filter(|kind| kind.is_string())
            .map_or(get_array(schema, "type"), std::slice::from_ref);
        let mut kinds: Vec<String> = if !literals.is_empty() {
            literals.iter().map(Value::to_string).collect()
        } else if !types.is_empty() {
            let named = |name: &str| match name {
                "array" => match self.format_type(&schema["items"], depth + 1) {
                    item if item.contains(" | ") => format!("({item})[]"),
                    item => format!("{item}[]"),
                },
                name => name.to_owned(),
            };
            types.iter().filter_map(Value::as_str).map(named).collect()
        } else {
            iter_variants(schema).map(|variant| self.format_type(variant, depth + 1)).collect()
        };
        kinds.dedup();
        let kind = kinds.join(" | ");
        self.consume_budget(kind.len());
        if kind.is_empty() { "any".into() } else { kind }
    }

    /// Resolves a local `$ref`, or returns `schema` unchanged. External references are never fetched.
    fn resolve_reference(&self, schema: &'a Value) -> &'a Value {
        schema["$ref"]
            .as_str()
            .and_then(|target| self.root.pointer(target.strip_prefix('#')?))
            .unwrap_or(schema)
    }

    fn consume_budget(&mut self, cost: usize) -> bool {
        self.budget = self.budget.saturating_sub(cost);
        self.budget > 0
    }
}

fn get_array<'a>(schema: &'a Value, key: &str) -> &'a [Value] {
    schema[key].as_array().map_or(&[], Vec::as_slice)
}

fn iter_variants(schema: &Value) -> impl Iterator<Item = &Value> {
    ["anyOf", "oneOf", "allOf"].into_iter().flat_map(|key| get_array(schema, key))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn format_parameters(schema: &Value) -> Vec<String> {
        let found = flatten_parameters(schema, schema.to_string().len(), &OutputRedactor::new(&[]));
        found.iter().map(|p| format!("{}{}: {}", p.name, if p.required { "" } else { "?" }, p.kind)).collect()
    }

    #[test]
    fn flattens_nested_schema() {
        let schema = json!({
            "type": "object",
            "required": ["order"],
            "properties": {
                "order": {"type": "string", "enum": ["asc", "desc"]},
                "limit": {"type": ["integer", "null"]},
                "tags": {"type": "array", "items": {"anyOf": [{"type": "string"}, {"const": 0}]}},
                "tree": {"anyOf": [{"$ref": "#/$defs/node"}, {"type": "null"}]},
                "free": true,
            },
            "$defs": {"node": {"type": "object", "required": ["id"], "properties": {
                "id": {"type": "string"},
                "children": {"type": "array", "items": {"$ref": "#/$defs/node"}},
            }}},
        });
        assert_eq!(
            format_parameters(&schema),
            [
                r#"order: "asc" | "desc""#,
                "limit?: integer | null",
                "tags?: (string | 0)[]",
                "tree?: object | null",
                "tree.id: string",
                "tree.children?: object[]",
                "free?: any",
            ]
        );
    }

    #[test]
    fn bounds_reference_expansion() {
        let level = |next: usize| {
            let fields = (0..50).map(|n| (format!("p{n}"), json!({"$ref": format!("#/levels/{next}")})));
            json!({"properties": fields.collect::<serde_json::Map<_, _>>()})
        };
        let schema = json!({"$ref": "#/levels/0", "levels": (1..9).map(level).collect::<Vec<_>>()});
        assert!((50..schema.to_string().len()).contains(&format_parameters(&schema).len()));
    }
}
