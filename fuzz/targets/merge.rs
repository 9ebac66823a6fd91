//! Checks that the merge result parses and preserves non-conflicting changes. NUL separates the three inputs.
#![no_main]

use mcpdesk_core::jsonc::{Document, MergeSide, merge_documents};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let [base, ours, theirs] = text.splitn(3, '\0').collect::<Vec<_>>()[..] else { return };
    let sides = [base, ours, theirs].map(parse_value);
    for preferred_side in [None, Some(MergeSide::Ours), Some(MergeSide::Theirs)] {
        let merged = merge_documents(base, ours, theirs, preferred_side);
        assert!(merged.is_ok() || preferred_side.is_none());
        let (Ok(merged), [Some(base), Some(ours), Some(theirs)]) = (merged, &sides) else { continue };
        let result = parse_value(&merged).unwrap_or_else(|| panic!("{merged:?} does not parse"));
        assert!(
            preserves_changes([base, ours, theirs, &result].map(Some)),
            "{preferred_side:?} produced {merged:?}"
        );
    }
});

fn preserves_changes(sides: [Option<&Value>; 4]) -> bool {
    let [base, ours, theirs, result] = sides;
    if ours == base || ours == theirs {
        return result == theirs;
    }
    if theirs == base {
        // A new key may result from a rename, in which case it includes the changes from `theirs`.
        return result == ours || base.is_none() && result.is_some();
    }
    let [Some(base), Some(ours), Some(theirs)] = [base, ours, theirs].map(|side| side?.as_object()) else {
        return true;
    };
    let mut keys = base.keys().chain(ours.keys()).chain(theirs.keys());
    keys.all(|key| preserves_changes(sides.map(|side| side?.get(key))))
}

fn parse_value(text: &str) -> Option<Value> {
    Some(Document::parse(text).ok()?.root()?.to_value())
}
