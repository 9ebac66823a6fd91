use std::collections::HashSet;

use super::Pointer;

/// The subtrees reserved by earlier edits, for overlap detection.
#[derive(Default)]
pub struct ReservedPointers {
    exact: HashSet<String>,
    ancestors: HashSet<String>,
}

impl ReservedPointers {
    pub fn overlaps(&self, pointer: &Pointer) -> bool {
        let pointer = pointer.as_str();
        self.exact.contains(pointer)
            || self.ancestors.contains(pointer)
            || iter_ancestors(pointer).any(|ancestor| self.exact.contains(ancestor))
    }

    pub fn reserve_pointer(&mut self, pointer: &Pointer) {
        self.ancestors.extend(iter_ancestors(pointer.as_str()).map(String::from));
        self.exact.insert(pointer.to_string());
    }
}

fn iter_ancestors(pointer: &str) -> impl Iterator<Item = &str> {
    pointer.match_indices('/').map(|(index, _)| &pointer[..index])
}
