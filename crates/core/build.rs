//! Translates the cause table in `src/diagnosis/causes` to Rust, so that a diagnosis parses nothing at run time.

#[path = "src/diagnosis/keywords.rs"]
mod keywords;

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use toml::{Table, Value};

const DIRECTORY: &str = "src/diagnosis/causes";
/// The sections in order of precedence: a root cause precedes the failures that it leads to.
const SECTIONS: [&str; 9] =
    ["network", "containers", "runtimes", "system", "packages", "server", "services", "connection", "code"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={DIRECTORY}");
    let mut code = String::from("{ let mut causes = Vec::new();\n");
    for section in SECTIONS {
        let path = format!("{DIRECTORY}/{section}.toml");
        let table: Table = fs::read_to_string(&path)?.parse().map_err(|error| format!("{path}: {error}"))?;
        let causes = table["causes"].as_array().ok_or_else(|| format!("{path}: `causes` is not an array"))?;
        for cause in causes.iter().filter_map(Value::as_table) {
            let fields = Vec::from_iter(cause.iter().map(|(key, value)| format_field(key, value)));
            code += &format!("causes.extend([Cause {{ {}, ..Cause::default() }}]);\n", fields.join(", "));
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("causes.rs"), code + "causes }")?)
}

/// Formats the initializer of the field `key` of `Cause`. The compiler rejects an unknown key or a wrong type.
fn format_field(key: &str, value: &Value) -> String {
    format!("{key}: {}", format_value(key, value))
}

fn format_value(key: &str, value: &Value) -> String {
    match (key, value) {
        (_, Value::Array(items)) => {
            format!("vec![{}]", Vec::from_iter(items.iter().map(|it| format_value(key, it))).join(", "))
        }
        ("patterns" | "errors", Value::String(source)) => format_pattern(source),
        ("unless" | "ignored_lines", Value::String(source)) => format!("Some({})", format_pattern(source)),
        ("remote_remedy" | "container_remedy", Value::String(text)) => format!("Some({text:?})"),
        ("fix", Value::String(variant)) => format!("Some(EntryFix::{variant})"),
        (_, Value::String(text)) => format!("{text:?}"),
        _ => value.to_string(),
    }
}

fn format_pattern(source: &str) -> String {
    let clauses =
        Vec::from_iter(keywords::extract_clauses(source).iter().map(|clause| format!("&{clause:?}")));
    format!("Pattern::new({source:?}, &[{}])", clauses.join(", ").to_ascii_lowercase())
}
