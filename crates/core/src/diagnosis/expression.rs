//! Compiles the regular expressions of this module.

use regex_automata::meta::Regex;
use regex_automata::util::syntax;

/// Disables Unicode classes, literal prefilters and the one-pass DFA, which dominate the compilation time.
pub fn compile_regex(source: &str) -> Regex {
    Regex::builder()
        .syntax(syntax::Config::new().unicode(false).utf8(false).case_insensitive(true).multi_line(true))
        .configure(Regex::config().utf8_empty(false).auto_prefilter(false).onepass(false))
        .build(source)
        .expect("each pattern in the cause table should be a valid regular expression")
}
