use std::sync::{Arc, Mutex};

use crate::lock::lock_ignoring_poison;

/// An immutable value that is replaced as a whole. A writer computes the next value without holding the lock,
/// and repeats the computation if another writer finished first.
#[derive(Default)]
pub struct ArcCell<T>(Mutex<Arc<T>>);

impl<T> ArcCell<T> {
    pub fn new(value: T) -> Self {
        Self(Mutex::new(Arc::new(value)))
    }

    pub fn load(&self) -> Arc<T> {
        lock_ignoring_poison(&self.0).clone()
    }

    /// Stores `new` if the current value is still `expected`. Returns whether `new` was stored.
    pub fn compare_and_swap(&self, expected: &Arc<T>, new: T) -> bool {
        self.compare_and_swap_then(expected, new, |_| ())
    }

    /// Like `compare_and_swap`, but calls `on_swap` before any reader can load `new`. `on_swap` must not
    /// block.
    pub fn compare_and_swap_then(&self, expected: &Arc<T>, new: T, on_swap: impl FnOnce(&T)) -> bool {
        let mut current = lock_ignoring_poison(&self.0);
        let is_expected = Arc::ptr_eq(&current, expected);
        if is_expected {
            *current = Arc::new(new);
            on_swap(&current);
        }
        is_expected
    }

    /// Replaces the value with the first result of `compute` and returns the second. An error or a panic in
    /// `compute` leaves the value unchanged.
    pub fn try_update<R, E>(&self, mut compute: impl FnMut(&T) -> Result<(T, R), E>) -> Result<R, E> {
        loop {
            let old = self.load();
            let (new, result) = compute(&old)?;
            if self.compare_and_swap(&old, new) {
                return Ok(result);
            }
        }
    }

    pub fn update<R>(&self, mut compute: impl FnMut(&T) -> (T, R)) -> R {
        let Ok(result) = self.try_update(|old| Ok::<_, std::convert::Infallible>(compute(old)));
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn update_is_repeated_after_concurrent_write() {
        let cell = ArcCell::new(0);
        cell.update(|old| {
            if *old == 0 {
                cell.update(|old| (old + 10, ()));
            }
            (old + 1, ())
        });
        assert_eq!(*cell.load(), 11);
    }

    #[test]
    fn cell_is_usable_after_panic_under_lock() {
        let cell = ArcCell::new(0);
        std::panic::catch_unwind(|| cell.compare_and_swap_then(&cell.load(), 1, |_| panic!())).unwrap_err();
        assert_eq!(cell.update(|old| (old + 1, *old)), 1);
    }
}
