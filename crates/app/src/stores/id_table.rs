use std::sync::Mutex;

use crate::lock::lock_ignoring_poison;

/// Values that the frontend refers to by id. The table is append-only, so an index is a stable id.
pub struct IdTable<T>(Mutex<Vec<T>>);

impl<T> Default for IdTable<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> IdTable<T> {
    pub fn get(&self, id: usize) -> Option<T> {
        lock_ignoring_poison(&self.0).get(id).cloned()
    }

    /// Returns the id of `value`.
    pub fn push(&self, value: T) -> usize {
        let mut values = lock_ignoring_poison(&self.0);
        values.push(value);
        values.len() - 1
    }

    /// Like `push`, but returns the existing id of an equal value.
    pub fn intern(&self, value: T) -> usize
    where
        T: PartialEq,
    {
        let mut values = lock_ignoring_poison(&self.0);
        values.iter().position(|known| *known == value).unwrap_or_else(|| {
            values.push(value);
            values.len() - 1
        })
    }
}
