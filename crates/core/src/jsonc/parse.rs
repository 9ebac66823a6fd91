use std::borrow::Cow;

use jsonc_parser::common::Ranged;
use jsonc_parser::errors::{ParseError as JsoncError, ParseErrorKind as JsoncErrorKind};
use jsonc_parser::{CollectOptions, ParseOptions, ast, parse_to_ast};

use super::error::{ParseError, ParseErrorKind};
use super::formatting::{get_bom_length, get_comment_length};
use super::{Document, Member, Node, NodeKind, Object, Span};

/// The syntax that Cursor accepts: JSON with comments and trailing commas.
pub(crate) const PARSE_OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

impl Document {
    pub fn parse(text: impl Into<String>) -> Result<Self, ParseError> {
        Self::parse_or_return_text(text.into()).map_err(|(_, error)| error)
    }

    /// Like `parse`, but returns ownership of `text` with the error.
    pub fn parse_or_return_text(text: String) -> Result<Self, (String, ParseError)> {
        match parse_tree(&text) {
            Ok((root, comments)) => Ok(Self { text, root, comments }),
            Err(error) => Err((text, error)),
        }
    }
}

fn parse_tree(text: &str) -> Result<(Option<Node>, Vec<Span>), ParseError> {
    let sanitized = replace_lone_surrogates(text);
    let parsed = parse_to_ast(&sanitized, &CollectOptions::default(), &PARSE_OPTIONS)
        .map_err(|error| convert_error(text, &error))?;
    let mut builder = TreeBuilder {
        text,
        scanned_end: get_bom_length(text),
        comments: Vec::new(),
        invalid_whitespace_offset: None,
    };
    let root = parsed.value.map(|value| builder.build_node(value));
    builder.scan_to_token(text.len()..text.len());
    match builder.invalid_whitespace_offset {
        // `jsonc_parser` accepts any Unicode whitespace, but JSON does not.
        Some(offset) => Err(ParseError { offset, kind: ParseErrorKind::InvalidWhitespace }),
        None => Ok((root, builder.comments)),
    }
}

/// Replaces each lone surrogate escape with `\ufffd`, preserving byte offsets. `jsonc_parser` rejects lone
/// surrogates; JavaScript accepts them and encodes them as U+FFFD.
pub(crate) fn replace_lone_surrogates(text: &str) -> Cow<'_, str> {
    let unit =
        |offset: usize| u16::from_str_radix(text.get(offset..offset + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut sanitized, mut scanned_end) = (Cow::from(text), 0);
    for offset in memchr::memchr_iter(b'\\', text.as_bytes()) {
        if offset >= scanned_end {
            scanned_end = match unit(offset) {
                Some(0xd800..=0xdbff) if matches!(unit(offset + 6), Some(0xdc00..=0xdfff)) => offset + 12,
                Some(0xd800..=0xdfff) => {
                    sanitized.to_mut().replace_range(offset..offset + 6, "\\ufffd");
                    offset + 6
                }
                _ => offset + 2,
            };
        }
    }
    sanitized
}

fn convert_error(text: &str, error: &JsoncError) -> ParseError {
    let kind = match error.kind() {
        JsoncErrorKind::NestingDepthExceeded => ParseErrorKind::NestingTooDeep,
        kind => ParseErrorKind::Syntax(kind.clone()),
    };
    ParseError { offset: text.floor_char_boundary(error.range().start), kind }
}

/// Converts the `jsonc_parser` AST, scanning between tokens for comments and invalid whitespace.
struct TreeBuilder<'a> {
    text: &'a str,
    scanned_end: usize,
    comments: Vec<Span>,
    invalid_whitespace_offset: Option<usize>,
}

impl TreeBuilder<'_> {
    fn build_node(&mut self, value: ast::Value) -> Node {
        let span = value.start()..value.end();
        if !matches!(value, ast::Value::Object(_) | ast::Value::Array(_)) {
            self.scan_to_token(span.clone());
        }
        let kind = match value {
            ast::Value::NullKeyword(_) => NodeKind::Null,
            ast::Value::BooleanLit(literal) => NodeKind::Bool(literal.value),
            ast::Value::NumberLit(literal) => NodeKind::Number(literal.value.into()),
            ast::Value::StringLit(literal) => NodeKind::String(literal.value.into()),
            ast::Value::Array(array) => {
                NodeKind::Array(array.elements.into_iter().map(|item| self.build_node(item)).collect())
            }
            ast::Value::Object(object) => NodeKind::Object(Object::new(
                object.properties.into_iter().map(|it| self.build_member(it)).collect(),
            )),
        };
        Node { span, kind }
    }

    fn build_member(&mut self, property: ast::ObjectProp) -> Member {
        let key_span = property.name.start()..property.name.end();
        self.scan_to_token(key_span.clone());
        Member { key: property.name.as_str().into(), key_span, value: self.build_node(property.value) }
    }

    fn scan_to_token(&mut self, span: Span) {
        let mut offset = self.scanned_end;
        while offset < span.start {
            match self.text.as_bytes()[offset] {
                b'/' => {
                    let end = offset + get_comment_length(&self.text[offset..]);
                    self.comments.push(offset..end);
                    offset = end;
                    continue;
                }
                0x0b | 0x0c | 0x80.. => {
                    self.invalid_whitespace_offset = self.invalid_whitespace_offset.or(Some(offset))
                }
                _ => {}
            }
            offset += 1;
        }
        self.scanned_end = span.end;
    }
}
