//! Bounds the memory used by concurrent large replies, and releases it to the OS afterwards.

use std::sync::Arc;

use tokio::sync::{Semaphore, SemaphorePermit};

/// The size threshold in bytes above which reading a message requires a [`MemoryReservation`].
pub const LARGE_MESSAGE_SIZE: usize = 256 << 10;
/// Limits concurrent large messages. Additional ones stay in socket buffers; small messages are not blocked.
static LARGE_MESSAGES: Semaphore = Semaphore::const_new(4);

/// A permit to buffer one large message. The default value has no permit.
#[derive(Clone, Default)]
pub struct MemoryReservation {
    permit: Option<Arc<SemaphorePermit<'static>>>,
}

impl MemoryReservation {
    /// Acquires a permit if `size` exceeds `LARGE_MESSAGE_SIZE`, waiting until one is available.
    pub async fn reserve_bytes(&mut self, size: usize) {
        if size > LARGE_MESSAGE_SIZE && self.permit.is_none() {
            self.permit = LARGE_MESSAGES.acquire().await.ok().map(Arc::new);
        }
    }
}

/// Sets a fixed mmap threshold, so that freed large blocks are returned to the OS, as with other allocators.
/// By default, freeing a large block makes glibc raise the threshold and allocate such blocks from the heap,
/// which it rarely trims.
pub fn configure_allocator() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `mallopt` takes two integers, and changes the setting under the allocator's own lock.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGE_MESSAGE_SIZE as libc::c_int);
    }
}
