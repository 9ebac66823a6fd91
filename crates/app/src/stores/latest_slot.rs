use std::sync::Mutex;

use crate::lock::lock_ignoring_poison;

/// The result of the latest request of one kind. A request reserves its id before it loads the snapshot, so a
/// slow request can neither overwrite a later result nor store its result after a project switch.
pub struct LatestResultSlot<T>(Mutex<SlotState<T>>);

struct SlotState<T> {
    last_reserved_id: u32,
    /// The id of `value`, if there is one. `store` ignores lower ids.
    current_id: u32,
    value: Option<T>,
}

impl<T> Default for LatestResultSlot<T> {
    fn default() -> Self {
        Self(Mutex::new(SlotState { last_reserved_id: 0, current_id: 0, value: None }))
    }
}

impl<T> LatestResultSlot<T> {
    pub fn reserve_id(&self) -> u32 {
        let mut state = lock_ignoring_poison(&self.0);
        state.last_reserved_id += 1;
        state.last_reserved_id
    }

    pub fn store(&self, id: u32, value: T) {
        let mut state = lock_ignoring_poison(&self.0);
        if id >= state.current_id {
            (state.current_id, state.value) = (id, Some(value));
        }
    }

    /// Applies `copy` to the value stored for `id`. `copy` runs under the lock and must not block.
    pub fn read<R>(&self, id: u32, copy: impl FnOnce(&T) -> R) -> Option<R> {
        let state = lock_ignoring_poison(&self.0);
        state.value.as_ref().filter(|_| state.current_id == id).map(copy)
    }

    pub fn take(&self, id: u32) -> Option<T> {
        let state = &mut *lock_ignoring_poison(&self.0);
        state.value.take_if(|_| state.current_id == id)
    }

    /// Clears the value and invalidates every reserved id.
    pub fn clear(&self) {
        let mut state = lock_ignoring_poison(&self.0);
        (state.current_id, state.value) = (state.last_reserved_id + 1, None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn earlier_request_does_not_overwrite_later_result() {
        let slot = LatestResultSlot::default();
        let (earlier_id, later_id) = (slot.reserve_id(), slot.reserve_id());
        slot.store(later_id, "later");
        slot.store(earlier_id, "earlier");
        assert_eq!((slot.take(earlier_id), slot.take(later_id)), (None, Some("later")));
    }

    #[test]
    fn clear_invalidates_reserved_ids() {
        let slot = LatestResultSlot::default();
        let stale_id = slot.reserve_id();
        slot.clear();
        slot.store(stale_id, "stale");
        assert_eq!(slot.take(stale_id), None);
        let id = slot.reserve_id();
        slot.store(id, "current");
        assert_eq!(slot.take(id), Some("current"));
    }
}
