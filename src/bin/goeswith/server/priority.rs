//! Keeps background work from slowing recommendations.

/// Lowers the priority of this thread, and of those it starts, to about a quarter of a busy core.
/// Only Linux keeps a priority for each thread.
pub fn lower() {
    #[cfg(target_os = "linux")]
    // SAFETY: `nice` takes no pointer, and its failure is harmless.
    unsafe {
        libc::nice(5);
    }
}
