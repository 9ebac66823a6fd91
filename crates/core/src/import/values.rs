//! Converts JSON and TOML syntax trees to `serde_json` values.

use std::ops::Range;

use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::{CollectOptions, ast, parse_to_ast};
use serde_json::{Number, Value};
use toml::de::DeValue;

use super::error::{ImportError, ImportResult};
use crate::jsonc::PARSE_OPTIONS;

/// Parses `range` of `text`. Error positions are relative to the start of `text`.
pub fn parse_json_range(text: &str, range: Range<usize>) -> ImportResult<Value> {
    match parse_to_ast(&text[range.clone()], &CollectOptions::default(), &PARSE_OPTIONS) {
        Ok(parsed) => Ok(parsed.value.map_or(Value::Null, convert_json_value)),
        Err(error) if matches!(error.kind(), ParseErrorKind::NestingDepthExceeded) => {
            Err(ImportError::NestingTooDeep)
        }
        Err(error) => Err(ImportError::from_json_offset(text, range.start + error.range().start)),
    }
}

fn convert_json_value(node: ast::Value) -> Value {
    match node {
        ast::Value::StringLit(text) => text.value.into(),
        ast::Value::NumberLit(literal) => parse_number(literal.value),
        ast::Value::BooleanLit(literal) => literal.value.into(),
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::Array(array) => {
            let mut items = Vec::with_capacity(array.elements.len());
            for element in array.elements {
                items.push(convert_json_value(element));
            }
            items.into()
        }
        ast::Value::Object(object) => {
            let mut fields = serde_json::Map::new();
            for property in object.properties {
                fields.insert(property.name.into_string(), convert_json_value(property.value));
            }
            fields.into()
        }
    }
}

pub fn convert_toml_value(value: DeValue) -> Value {
    match value {
        DeValue::String(text) => text.into(),
        DeValue::Integer(digits) => parse_number(&digits.to_string()),
        DeValue::Float(digits) => parse_number(digits.as_str()),
        DeValue::Boolean(value) => value.into(),
        DeValue::Datetime(datetime) => datetime.to_string().into(),
        DeValue::Array(items) => {
            items.into_iter().map(|item| convert_toml_value(item.into_inner())).collect()
        }
        DeValue::Table(pairs) => pairs
            .into_iter()
            .map(|(key, value)| (key.into_inner(), convert_toml_value(value.into_inner())))
            .collect(),
    }
}

/// Returns `literal` as a number if it round-trips, otherwise as a string, to preserve values such as a
/// 20-digit id or `1.10`.
fn parse_number(literal: &str) -> Value {
    match literal.parse::<Number>() {
        Ok(number) if number.to_string() == literal => number.into(),
        _ => literal.into(),
    }
}
